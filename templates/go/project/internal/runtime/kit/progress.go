package kit

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const progressInterval = 100 * time.Millisecond

// progress sends one request's progress: always increasing, and at most ten times a second.
type progress struct {
	token any

	mu      sync.Mutex
	send    func(*mcp.ProgressNotificationParams)
	highest float64
	waiting *mcp.ProgressNotificationParams
	paused  bool
}

// newProgress returns nil if the client asked for none.
func newProgress(ctx context.Context, peer *Peer, req *mcp.CallToolRequest) *progress {
	token := req.Params.GetProgressToken()
	if token == nil {
		return nil
	}
	send := peer.Progress
	if send == nil {
		send = func(params *mcp.ProgressNotificationParams) { req.Session.NotifyProgress(ctx, params) }
	}
	return &progress{token: token, send: send, highest: math.Inf(-1)}
}

func isFinite(n float64) bool { return !math.IsNaN(n) && !math.IsInf(n, 0) }

func (p *progress) report(done, total float64, message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !isFinite(done) || !isFinite(total) || done <= p.highest {
		return
	}
	p.highest = done
	p.waiting = &mcp.ProgressNotificationParams{ProgressToken: p.token, Progress: done, Total: total, Message: shortText(message)}
	if !p.paused {
		p.flush()
	}
}

// flush is called with the lock held.
func (p *progress) flush() {
	if p.paused = p.waiting != nil && p.send != nil; !p.paused {
		return
	}
	p.send(p.waiting)
	p.waiting = nil
	time.AfterFunc(progressInterval, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.flush()
	})
}

// close makes sure that nothing follows the result.
func (p *progress) close() {
	if p != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.send = nil
	}
}
