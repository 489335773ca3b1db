package kit

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/server/internal/runtime/store"
)

// Settings are those of every transport. Durations are given in seconds.
type Settings struct {
	LogLevel string `env:"LOG_LEVEL" envDefault:"info" oneOf:"trace debug info warn warning error fatal silent"`
	StoreURL string `env:"MCP_STORE_URL,required"`
	// Namespace keeps servers that share a database apart. The default is the server's name.
	Namespace string `env:"MCP_STORE_NAMESPACE"`
	// AllowLoss accepts a Redis that can lose records, so that a retried write may run twice.
	AllowLoss bool `env:"MCP_STORE_ALLOW_LOSS"`
	// PoolSize is the most connections to PostgreSQL from this process.
	PoolSize int `env:"MCP_STORE_POOL_SIZE" envDefault:"10" min:"1"`
	// RateLimit is calls per user per minute, or 0 for no limit.
	RateLimit int `env:"MCP_RATE_LIMIT" envDefault:"600" min:"0"`
	// Lease is how long after a crash its work counts as abandoned.
	Lease time.Duration `env:"MCP_LEASE_SECONDS" envDefault:"30" min:"0.1"`
	// Drain is how long calls in flight may take to finish at shutdown.
	Drain time.Duration `env:"MCP_DRAIN_SECONDS" envDefault:"25"`
	// Legacy says whether clients from before revision 2026-07-28 are served.
	Legacy string `env:"MCP_LEGACY" envDefault:"serve" oneOf:"serve reject"`

	MaxCalls         int `env:"MCP_MAX_CALLS" envDefault:"256" min:"1"`
	MaxBodyBytes     int `env:"MCP_MAX_BODY_BYTES" envDefault:"1048576" min:"1"`
	MaxElements      int `env:"MCP_MAX_ELEMENTS" envDefault:"10000" min:"1"`
	MaxResultChars   int `env:"MCP_MAX_RESULT_CHARS" envDefault:"40000" min:"1"`
	MaxResourceChars int `env:"MCP_MAX_RESOURCE_CHARS" envDefault:"5000000" min:"1"`
	MaxRecordChars   int `env:"MCP_MAX_RECORD_CHARS" envDefault:"5000000" min:"1"`
}

// ModernVersion is the first revision of the protocol without sessions.
const ModernVersion = "2026-07-28"

// A Host is what the process gives an engine.
type Host struct {
	Name     string
	Settings Settings
	Store    store.Backend
	Log      *slog.Logger
	Identity Identity
}

// An Engine serves an author's items with their guarantees. Tools never need it: transports do.
type Engine struct {
	Host
	Server Server
	MCP    *mcp.Server

	listings    map[string]*listing // By kind and by name or URI.
	templates   []resourceTemplate
	completions map[completionKey]completer
	inFlight    inFlight
	rates       rateLimiter
	turns       locks
	installID   atomic.Pointer[string]
}

// NewEngine checks every item, since one bad tool would fail a client's whole request to its model.
func NewEngine(host Host, server Server) (*Engine, error) {
	e := &Engine{Host: host, Server: server, listings: map[string]*listing{}, completions: map[completionKey]completer{}}
	e.inFlight.max, e.inFlight.idle = host.Settings.MaxCalls, make(chan func())
	options := &mcp.ServerOptions{
		Instructions:      server.Instructions,
		CompletionHandler: e.complete,
		SetCacheable: func(_ context.Context, req mcp.Request, c *mcp.Cacheable) {
			c.CacheScope = "private" // The SDK's default would let a proxy share one user's data.
			if _, isRead := req.(*mcp.ReadResourceRequest); !isRead {
				c.TTLMs = 60_000
			}
		},
		// Left to itself, the SDK would promise logging and news of changed lists.
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	}
	if host.Settings.Legacy == "reject" {
		options.SupportedProtocolVersions = []string{ModernVersion}
	}
	e.MCP = mcp.NewServer(&mcp.Implementation{Name: host.Name, Title: server.Title, Version: cmp.Or(server.Version, "0.1.0")}, options)
	e.MCP.AddReceivingMiddleware(append([]mcp.Middleware{e.serve}, server.Middleware...)...)

	var errs []error
	for _, item := range server.Items {
		errs = append(errs, item.add(e))
	}
	for _, l := range e.listings {
		switch l.kind {
		case "resource":
			options.Capabilities.Resources = &mcp.ResourceCapabilities{}
		case "prompt":
			options.Capabilities.Prompts = &mcp.PromptCapabilities{}
		}
	}
	for key := range e.completions {
		if e.listingOf(key.kind, key.item) == nil {
			errs = append(errs, errors.New("a completion is for the "+key.kind+" "+key.item+", which is not defined"))
		}
	}
	return e, errors.Join(errs...)
}

// Ready returns why the server cannot take calls, if it cannot.
func (e *Engine) Ready(ctx context.Context) error {
	// A store that is full, locked or read-only still answers a ping, so this writes. It writes
	// more than a database's page, which could hide in a full one's spare room.
	scope, key := store.ServerScope(e.Store), "ready:"+store.NewID()
	if err := scope.Write(ctx, store.Put(key, []byte(`"`+strings.Repeat("x", 10_000)+`"`), time.Minute)); err != nil {
		return err
	}
	if err := scope.Write(ctx, store.Write{Key: key}); err != nil || e.Server.Ready == nil {
		return err
	}
	_, err := guarded(ctx, func(ctx context.Context) (any, error) { return nil, e.Server.Ready(ctx) })
	return err
}
