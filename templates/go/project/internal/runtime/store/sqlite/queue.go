package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"example.com/server/internal/runtime/store"
)

type mode bool

const reads, writes mode = false, true

type job struct {
	ctx  context.Context
	mode mode
	work func(*sql.Tx) error
	done chan error
}

// A queue runs all the work that is waiting in one transaction, and so with one flush to disk.
type queue struct {
	db     *sql.DB
	jobs   chan job
	closed chan struct{}
}

func newQueue(db *sql.DB) *queue {
	q := &queue{db, make(chan job, 1024), make(chan struct{})}
	go q.serve()
	return q
}

func (q *queue) Close() error {
	close(q.closed)
	return q.db.Close()
}

// do runs work, again and again while another process holds the file's lock.
func (q *queue) do(ctx context.Context, m mode, work func(*sql.Tx) error) error {
	j := job{ctx, m, work, make(chan error, 1)}
	for jobs := q.jobs; ; {
		select {
		case jobs <- j:
			jobs = nil // Now wait for its end.
		case err := <-j.done:
			switch code := codeOf(err); {
			case code == codes.SQLITE_FULL, code == codes.SQLITE_IOERR_WRITE:
				return fmt.Errorf("%w: %w", store.ErrFull, err)
			case !isBusy(err):
				return err
			}
			time.Sleep(rand.N(10 * time.Millisecond))
			jobs = q.jobs
		case <-ctx.Done():
			return fmt.Errorf("the SQLite file stayed locked: %w", ctx.Err())
		}
	}
}

// query is do for work that has a result.
func query[T any](ctx context.Context, q *queue, m mode, work func(*sql.Tx) (T, error)) (T, error) {
	var result, none T
	err := q.do(ctx, m, func(tx *sql.Tx) (err error) {
		result, err = work(tx)
		return err
	})
	if err != nil {
		return none, err // The work may still be running, so result is not ours to read.
	}
	return result, nil
}

func (q *queue) serve() {
	for {
		select {
		case <-q.closed:
			return
		case first := <-q.jobs:
			batch := []job{first}
			for range len(q.jobs) {
				batch = append(batch, <-q.jobs)
			}
			q.run(slices.DeleteFunc(batch, func(j job) bool { return j.ctx.Err() != nil }))
		}
	}
}

func (q *queue) run(batch []job) {
	err := q.together(batch)
	for _, j := range batch {
		// A write that fails, as on a full disk, must not take the other jobs with it.
		if err != nil && len(batch) > 1 && !isBusy(err) {
			j.done <- q.together([]job{j})
		} else {
			j.done <- err
		}
	}
}

func (q *queue) together(batch []job) error {
	readOnly := !slices.ContainsFunc(batch, func(j job) bool { return j.mode == writes })
	tx, err := q.db.BeginTx(context.Background(), &sql.TxOptions{ReadOnly: readOnly})
	if err != nil {
		return err
	}
	defer tx.Rollback()
	for _, j := range batch {
		if err := j.work(tx); err != nil {
			return err
		}
	}
	return tx.Commit()
}

func codeOf(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code()
	}
	return 0
}

func isBusy(err error) bool { return codeOf(err)&0xFF == codes.SQLITE_BUSY }
