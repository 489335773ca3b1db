// Package kittest calls a server through the SDK's real client, on a store in memory.
package kittest

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/server/internal/runtime/kit"
	"example.com/server/internal/runtime/settings"
	"example.com/server/internal/runtime/store"
)

// Args are the arguments of a tool.
type Args = map[string]any

// A Client is one user's connection. It has every method of the SDK's session.
type Client struct {
	*mcp.ClientSession
	t      testing.TB
	engine *kit.Engine
}

// New starts server for the length of a test, and connects as a user who holds every scope.
func New(t testing.TB, server kit.Server) *Client {
	t.Helper()
	host := kit.Host{Name: "test", Store: store.NewMemory(), Log: slog.New(slog.NewTextHandler(t.Output(), nil))}
	if err := (settings.Values{"MCP_STORE_URL": "memory:", "MCP_RATE_LIMIT": "0"}).Parse(&host.Settings); err != nil {
		t.Fatal(err)
	}
	engine, err := kit.NewEngine(host, server)
	if err != nil {
		t.Fatal(err)
	}
	return connect(t, engine, &kit.Caller{User: kit.LocalUser, Trusted: true})
}

// As connects to the same server as another user, who holds only these scopes.
func (c *Client) As(user string, scopes ...string) *Client {
	c.t.Helper()
	return connect(c.t, c.engine, &kit.Caller{User: user, Scopes: scopes})
}

func connect(t testing.TB, engine *kit.Engine, caller *kit.Caller) *Client {
	t.Helper()
	ours, theirs := mcp.NewInMemoryTransports()
	if _, err := engine.MCP.Connect(kit.WithPeer(context.Background(), &kit.Peer{Caller: caller}), theirs, nil); err != nil {
		t.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), ours, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return &Client{session, t, engine}
}

// Call calls a tool, and returns its output, or its text if Out is a string. An error has the text
// that the model would read. A tool that needs an idempotency_key gets a new one, unless args has one.
func Call[Out any](c *Client, tool string, args Args) (out Out, err error) {
	sent := Args{}
	if c.takesKey(tool) {
		sent["idempotency_key"] = store.NewID()
	}
	maps.Copy(sent, args)
	result, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: sent})
	if err != nil {
		return out, err
	}
	var text string // The first block is the output. A replay's notice follows it.
	if block, ok := result.Content[0].(*mcp.TextContent); ok {
		text = block.Text
	}
	if result.IsError {
		return out, errors.New(text)
	}
	if plain, ok := any(&out).(*string); ok {
		*plain = text
		return out, nil
	}
	err = json.Unmarshal([]byte(text), &out)
	return out, err
}

// MustCall is like Call, but an error ends the test.
func MustCall[Out any](c *Client, tool string, args Args) Out {
	c.t.Helper()
	out, err := Call[Out](c, tool, args)
	if err != nil {
		c.t.Fatalf("%s: %v", tool, err)
	}
	return out
}

// CheckError fails the test unless err holds the text want. An empty want means no error.
func CheckError(t testing.TB, err error, want string) {
	t.Helper()
	if want == "" && err != nil {
		t.Fatalf("unexpected error: %v", err)
	} else if want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
		t.Fatalf("got error %v, want one with %q", err, want)
	}
}

func (c *Client) takesKey(name string) bool {
	for tool, err := range c.Tools(c.t.Context(), nil) {
		if err == nil && tool.Name == name {
			properties, _ := tool.InputSchema.(map[string]any)["properties"].(map[string]any)
			return properties["idempotency_key"] != nil
		}
	}
	return false
}
