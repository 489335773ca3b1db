package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/server/internal/runtime/kit"
	"example.com/server/internal/runtime/store"
)

const (
	sessionHeader = "Mcp-Session-Id"
	// Open requests may hold this many bytes, or 32 of the largest size. Each counts as 8 KB at least.
	requestBudget, requestOverhead = 32 << 20, 8 << 10
)

// endpoint is POST /mcp for a known caller. It holds the request to the limits, and hands it to the SDK.
type endpoint struct {
	engine  *kit.Engine
	auth    *auth
	sdk     http.Handler
	cancels cancellations

	requestBytes, unsentBytes atomic.Int64
}

func newEndpoint(engine *kit.Engine, auth *auth) *endpoint {
	sdk := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return engine.MCP }, &mcp.StreamableHTTPOptions{
		Stateless:                  true,
		JSONResponse:               true, // A reply turns that into a stream when one is needed.
		DisableLocalhostProtection: true, // checkOrigin does it, and lets a local proxy through.
		MaxRequestBodyBytes:        int64(engine.Settings.MaxBodyBytes),
	})
	return &endpoint{engine: engine, auth: auth, sdk: sdk}
}

func (ep *endpoint) post(w http.ResponseWriter, r *http.Request, caller *kit.Caller) {
	limit := int64(ep.engine.Settings.MaxBodyBytes)
	size := limit
	if r.ContentLength >= 0 {
		size = min(max(r.ContentLength, requestOverhead), limit)
	}
	defer ep.requestBytes.Add(-size)
	if ep.requestBytes.Add(size) > max(requestBudget, 32*limit) {
		w.Header().Set("Retry-After", "1")
		refuse(w, http.StatusServiceUnavailable, "The server has too many requests in flight. Retry in a moment.")
		return
	}
	out := newReply(w, r.Header.Values("Accept"), &ep.unsentBytes)
	if !out.takesJSON && !out.takesStream {
		refuse(w, http.StatusNotAcceptable, "Accept must allow application/json or text/event-stream.")
		return
	}
	body, ok := readBody(w, r, limit)
	if !ok {
		return
	}
	messages, refused := ep.engine.Inspect(body)
	if refused != nil {
		writeJSON(w, http.StatusBadRequest, kit.ErrorResponse(messages[0].ID, refused))
		return
	}

	peer := &kit.Peer{Caller: caller, Header: r.Header, Cancelled: r.Context(), Progress: out.progress}
	peer.Forbid = func(scopes []string) {
		out.deny(ep.auth.challenge(http.StatusForbidden, "insufficient_scope", "Insufficient scope", scopes))
	}
	// A modern client cancels by closing its connection. A legacy one sends a notification, and
	// its connection may drop without meaning anything.
	if r.Header.Get("Mcp-Protocol-Version") < kit.ModernVersion {
		var cancel context.CancelFunc
		peer.Cancelled, cancel = context.WithCancel(context.Background())
		defer cancel()
		if !ep.prepareLegacy(w, r, caller, messages) {
			return
		}
		if m := messages[0]; len(messages) == 1 && m.ID != nil {
			defer ep.cancels.watch(store.UserScope(ep.engine.Store, caller.User), r.Header.Get(sessionHeader), m.ID, cancel)()
		}
	}

	// Tools and middleware see these headers, so the credentials go.
	r.Header.Del("Authorization")
	r.Header.Del("Proxy-Authorization")
	r.Header.Del("Cookie")
	r.Header.Set("Accept", "application/json, text/event-stream") // The SDK insists on both.
	inner := r.WithContext(kit.WithPeer(context.WithoutCancel(r.Context()), peer))
	inner.Body = io.NopCloser(bytes.NewReader(body))
	defer out.keepAlive()()
	ep.sdk.ServeHTTP(out, inner)
	out.finish(peer.Cancelled.Err() != nil)
}

// prepareLegacy does for handshakes and cancels what a stateless SDK cannot. It reports whether to go on.
func (ep *endpoint) prepareLegacy(w http.ResponseWriter, r *http.Request, caller *kit.Caller, messages []kit.Message) bool {
	for _, m := range messages {
		switch id := kit.RequestID(m.Params["requestId"]); {
		case m.Method == "initialize":
			w.Header().Set(sessionHeader, newSessionID(m.Params))
		case m.Method == "notifications/cancelled" && id != nil:
			if throttled(w, ep.engine, "cancels of "+caller.User) {
				return false
			}
			scope := store.UserScope(ep.engine.Store, caller.User)
			if err := ep.cancels.cancel(r.Context(), scope, r.Header.Get(sessionHeader), id); err != nil {
				ep.engine.Log.Error("store failed", "error", err)
				refuse(w, http.StatusServiceUnavailable, "The server's store is unavailable. Retry in a moment.")
				return false
			}
		}
	}
	return true
}

// newSessionID returns an id that is never stored. It keeps the request ids of one user's clients
// apart, and tells replicas that can ask questions whether this client shows forms.
func newSessionID(initialize map[string]any) string {
	capabilities, _ := initialize["capabilities"].(map[string]any)
	// An empty elicitation capability means form support.
	if modes, ok := capabilities["elicitation"].(map[string]any); ok && (len(modes) == 0 || modes["form"] != nil) {
		return "forms." + store.NewID()
	}
	return "plain." + store.NewID()
}

func readBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, bool) {
	body := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), limit)+bytes.MinRead))
	_, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, limit))
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		// A client that is still sending would see its connection reset, and not our reply.
		io.CopyN(io.Discard, r.Body, 4*limit)
		refuse(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("The request is larger than %d bytes.", limit))
	case errors.Is(err, os.ErrDeadlineExceeded):
		refuse(w, http.StatusRequestTimeout, "The request took too long to arrive.")
	case err != nil:
		refuse(w, http.StatusBadRequest, "The request could not be read.")
	}
	return bytes.TrimPrefix(body.Bytes(), []byte("\uFEFF")), err == nil
}
