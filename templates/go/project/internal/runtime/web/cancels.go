package web

import (
	"context"
	"fmt"
	"sync"
	"time"

	"example.com/server/internal/runtime/jsonv"
	"example.com/server/internal/runtime/store"
)

// Only a call that lasts this long ever looks in the store for a cancel.
const cancelPoll = 500 * time.Millisecond

// cancellations carries a legacy client's notifications/cancelled to the replica that runs the
// request. It stays within the user's scope, so nobody can cancel another's call.
type cancellations struct {
	runningHere sync.Map // From a scope and a key to a *context.CancelFunc.
}

func cancelKey(session string, id any) string { return "cancel:" + jsonv.Digest([]any{session, id}) }

func (c *cancellations) cancel(ctx context.Context, scope store.Scope, session string, id any) error {
	key := cancelKey(session, id)
	if cancel, ok := c.runningHere.Load(scope.ID + key); ok {
		(*cancel.(*context.CancelFunc))()
		return nil
	}
	return scope.Write(ctx, store.Put(key, fmt.Append(nil, time.Now().UnixMilli()), time.Minute))
}

// watch calls cancel when the request is cancelled. Call stop when the request has ended.
func (c *cancellations) watch(scope store.Scope, session string, id any, cancel context.CancelFunc) (stop func()) {
	key, began := cancelKey(session, id), time.Now().UnixMilli()
	c.runningHere.Store(scope.ID+key, &cancel)
	ctx, ended := context.WithCancel(context.Background())
	polling := time.AfterFunc(cancelPoll, func() {
		for ; ctx.Err() == nil; time.Sleep(cancelPoll) {
			entry, _ := scope.Get(ctx, key)
			// Without a session, ids repeat, and an earlier cancel was meant for another request.
			if at, err := jsonv.Unmarshal[int64](entry.Value); err == nil && (session != "" || at >= began) {
				cancel()
				return
			}
		}
	})
	return func() {
		polling.Stop()
		ended()
		c.runningHere.CompareAndDelete(scope.ID+key, &cancel)
	}
}
