package kit

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/server/internal/runtime/store"
)

// A Peer is what a transport knows of the client behind a request.
type Peer struct {
	Caller *Caller
	// The rest is for HTTP.
	Header    http.Header
	Cancelled context.Context                       // Ends when the client cancels.
	Progress  func(*mcp.ProgressNotificationParams) // Sends a notification ahead of the reply.
	Forbid    func(scopes []string)                 // Turns the reply into a 403.
}

type peerKey struct{}

// WithPeer returns the context that a transport must connect to [Engine.MCP] with.
func WithPeer(ctx context.Context, peer *Peer) context.Context {
	return context.WithValue(ctx, peerKey{}, peer)
}

// A request is one request of a known user, from its admission to its line in the log.
type request struct {
	*Engine
	*listing
	peer      *Peer
	scope     store.Scope
	cancelled context.Context
	traceID   string
	outcome   string // Only the request's own goroutine touches it.
}

// serve is the outermost middleware. Every request, on every transport, is authorised,
// rate-limited, masked and logged here.
func (e *Engine) serve(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		peer, ok := ctx.Value(peerKey{}).(*Peer)
		if !ok {
			return nil, errors.New("the transport did not identify the caller")
		}
		began := time.Now()
		r := &request{Engine: e, peer: peer, scope: store.UserScope(e.Store, peer.Caller.User), cancelled: cmp.Or(peer.Cancelled, ctx)}
		r.identify(method, req)

		result, err := guarded(withFrame(ctx, &frame{request: r}), func(ctx context.Context) (mcp.Result, error) {
			if err := r.admit(ctx); err != nil {
				return nil, err
			}
			return next(ctx, method, req)
		})
		if protocol, ok := errors.AsType[*jsonrpc.Error](err); ok {
			r.outcome = "invalid"
			result, err = nil, &jsonrpc.Error{Code: protocol.Code, Message: shortText(err.Error()), Data: protocol.Data}
		} else if err != nil {
			refused := r.explain(err)
			if r.outcome = refused.outcome; method == "tools/call" {
				result, err = refused.toolResult(), nil
			} else {
				result, err = nil, refused.protocolError()
			}
		}
		if r.kind != "method" { // Clients list all the time, which would drown the lines that matter.
			e.Log.LogAttrs(ctx, slog.LevelInfo, "call", append(r.attrs(),
				slog.String("outcome", cmp.Or(r.outcome, "ok")),
				slog.Float64("duration_ms", float64(time.Since(began).Microseconds())/1000))...)
		}
		return result, err
	}
}

// identify finds the item that a request is for. Any other request is a "method".
func (r *request) identify(method string, req mcp.Request) {
	var meta mcp.Meta
	switch req := req.(type) {
	case *mcp.CallToolRequest:
		r.listing, meta = r.listingOf("tool", req.Params.Name), req.Params.Meta
	case *mcp.GetPromptRequest:
		r.listing, meta = r.listingOf("prompt", req.Params.Name), req.Params.Meta
	case *mcp.ReadResourceRequest:
		r.listing, meta = r.resourceAt(req.Params.URI), req.Params.Meta
	case *mcp.CompleteRequest:
		key := keyOfCompletion(req.Params)
		if item := r.listingOf(key.kind, key.item); item != nil {
			r.listing = &listing{kind: "completion", name: item.name, scopes: item.scopes}
		}
	}
	if r.listing == nil {
		r.listing = &listing{kind: "method", name: method}
	}
	if parent, _ := meta["traceparent"].(string); len(parent) == 55 {
		r.traceID = parent[3:35]
	}
}

func (e *Engine) listingOf(kind, key string) *listing { return e.listings[kind+" "+key] }

func (r *request) admit(ctx context.Context) error {
	caller := r.peer.Caller
	var err error
	switch limit := r.Settings.RateLimit; {
	// The limit is there to stop a model's runaway loop. A local client reads files in bulk.
	case caller.Trusted && r.kind != "tool" && r.kind != "prompt":
	case r.kind == "method":
		_, err = r.Throttle("methods of " + caller.User)
	case r.rateLimit > 0:
		err = r.rates.spend(ctx, r.Store, r.scope.ID, "rate:"+r.name, r.rateLimit)
	case limit > 0:
		err = r.rates.spend(ctx, r.Store, r.scope.ID, "rate", limit)
	}
	if err != nil || !slices.ContainsFunc(r.scopes, func(scope string) bool { return !caller.Has(scope) }) {
		return err
	}
	if r.peer.Forbid != nil {
		r.peer.Forbid(r.scopes)
	}
	return refusef("forbidden", "This needs a token with the scopes: %s.", strings.Join(r.scopes, " "))
}

// attrs say whose request this is. They hold no arguments and no tokens.
func (r *request) attrs() []slog.Attr {
	attrs := append(make([]slog.Attr, 0, 5), slog.String(r.kind, r.name), slog.String("user", r.peer.Caller.User))
	if r.traceID != "" {
		attrs = append(attrs, slog.String("trace_id", r.traceID))
	}
	return attrs
}

func (r *request) logger() *slog.Logger { return slog.New(r.Log.Handler().WithAttrs(r.attrs())) }
