package store

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/google/btree"
)

const maxMemoryBytes = 64 << 20

type memoryRecord struct {
	scope string
	Entry
	expires time.Time
}

func (r *memoryRecord) live() bool { return r.expires.IsZero() || time.Now().Before(r.expires) }

// sizeOf is roughly what a record takes on the heap.
func sizeOf(key, value string) int {
	if value == "" {
		return 0
	}
	return len(key) + len(value) + 200
}

func at(scope, key string) *memoryRecord { return &memoryRecord{scope: scope, Entry: Entry{Key: key}} }

type memory struct {
	mu      sync.Mutex
	records *btree.BTreeG[*memoryRecord]
	bytes   int
}

// NewMemory returns a backend that lives and ends with this process.
func NewMemory() Backend {
	return &memory{records: btree.NewG(32, func(a, b *memoryRecord) bool {
		order := strings.Compare(a.scope, b.scope)
		return order < 0 || order == 0 && a.Key < b.Key
	})}
}

func (m *memory) get(scope, key string) Entry {
	if r, ok := m.records.Get(at(scope, key)); ok && r.live() {
		return r.Entry
	}
	return Entry{}
}

func (m *memory) list(scope, from, to string, limit int) (entries []Entry) {
	m.records.AscendRange(at(scope, from), at(scope, to), func(r *memoryRecord) bool {
		if r.live() {
			entries = append(entries, r.Entry)
		}
		return len(entries) < limit
	})
	return entries
}

func (m *memory) Get(_ context.Context, scope, key string) (Entry, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.get(scope, key), nil
}

func (m *memory) List(_ context.Context, scope, from, to string, limit int) ([]Entry, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.list(scope, from, to, limit), nil
}

func (m *memory) Commit(_ context.Context, scope string, c Commit) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, check := range c.Checks {
		if m.get(scope, check.Key).Version != check.Version {
			return false, nil
		}
	}
	for _, r := range c.Ranges {
		if len(m.list(scope, r.From, r.To, r.Count+1)) != r.Count {
			return false, nil
		}
	}
	bytes := m.bytes
	for _, w := range c.Writes {
		bytes += sizeOf(w.Key, w.Value)
		if old, ok := m.records.Get(at(scope, w.Key)); ok {
			bytes -= sizeOf(old.Key, old.Value)
		}
	}
	if bytes > maxMemoryBytes {
		return false, fmt.Errorf("%w: memory holds %d bytes, so set MCP_STORE_URL to a database", ErrFull, maxMemoryBytes)
	}
	m.bytes = bytes
	for _, w := range c.Writes {
		record := &memoryRecord{scope: scope, Entry: Entry{w.Key, w.Value, c.Version}}
		if w.TTLMs > 0 {
			record.expires = time.Now().Add(time.Duration(w.TTLMs) * time.Millisecond)
		}
		if w.Value == "" {
			m.records.Delete(record)
		} else {
			m.records.ReplaceOrInsert(record)
		}
	}
	return true, nil
}

func (m *memory) Purge(context.Context) (bool, error) {
	m.mu.Lock()
	snapshot := m.records.Clone() // It is copied on write, so the scan holds nobody up.
	m.mu.Unlock()
	snapshot.Ascend(func(r *memoryRecord) bool {
		if !r.live() {
			m.mu.Lock()
			defer m.mu.Unlock()
			if current, _ := m.records.Get(r); current == r {
				m.records.Delete(r)
				m.bytes -= sizeOf(r.Key, r.Value)
			}
		}
		return true
	})
	return false, nil
}

func (m *memory) Close() error { return nil }
