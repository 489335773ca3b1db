package kit

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/server/internal/runtime/store"
)

// An Error is a failure that the model can act on. Its message reaches the client, so say what to
// change. Returning one is your word that nothing happened: a retry with the same key runs afresh.
//
// Of any other error, and of a panic, the client learns only an id that leads to the log.
type Error struct {
	Message string
	// RetryAfter is set when the very same call may work later.
	RetryAfter time.Duration

	// midway marks an Error that the runtime returned to a tool. The runtime cannot know what the
	// tool had done by then, so a Write keeps it as its key's final answer.
	midway bool
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an [*Error].
func Errorf(format string, args ...any) error { return &Error{Message: fmt.Sprintf(format, args...)} }

// NotWritten is what a tool fresh from mcp-gen returns.
func NotWritten(file string) error {
	return Errorf("This is not implemented yet, so nothing was done. The server's author must write it in %s.", file)
}

// ErrNotFound is what [Get] returns for a key that is absent. From a resource, it tells the client
// that there is no such resource.
var ErrNotFound = errors.New("not found")

func midwayf(format string, args ...any) error {
	return &Error{Message: fmt.Sprintf(format, args...), midway: true}
}

// A refusal is why a request has no result, in words that the client may see.
type refusal struct {
	outcome    string // For the log.
	message    string
	retryAfter time.Duration
}

func (r *refusal) Error() string { return r.message }

func refusef(outcome, format string, args ...any) *refusal {
	return &refusal{outcome: outcome, message: fmt.Sprintf(format, args...)}
}

// The reasons to stop an execution, which context.Cause gives.
var (
	errCancelled = &refusal{"cancelled", "The call was cancelled.", 0}
	errTimeout   = &refusal{"timeout", "The call did not finish within its deadline.", 0}
	errShutdown  = &refusal{"shutdown", "The server shut down before the call finished.", time.Second}
	errTakenOver = &refusal{"taken_over", "Another attempt took this call over. Retry with the same idempotency_key.", time.Second}
)

func outcomeUnknown(cause string) *refusal {
	return refusef("outcome_unknown", "The outcome is unknown: the operation may or may not have been carried out. "+
		"Check before you try again with a new idempotency_key. %s", cause)
}

// explain returns what the client may know of an error, and logs what it may not.
func (r *request) explain(err error) *refusal {
	if known, ok := errors.AsType[*refusal](err); ok {
		return known
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return &refusal{"tool_error", e.Message, e.RetryAfter}
	}
	if errors.Is(err, store.ErrUnavailable) {
		r.logger().Error("store failed", "error", err)
		if errors.Is(err, store.ErrFull) {
			return refusef("unavailable", "The server's store is full. A retry will fail until its operator makes room.")
		}
		return &refusal{"unavailable", "The server's store is unavailable. Retry this call unchanged in a moment.", time.Second}
	}
	var b [16]byte
	rand.Read(b[:])
	id := fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
	r.logger().Error("internal error", "error_id", id, "error", fmt.Sprintf("%.8000v", err))
	return refusef("error", "Internal error %s. The server's log has the details.", id)
}

func wholeSeconds(d time.Duration) int { return max(1, int(math.Ceil(d.Seconds()))) }

func (r *refusal) toolResult() *mcp.CallToolResult {
	result := &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: shortText(r.message)}}}
	if r.retryAfter > 0 {
		result.Meta = mcp.Meta{"retry/afterSeconds": wholeSeconds(r.retryAfter)}
	}
	return result
}

func (r *refusal) protocolError() error {
	err := &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: shortText(r.message)}
	if r.outcome == "invalid" || r.outcome == "tool_error" {
		err.Code = jsonrpc.CodeInvalidParams
	}
	return err
}

// guarded runs the author's code. A panic becomes an error. Libraries wrap a context's end in
// errors of their own, so its cause outranks all but a deliberate [*Error].
func guarded[T any](ctx context.Context, code func(context.Context) (T, error)) (result T, err error) {
	defer recoverTo(&err)
	result, err = code(ctx)
	if stop, ok := context.Cause(ctx).(*refusal); ok && err != nil && !isDeliberate(err) {
		err = stop
	}
	return result, err
}

func isDeliberate(err error) bool {
	_, ok := errors.AsType[*Error](err)
	return ok
}

// recoverTo must be deferred. It turns a panic into an error.
func recoverTo(err *error) {
	if value := recover(); value != nil {
		*err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
	}
}
