package kit

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/server/internal/runtime/store"
)

// A claim is one attempt's hold on a key's record. The lease is a second, expiring record that
// shows that the attempt is alive. The first record's version is the fence: whoever takes over
// changes it, and from then on nothing that the old attempt commits can land.
type claim struct {
	*call
	x          *execution
	record     *keyRecord
	forwardKey string
	fence      store.Check
	lease      store.Write
}

// notSavedYet means that the function is done, and its result is on its way to a store that is down.
type notSavedYet struct{ error }

func (e notSavedYet) Unwrap() error { return e.error }

// claimAndRun returns neither a result nor an error if another call got the claim.
func (c *call) claimAndRun(ctx context.Context, name string, record *keyRecord) (*mcp.CallToolResult, error) {
	isWrite := c.tool.Effect == Write
	x, err := c.begin(ctx, c.tool.Timeout, isWrite)
	if err != nil {
		return nil, err
	}
	defer x.end()
	cl := &claim{
		call: c, x: x, record: record,
		forwardKey: cmp.Or(record.Forward, name),
		fence:      store.Check{Key: "call:" + name, Version: store.NewID()},
		lease:      store.Put("lease:"+name, []byte("{}"), c.Settings.Lease),
	}
	if taken, err := cl.take(ctx); !taken {
		return nil, err
	}

	run := cl.runInTransaction
	if isWrite {
		run = cl.runWrite
	}
	stopRenewing := cl.keepRenewing(ctx)
	result, err := watch(x, run)
	stopRenewing()

	switch _, pending := errors.AsType[notSavedYet](err); {
	case err == nil, pending:
		return result, err
	case !isWrite, isDeliberate(err): // Without its record, the key is unused again.
		cl.release(ctx, store.Write{Key: cl.fence.Key})
		return nil, err
	}
	cl.release(ctx) // With a record and no lease, it is abandoned.
	cause := c.explain(err).message
	if errors.Is(err, store.ErrUnavailable) {
		cause = "The store was unavailable."
	}
	return nil, outcomeUnknown(cause)
}

func (cl *claim) take(ctx context.Context) (bool, error) {
	write, err := cl.record.write(cl.fence.Key, nil)
	if err != nil {
		return false, err
	}
	checks := []store.Check{{Key: cl.fence.Key, Version: cl.record.stored.Version}}
	if cl.record.stored.Version != "" {
		checks = append(checks, store.Check{Key: cl.lease.Key})
	}
	taken, err := cl.scope.Commit(ctx, store.Commit{Version: cl.fence.Version, Checks: checks, Writes: []store.Write{write, cl.lease}})
	// The tool never ran, yet a claim that landed would later look like a crashed attempt. Only
	// those that were under way when the store went down can have, so a long outage drops the rest.
	if err != nil && int(cl.inFlight.pendingCommits.Load()) < cl.inFlight.max {
		cl.inFlight.keepTrying(cl.scope, cl.ending(store.Write{Key: cl.fence.Key}))
	}
	return taken, err
}

// ending returns the commit that ends the hold, with these writes.
func (cl *claim) ending(writes ...store.Write) store.Commit {
	return store.Commit{Checks: []store.Check{cl.fence}, Writes: append(writes, store.Write{Key: cl.lease.Key})}
}

// release ends the hold. If the store is down, that happens once it is back.
func (cl *claim) release(ctx context.Context, writes ...store.Write) error {
	_, err := cl.scope.Commit(ctx, cl.ending(writes...))
	if err != nil {
		cl.inFlight.keepTrying(cl.scope, cl.ending(writes...))
		return notSavedYet{err}
	}
	return nil
}

func (cl *claim) renew(ctx context.Context) {
	// If the store is down the lease may lapse, which the fence makes safe.
	held, err := cl.scope.Commit(ctx, store.Commit{Checks: []store.Check{cl.fence}, Writes: []store.Write{cl.lease}})
	if err == nil && !held && !cl.x.isWrite {
		cl.x.stop(errTakenOver)
	}
}

func (cl *claim) keepRenewing(ctx context.Context) (stop func()) {
	done := make(chan struct{})
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for tick := time.Tick(cl.Settings.Lease / 3); ; {
			select {
			case <-done:
				return
			case <-tick:
				cl.renew(ctx)
			}
		}
	})
	return func() {
		close(done)
		renewing.Wait()
	}
}

// runInTransaction runs a Rerunnable tool: its changes commit with its result, or it runs again.
func (cl *claim) runInTransaction(ctx context.Context) (result *mcp.CallToolResult, err error) {
	err = cl.transact(ctx, func(tx *store.Tx) (done bool, err error) {
		f := cl.newFrame(cl.forwardKey)
		f.tx = tx
		if result, err = cl.runBody(ctx, f); err != nil {
			if ctx.Err() != nil || errors.Is(err, store.ErrUnavailable) {
				return true, err
			}
			// An error that rests on records from different moments may never have been true.
			if consistent, failed := tx.Abandon(ctx); !consistent {
				return false, failed
			}
			return true, err
		}
		write, err := cl.record.write(cl.fence.Key, result)
		if err != nil {
			return true, err
		}
		if done, err = tx.Commit(ctx, cl.ending(write)); !done && err == nil {
			cl.renew(ctx) // If the fence was what failed, this stops the execution.
		}
		return done, err
	})
	return result, err
}

// runWrite keeps whatever a Write returns, even after its deadline, since it never runs again.
func (cl *claim) runWrite(ctx context.Context) (*mcp.CallToolResult, error) {
	f := cl.newFrame(cl.forwardKey)
	result, err := cl.runBody(ctx, f)
	if err != nil {
		// An Error says that nothing happened. Where that is false or unknown, it is the final answer.
		e, deliberate := errors.AsType[*Error](err)
		switch {
		case deliberate && f.changes.Load() > 0:
			result = refusef("tool_error", "%s The call had already changed stored data, and that change stands.", e.Message).toolResult()
		case deliberate && e.midway:
			result = refusef("tool_error", "%s", e.Message).toolResult()
		default:
			return nil, err
		}
	}
	write, err := cl.record.write(cl.fence.Key, result)
	if err != nil {
		return nil, err
	}
	return result, cl.release(ctx, write)
}
