package kit

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"example.com/server/internal/runtime/store"
)

const (
	rateWindow = time.Minute
	// A store that is slower than this must not hold up calls that need nothing else of it.
	rateStoreWait = 250 * time.Millisecond
)

// A rateLimiter counts requests per minute: in the store where replicas share one, else here.
type rateLimiter struct {
	mu      sync.Mutex
	windows map[string]window
	sweepAt time.Time

	storeFailing, storeBeingTried atomic.Bool
}

type window struct {
	hits int
	ends time.Time
}

func (l *rateLimiter) countHere(key string) (hits int, reset time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	if now.After(l.sweepAt) {
		maps.DeleteFunc(l.windows, func(_ string, w window) bool { return now.After(w.ends) })
		l.sweepAt = now.Add(rateWindow)
	}
	if l.windows == nil {
		l.windows = map[string]window{}
	}
	w := l.windows[key]
	if now.After(w.ends) {
		w = window{ends: now.Add(rateWindow)}
	}
	w.hits++
	l.windows[key] = w
	return w.hits, w.ends.Sub(now)
}

func (l *rateLimiter) spend(ctx context.Context, backend store.Backend, scope, name string, limit int) error {
	hits, reset := l.countHere(scope + name)
	counter, isShared := backend.(store.Counter)
	if !isShared {
		return refuseAbove(limit, hits, reset)
	}
	count := func() (int, time.Duration, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), rateStoreWait)
		defer cancel()
		hits, reset, err := counter.Count(ctx, scope, name, rateWindow)
		l.storeFailing.Store(err != nil)
		return hits, reset, err
	}
	if !l.storeFailing.Load() {
		if hits, reset, err := count(); err == nil {
			return refuseAbove(limit, hits, reset)
		}
	} else if l.storeBeingTried.CompareAndSwap(false, true) {
		// After a failure, calls try the store one at a time and do not wait for it.
		go func() {
			defer l.storeBeingTried.Store(false)
			count()
		}()
	}
	return refuseAbove(limit, hits, reset)
}

func refuseAbove(limit, hits int, reset time.Duration) error {
	if hits <= limit {
		return nil
	}
	message := fmt.Sprintf("Rate limit reached: %d calls a minute. Retry in %d seconds.", limit, wholeSeconds(reset))
	return &refusal{"rate_limited", message, max(reset, time.Second)}
}

// Throttle counts, in this process, a request that runs no tool: a list, a handshake or a refusal.
// They have an allowance of their own. Past it, Throttle says how many seconds to wait.
func (e *Engine) Throttle(who string) (retryAfter int, err error) {
	if e.Settings.RateLimit == 0 {
		return 0, nil
	}
	hits, reset := e.rates.countHere(who)
	return wholeSeconds(reset), refuseAbove(2*e.Settings.RateLimit+20, hits, reset)
}
