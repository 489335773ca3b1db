package store

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
)

// A Tx remembers what was read and holds writes back, so that they commit together or not at all.
// It is safe for concurrent use.
type Tx struct {
	scope Scope

	mu      sync.Mutex
	reads   map[string]Entry
	listed  int // Bytes. Past BatchBytes, a listed record leaves only a check of its version.
	checks  []Check
	ranges  []Range // A key that appears in a listed range is a conflict too.
	writes  map[string]Write
	pending int
	ended   bool
}

// Begin starts a transaction. It holds no lock, so one that is dropped needs no clean-up.
func (s Scope) Begin() *Tx {
	return &Tx{scope: s, reads: map[string]Entry{}, writes: map[string]Write{}}
}

// seen returns the value of a key as this transaction knows it.
func (t *Tx) seen(key string) (value string, known bool) {
	if w, ok := t.writes[key]; ok {
		return w.Value, true
	}
	entry, ok := t.reads[key]
	return entry.Value, ok
}

// Get returns the JSON text of a key, or "" if it is absent.
func (t *Tx) Get(ctx context.Context, key string) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if value, known := t.seen(key); known {
		return value, nil
	}
	entry, err := t.scope.Get(ctx, key)
	if err == nil {
		t.reads[key] = entry
	}
	return entry.Value, err
}

// List returns a batch of the records that start with prefix and sort after the key after, with the
// transaction's own writes and deletions. The next batch starts after last, which is "" at the end.
func (t *Tx) List(ctx context.Context, prefix, after string, limit int) (entries []Entry, last string, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	from, to := max(prefix, after+" "), prefix+"\x7f" // Keys hold only " " to "~".
	stored, err := t.scope.List(ctx, from, to, limit)
	if err != nil {
		return nil, "", err
	}
	values, size := make(map[string]string, len(stored)), 0
	for _, entry := range stored {
		values[entry.Key] = entry.Value
		size += len(entry.Value)
		if _, read := t.reads[entry.Key]; !read && t.listed+size <= BatchBytes {
			t.reads[entry.Key] = entry
		} else if !read {
			t.checks = append(t.checks, Check{entry.Key, entry.Version})
		}
	}
	t.listed += size
	if len(stored) == limit || size >= BatchBytes { // A full batch says nothing of the keys that follow it.
		last = stored[len(stored)-1].Key
		to = last + " "
	}
	t.ranges = append(t.ranges, Range{from, to, len(stored)})

	for key, w := range t.writes {
		if from <= key && key < to {
			values[key] = w.Value
		}
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		value, known := t.seen(key)
		if !known {
			value = values[key]
		}
		if value != "" {
			entries = append(entries, Entry{Key: key, Value: value})
		}
	}
	return entries, last, nil
}

// Write adds a write to those that wait for Commit.
func (t *Tx) Write(w Write) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended {
		return errors.New("the store was written after the tool returned: wait for its goroutines")
	}
	t.pending += len(w.Value) - len(t.writes[w.Key].Value)
	t.writes[w.Key] = w
	return nil
}

// Pending returns the bytes that wait for Commit, apart from any under this key.
func (t *Tx) Pending(except string) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.pending - len(t.writes[except].Value)
}

// Commit adds c to the transaction, and reports false if a check or anything that was read has changed.
func (t *Tx) Commit(ctx context.Context, c Commit) (bool, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.ended = true
	if c.Writes = slices.AppendSeq(c.Writes, maps.Values(t.writes)); len(c.Writes) == 0 {
		return true, nil
	}
	return t.commit(ctx, c)
}

// Abandon drops the writes, and reports whether all that was read belongs to one moment.
func (t *Tx) Abandon(ctx context.Context) (bool, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.ended = true
	if len(t.reads) <= 1 && len(t.ranges) == 0 {
		return true, nil
	}
	return t.commit(ctx, Commit{})
}

func (t *Tx) commit(ctx context.Context, c Commit) (bool, error) {
	for key, entry := range t.reads {
		c.Checks = append(c.Checks, Check{key, entry.Version})
	}
	c.Checks, c.Ranges = append(c.Checks, t.checks...), t.ranges
	return t.scope.Commit(ctx, c)
}

// Contended names the record that this transaction most likely competes for.
func (t *Tx) Contended() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(t.writes)) {
		if _, read := t.reads[key]; read {
			return t.scope.ID + key
		}
	}
	return t.scope.ID
}
