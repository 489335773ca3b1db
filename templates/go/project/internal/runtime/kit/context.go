package kit

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/server/internal/runtime/store"
)

// LocalUser is the user over stdio, and over HTTP without auth.
const LocalUser = "local"

// A Caller is who a request comes from.
type Caller struct {
	User    string
	Scopes  []string       // With all that they imply.
	Claims  map[string]any // Of an OAuth token.
	Trusted bool           // Over stdio, the user holds every scope.
}

// Has reports whether the caller holds a scope.
func (c *Caller) Has(scope string) bool { return c.Trusted || slices.Contains(c.Scopes, scope) }

// A frame is what the context carries through one run of the author's code.
type frame struct {
	*request
	key      string
	progress *progress

	// In a Rerunnable tool, every change waits in tx. Elsewhere each commits at once.
	tx      *store.Tx
	txKeys  locks
	changes atomic.Int32 // The commits that have landed, or may have.

	mu       sync.Mutex
	attached []mcp.Content
}

type frameKey struct{}

func withFrame(ctx context.Context, f *frame) context.Context {
	return context.WithValue(ctx, frameKey{}, f)
}

func frameOf(ctx context.Context) *frame {
	f, ok := ctx.Value(frameKey{}).(*frame)
	if !ok {
		panic("kit: this context does not come from an MCP request, so it has no user")
	}
	return f
}

// User returns the caller's id. Never take one from an argument.
func User(ctx context.Context) string { return Auth(ctx).User }

// Auth returns the caller, with scopes and claims. It must not be changed.
func Auth(ctx context.Context) *Caller { return frameOf(ctx).peer.Caller }

// Header returns the HTTP request's headers without its credentials, or nil over stdio.
func Header(ctx context.Context) http.Header { return frameOf(ctx).peer.Header }

// IdempotencyKey returns a key to pass on to another API. It is the same for every retry of a
// Rerunnable or Write call, and differs between users, tools and installs.
func IdempotencyKey(ctx context.Context) string { return frameOf(ctx).key }

// Log returns a logger whose lines name the tool and the user. Outside an MCP request, as in a
// route or at start-up, it returns the server's plain logger.
func Log(ctx context.Context) *slog.Logger {
	if f, ok := ctx.Value(frameKey{}).(*frame); ok {
		return f.logger()
	}
	return slog.Default()
}

// Progress tells the client how far a tool has come, if the client asked. total may be 0.
func Progress(ctx context.Context, done, total float64, message string) {
	if p := frameOf(ctx).progress; p != nil {
		p.report(done, total, message)
	}
}

// Attach adds blocks to the result of a tool. For images, audio or files, one that returns a struct
// needs [Tool.Media].
func Attach(ctx context.Context, content ...mcp.Content) {
	f := frameOf(ctx)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.attached = append(f.attached, content...)
}
