// Package store keeps versioned records, one scope for each user, in store format 1. Servers in
// other languages can share the same database.
package store

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"example.com/server/internal/runtime/jsonv"
)

const (
	// Timeout is how long one operation may take.
	Timeout = 1800 * time.Millisecond
	// StartupTimeout is more patient: a database may be waking up, or busy with other replicas.
	StartupTimeout = 10 * time.Second
	// PurgeBatch is the most expired records that one statement or script removes.
	PurgeBatch = 500
	// BatchBytes is about the most that one List reads, and that a transaction keeps of all it lists.
	BatchBytes = 8_000_000
)

var (
	// ErrUnavailable wraps every failure of a backend. A commit that failed may still have landed.
	ErrUnavailable = errors.New("the store is unavailable")
	// ErrFull is wrapped too when the store takes no more data until its operator makes room.
	ErrFull = errors.New("it is full")
)

// An Entry is a record. The zero Version means that it is absent.
type Entry struct{ Key, Value, Version string }

// A Check holds if the key still has this version or, without one, is still absent.
type Check struct {
	Key     string `json:"key"`
	Version string `json:"version,omitempty"`
}

// A Range holds if there are still exactly Count keys with From <= key < To.
type Range struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Count int    `json:"count"`
}

// A Write sets a key to JSON text or, without a Value, deletes it.
type Write struct {
	Key   string `json:"key"`
	Value string `json:"value,omitempty"`
	TTLMs int64  `json:"ttlMs,omitempty"`
}

// Put returns the write of a value that lives for ttl, or for ever if that is 0.
func Put(key string, value []byte, ttl time.Duration) Write {
	return Write{key, string(value), (ttl + time.Millisecond - 1).Milliseconds()}
}

// A Commit applies all its writes if all its checks hold, and otherwise none.
type Commit struct {
	Version string // Every written key takes it. Scope.Commit makes one up if it is empty.
	Checks  []Check
	Ranges  []Range
	Writes  []Write
}

// A Backend is all that a database must provide. Every guarantee is written once, above it.
type Backend interface {
	Get(ctx context.Context, scope, key string) (Entry, error)
	// List returns the first live records with from <= key < to, in byte order. It may stop
	// after the record that brings their values to BatchBytes.
	List(ctx context.Context, scope, from, to string, limit int) ([]Entry, error)
	// Commit must not send a commit twice: the second would look like a conflict.
	Commit(ctx context.Context, scope string, c Commit) (ok bool, err error)
	// Purge removes some expired records, and reports whether there may be more.
	Purge(ctx context.Context) (more bool, err error)
	Close() error
}

// A Counter is a backend that counts rate limits for all replicas.
type Counter interface {
	// Count adds one to a counter that restarts a window after its first hit.
	Count(ctx context.Context, scope, name string, window time.Duration) (hits int, reset time.Duration, err error)
}

// Options say which store to open.
type Options struct {
	URL       string
	Namespace string
	ProjectID string // Part of the default SQLite file's name.
	Root      string // The folder that relative paths start from.
	AllowLoss bool
	PoolSize  int
}

// An Opener connects to one kind of backend.
type Opener func(context.Context, Options) (Backend, error)

// NewID returns 144 random bits, as hex.
func NewID() string {
	var id [18]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}

// A Scope is one user's records. Nothing else reaches a backend, so no owner check can be missed.
//
// Its operations have their own timeout and ignore cancellation, which would leave it unknown
// whether a commit has landed.
type Scope struct {
	ID      string
	backend Backend
}

// UserScope returns the records of a user.
func UserScope(b Backend, user string) Scope { return Scope{jsonv.Digest(user), b} }

// ServerScope returns the server's own records, which no user can reach.
func ServerScope(b Backend) Scope { return Scope{jsonv.Digest(nil), b} }

func bounded[T any](ctx context.Context, operation func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), Timeout)
	defer cancel()
	result, err := operation(ctx)
	if err != nil {
		err = fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return result, err
}

// Get returns a live record, or the zero Entry.
func (s Scope) Get(ctx context.Context, key string) (Entry, error) {
	return bounded(ctx, func(ctx context.Context) (Entry, error) { return s.backend.Get(ctx, s.ID, key) })
}

// List is [Backend.List].
func (s Scope) List(ctx context.Context, from, to string, limit int) ([]Entry, error) {
	return bounded(ctx, func(ctx context.Context) ([]Entry, error) {
		return s.backend.List(ctx, s.ID, from, to, limit)
	})
}

// Commit reports whether the checks held, and so the writes landed.
func (s Scope) Commit(ctx context.Context, c Commit) (bool, error) {
	if c.Version == "" {
		c.Version = NewID()
	}
	return bounded(ctx, func(ctx context.Context) (bool, error) { return s.backend.Commit(ctx, s.ID, c) })
}

// Write commits writes without any check.
func (s Scope) Write(ctx context.Context, writes ...Write) error {
	_, err := s.Commit(ctx, Commit{Writes: writes})
	return err
}

// KeepPurging removes expired records now and then, until ctx ends.
func KeepPurging(ctx context.Context, b Backend, log *slog.Logger) {
	for wait := time.Second; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		more, err := bounded(ctx, b.Purge)
		if err != nil && ctx.Err() == nil {
			log.Warn("expired records were not purged this time", "error", err)
		}
		if wait = 30 * time.Second; more && err == nil {
			wait = 20 * time.Millisecond
		}
	}
}
