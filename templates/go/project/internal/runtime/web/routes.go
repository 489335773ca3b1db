package web

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"golang.org/x/sync/singleflight"

	"example.com/server/internal/runtime/kit"
)

// codeRefused is the JSON-RPC code of a request that was turned away before it was read.
const codeRefused = -32000

// routes is the whole HTTP surface.
type routes struct {
	engine    *kit.Engine
	settings  *Settings
	publicURL *url.URL
	auth      *auth
	endpoint  *endpoint
	own       *http.ServeMux // The author's.
	readiness singleflight.Group
	draining  atomic.Bool
}

func newRoutes(engine *kit.Engine, s *Settings, publicURL *url.URL) *routes {
	auth := newAuth(engine, s, publicURL)
	rt := &routes{engine: engine, settings: s, publicURL: publicURL, auth: auth, endpoint: newEndpoint(engine, auth), own: http.NewServeMux()}
	if engine.Server.Routes != nil {
		engine.Server.Routes(rt.own)
	}
	return rt
}

func (rt *routes) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if rt.draining.Load() { // So that a proxy does not send its next request down this connection.
		w.Header().Set("Connection", "close")
	}
	path := strings.TrimSuffix(r.URL.Path, "/")
	isMCP := path == "/mcp" || path == rt.publicURL.Path
	isMetadata := rt.auth.oauth != nil && (path == metadataPath || path == metadataPath+rt.publicURL.Path)

	switch {
	// Probes come with the pod's address as their Host, and no token.
	case path == "/healthz", path == "/readyz" && rt.isReady():
		writeJSON(w, http.StatusOK, []byte(`{"status":"ok"}`))
	case path == "/readyz":
		writeJSON(w, http.StatusServiceUnavailable, []byte(`{"status":"unavailable"}`))
	case !rt.checkOrigin(w, r, !isMCP && !isMetadata), rt.answerCORS(w, r):
	case isMCP && r.Method != http.MethodPost:
		w.Header().Set("Allow", "POST")
		refuse(w, http.StatusMethodNotAllowed, "Method not allowed.")
	case isMCP:
		if caller, denied := rt.auth.identify(r); denied == nil {
			rt.endpoint.post(w, r, caller)
		} else if !rt.throttled(w, r) {
			denied.write(w)
		}
	case isMetadata:
		rt.auth.oauth.metadata.ServeHTTP(w, r)
	case rt.engine.Server.Routes == nil:
		refuse(w, http.StatusNotFound, "Not found. Use "+rt.publicURL.Path+".")
	default:
		r.Body = http.MaxBytesReader(w, r.Body, int64(rt.engine.Settings.MaxBodyBytes))
		rt.own.ServeHTTP(w, r)
	}
}

// isReady is for anyone to call, so those who come at once share one check.
func (rt *routes) isReady() bool {
	if rt.draining.Load() {
		return false
	}
	const patience = 3 * time.Second
	checked := rt.readiness.DoChan("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		err := rt.engine.Ready(ctx)
		if err == nil && rt.auth.oauth != nil {
			_, err = rt.auth.oauth.issuerWithin(keysLifetime)
		}
		if err != nil {
			rt.engine.Log.Warn("not ready", "error", err)
		}
		return nil, err
	})
	select {
	case result := <-checked:
		return result.Err == nil
	case <-time.After(patience):
		return false
	}
}

// checkOrigin keeps out web pages that the user merely visits, also when DNS rebinding makes them
// look local. Rebinding needs a name, so whatever scrapes an author's route may use a bare address.
func (rt *routes) checkOrigin(w http.ResponseWriter, r *http.Request, allowAddress bool) bool {
	isOwn := func(name string) bool { return name == rt.publicURL.Hostname() || isLoopback(name) }
	host, origin := hostname(r.Host), r.Header.Get("Origin")
	if allowAddress {
		_, err := netip.ParseAddr(host)
		allowAddress = err == nil
	}
	header, value, setting := "Host", r.Host, "MCP_ALLOWED_HOSTS"
	if isOwn(host) || allowAddress || slices.Contains(rt.settings.AllowedHosts, host) {
		if origin == "" || slices.Contains(rt.settings.AllowedOrigins, origin) {
			return true
		}
		if u, err := url.Parse(origin); err == nil && isOwn(hostname(u.Host)) {
			return true
		}
		header, value, setting = "Origin", origin, "MCP_ALLOWED_ORIGINS"
	}
	if !rt.throttled(w, r) {
		rt.engine.Log.Warn(header+" refused. To allow it, add it to "+setting+".", strings.ToLower(header), fmt.Sprintf("%.200s", value))
		refuse(w, http.StatusForbidden, "This "+header+" is not allowed.")
	}
	return false
}

// answerCORS adds the headers for an allowed origin, and reports whether it has answered a preflight.
func (rt *routes) answerCORS(w http.ResponseWriter, r *http.Request) bool {
	origin, h := r.Header.Get("Origin"), w.Header()
	if !slices.Contains(rt.settings.AllowedOrigins, origin) {
		return false
	}
	h.Set("Access-Control-Allow-Origin", origin)
	h.Set("Access-Control-Expose-Headers", "WWW-Authenticate, Retry-After, Mcp-Session-Id")
	h.Add("Vary", "Origin")
	if r.Method != http.MethodOptions {
		return false
	}
	h.Set("Access-Control-Allow-Methods", "GET, POST")
	h.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	h.Set("Access-Control-Max-Age", "600")
	w.WriteHeader(http.StatusNoContent)
	return true
}

// throttled sends a 429 to an address that has been turned away too often. A valid token never gets it.
func (rt *routes) throttled(w http.ResponseWriter, r *http.Request) bool {
	return throttled(w, rt.engine, "refusals of "+hostname(r.RemoteAddr))
}

func throttled(w http.ResponseWriter, engine *kit.Engine, who string) bool {
	wait, err := engine.Throttle(who)
	if err != nil {
		w.Header().Set("Retry-After", strconv.Itoa(wait))
		refuse(w, http.StatusTooManyRequests, err.Error())
	}
	return err != nil
}

func refuse(w http.ResponseWriter, status int, message string) {
	writeJSON(w, status, kit.ErrorResponse(nil, &jsonrpc.Error{Code: codeRefused, Message: message}))
}

func writeJSON(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	w.Write(body)
}
