package kit

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"example.com/server/internal/runtime/store"
)

// grace is how long the author's code gets to return after its context ends, before we answer for it.
const grace = time.Second

// An execution is one run of the author's code: its deadline, and every way to stop it.
type execution struct {
	ctx     context.Context
	stop    context.CancelCauseFunc
	isWrite bool
	owner   *inFlight
	unlink  func()
	// One holder is the request, and one the code while it runs. Code that was given up on at its
	// deadline still counts against MCP_MAX_CALLS, since it still holds memory.
	holders atomic.Int32
}

// inFlight is all that this process is doing, so that it can be capped and drained.
type inFlight struct {
	max  int
	idle chan func() // Goroutines that have finished an execution wait here for the next.

	mu         sync.Mutex
	executions map[*execution]bool
	closing    bool

	unanswered     atomic.Int32
	pendingCommits atomic.Int32
}

// begin starts an execution, which the caller must end. A client cannot cancel a write: only its
// deadline or the end of shutdown stops it.
func (r *request) begin(ctx context.Context, timeout time.Duration, isWrite bool) (*execution, error) {
	f := &r.inFlight
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closing {
		return nil, &refusal{"shutdown", "The server is shutting down. Retry.", time.Second}
	} else if len(f.executions) >= f.max {
		return nil, &refusal{"busy", "The server has too many calls in flight. Retry in a moment.", time.Second}
	}

	x := &execution{isWrite: isWrite, owner: f}
	ctx, x.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	x.ctx, x.unlink = context.WithTimeoutCause(ctx, timeout, errTimeout)
	if !isWrite {
		stopTimer, stopListening := x.unlink, context.AfterFunc(r.cancelled, func() { x.stop(errCancelled) })
		x.unlink = func() { stopListening(); stopTimer() }
	}
	x.holders.Add(1)
	f.unanswered.Add(1)
	if f.executions == nil {
		f.executions = map[*execution]bool{}
	}
	f.executions[x] = true
	return x, nil
}

func (x *execution) end() {
	x.unlink()
	x.stop(nil)
	x.owner.unanswered.Add(-1)
	x.release()
}

func (x *execution) release() {
	if x.holders.Add(-1) == 0 {
		x.owner.mu.Lock()
		defer x.owner.mu.Unlock()
		delete(x.owner.executions, x)
	}
}

// spawn runs task in another goroutine. Those stay for a moment, since growing a new one's stack
// costs more than a short tool does.
func (f *inFlight) spawn(task func()) {
	select {
	case f.idle <- task:
	default:
		go func() {
			for leave := time.After(time.Second); ; {
				task()
				select {
				case task = <-f.idle:
				case <-leave:
					return
				}
			}
		}()
	}
}

// watch returns what code returns. If that ignores a stop, watch returns the reason for the stop,
// and the code goes on alone.
func watch[T any](x *execution, code func(context.Context) (T, error)) (T, error) {
	var result, none T
	done := make(chan error, 1)
	x.holders.Add(1)
	x.owner.spawn(func() {
		err := errors.New("the code called runtime.Goexit")
		defer func() {
			x.release()
			done <- err
		}()
		defer recoverTo(&err)
		result, err = code(x.ctx)
	})

	stopped, givenUp := x.ctx.Done(), (<-chan time.Time)(nil)
	for {
		select {
		case err := <-done:
			return result, err
		case <-stopped:
			stopped, givenUp = nil, time.After(grace)
		case <-givenUp:
			return none, context.Cause(x.ctx)
		}
	}
}

// execute runs the author's code as one execution, from its beginning to its end.
func execute[T any](ctx context.Context, timeout time.Duration, code func(context.Context) (T, error)) (T, error) {
	x, err := frameOf(ctx).begin(ctx, timeout, false)
	if err != nil {
		var none T
		return none, err
	}
	defer x.end()
	return watch(x, func(ctx context.Context) (T, error) { return guarded(ctx, code) })
}

// keepTrying commits in the background, for up to ten minutes while the store is down.
func (f *inFlight) keepTrying(scope store.Scope, commit store.Commit) {
	f.pendingCommits.Add(1)
	go func() {
		defer f.pendingCommits.Add(-1)
		for giveUp := time.Now().Add(10 * time.Minute); time.Now().Before(giveUp); {
			time.Sleep(200 * time.Millisecond)
			if _, err := scope.Commit(context.Background(), commit); err == nil {
				return
			}
		}
	}()
}

func (f *inFlight) stop(writesToo bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closing = true
	for x := range f.executions {
		if writesToo || !x.isWrite {
			x.stop(errShutdown)
		}
	}
}

func (f *inFlight) untilIdle(ctx context.Context) {
	for ctx.Err() == nil && f.unanswered.Load()+f.pendingCommits.Load() > 0 {
		time.Sleep(10 * time.Millisecond)
	}
}

// StopAllButWrites is for when no client is left: only a write is worth finishing.
func (e *Engine) StopAllButWrites() { e.inFlight.stop(false) }

// Drain waits for all calls, stops those that are left when ctx ends, and lets them record their end.
func (e *Engine) Drain(ctx context.Context) {
	e.inFlight.untilIdle(ctx)
	e.inFlight.stop(true)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*grace)
	defer cancel()
	e.inFlight.untilIdle(ctx)
}
