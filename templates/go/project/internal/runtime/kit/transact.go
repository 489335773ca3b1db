package kit

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"example.com/server/internal/runtime/jsonv"
	"example.com/server/internal/runtime/store"
)

const (
	// turn is how long one transaction may keep the others that want its record waiting.
	turn = time.Second
	// largestRecords is how many records of the largest size one transaction, or one page, may hold.
	largestRecords = 4
)

// locks are named mutexes. The zero value is ready for use.
type locks struct{ held sync.Map }

func (l *locks) lock(ctx context.Context, name string) (unlock func(), err error) {
	mine := make(chan struct{})
	for {
		holder, isHeld := l.held.LoadOrStore(name, mine)
		if !isHeld {
			return sync.OnceFunc(func() {
				l.held.Delete(name)
				close(mine)
			}), nil
		}
		select {
		case <-holder.(chan struct{}):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// transact runs step in new transactions until one is done or fails. Those that conflict over one
// record take turns: retrying at once would run each of them dozens of times.
func (r *request) transact(ctx context.Context, step func(*store.Tx) (done bool, err error)) error {
	first := r.scope.Begin()
	if done, err := step(first); done || err != nil {
		return err
	}
	unlock, err := r.turns.lock(ctx, first.Contended())
	if err != nil {
		return err
	}
	defer unlock()
	defer time.AfterFunc(turn, unlock).Stop()
	for round := 1; ctx.Err() == nil; round++ {
		if done, err := step(r.scope.Begin()); done || err != nil {
			return err
		}
		time.Sleep(rand.N(time.Millisecond << min(round, 6)))
	}
	return context.Cause(ctx)
}

// reader returns a transaction for reads that change nothing.
func (f *frame) reader() *store.Tx {
	if f.tx != nil {
		return f.tx
	}
	return f.scope.Begin()
}

// change runs a step that changes one key. Changes of the same key never overlap.
func (f *frame) change(ctx context.Context, key string, step func(*store.Tx) error) error {
	if f.tx != nil {
		unlock, err := f.txKeys.lock(ctx, key)
		if err != nil {
			return err
		}
		defer unlock()
		return step(f.tx)
	}
	return f.transact(ctx, func(tx *store.Tx) (bool, error) {
		if err := step(tx); err != nil {
			return true, err
		}
		landed, err := tx.Commit(ctx, store.Commit{})
		if landed || err != nil {
			f.changes.Add(1)
		}
		return landed, err
	})
}

// save writes an author's value, unless it is too large.
func (f *frame) save(tx *store.Tx, key string, text []byte, ttl time.Duration) error {
	const tooMuch = "That is too much to store, so it was not stored: %s at most %d characters (MCP_MAX_RECORD_CHARS)."
	write, limit := store.Put(key, text, ttl), f.Settings.MaxRecordChars
	if len(text) > limit && jsonv.Len(write.Value) > limit {
		return midwayf(tooMuch, "a record holds", limit)
	} else if tx.Pending(key)+len(text) > largestRecords*limit {
		return midwayf(tooMuch, "one call stores", largestRecords*limit)
	}
	return tx.Write(write)
}
