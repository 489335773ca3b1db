package kit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"my-server/internal/runtime/jsonv"
	"my-server/internal/runtime/schema"
	"my-server/internal/runtime/settings"
	"my-server/internal/runtime/store"
	"my-server/internal/runtime/vectors"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func schemaOf(fields any) *schema.Schema {
	object, ok := fields.(map[string]any)
	if !ok {
		return nil
	}
	s := &schema.Schema{Items: schemaOf(object["items"]), Values: schemaOf(object["additionalProperties"])}
	s.Type, _ = object["type"].(string)
	branches, _ := object["anyOf"].([]any)
	for _, branch := range branches {
		s.AnyOf = append(s.AnyOf, schemaOf(branch))
	}
	properties, _ := object["properties"].(map[string]any)
	for name, property := range properties {
		s = s.With(name, schemaOf(property), false)
	}
	return s
}

func TestValues(t *testing.T) {
	vectors.Each(t, "canonical-json", func(t *testing.T, c vectors.Case) {
		value := must(jsonv.Parse(c.ValueJSON))
		vectors.Equal(t, string(jsonv.Canonical(value)), c.Canonical)
		vectors.Equal(t, jsonv.Digest(value), c.Digest)
	})
	vectors.Each(t, "scopes", func(t *testing.T, c vectors.Case) {
		scope := store.ServerScope(nil)
		if user, ok := must(jsonv.Parse(c.UserJSON)).(string); ok {
			scope = store.UserScope(nil, user)
		}
		vectors.Equal(t, scope.ID, c.Scope)
	})
	vectors.Each(t, "text", func(t *testing.T, c vectors.Case) { vectors.Equal(t, safeText(c.Text), c.Safe) })
	vectors.Each(t, "data-keys", func(t *testing.T, c vectors.Case) {
		key := must(jsonv.Parse(c.KeyJSON)).(string)
		stored, err := encodeKey(key)
		if vectors.Equal(t, err != nil, c.Refused); !c.Refused {
			vectors.Equal(t, [2]string{stored, decodeKey(c.Stored)}, [2]string{c.Stored, key})
			vectors.Equal(t, [2]string{cursorAfter(stored), must(keyOfCursor(c.Cursor))}, [2]string{c.Cursor, c.Stored})
		}
	})
	vectors.Each(t, "arguments", func(t *testing.T, c vectors.Case) {
		s, args := schemaOf(c.Schema), must(jsonv.Parse(c.SentJSON)).(map[string]any)
		if vectors.Equal(t, s.FromText(args, &jsonv.Budget{Max: 100}) != nil, c.Refused); !c.Refused {
			vectors.Equal(t, string(jsonv.Canonical(args)), c.Canonical)
			vectors.Equal(t, [2]string{jsonv.Digest(args), jsonv.Digest(s.Meant(args))}, [2]string{c.Fingerprint, c.Meaning})
		}
	})
	vectors.Each(t, "forwarded-keys", func(t *testing.T, c vectors.Case) {
		engine := must(NewEngine(hostFor(c), Server{}))
		store.ServerScope(engine.Store).Write(t.Context(), store.Put("install", jsonv.Canonical(c.Install), 0))
		vectors.Equal(t, must(engine.forwardedKey(t.Context(), c.User, c.RecordName, c.Meaning)), c.Forwarded)
	})
}

func hostFor(c vectors.Case) Host {
	host := Host{Name: "test", Store: store.NewMemory(), Log: slog.New(slog.DiscardHandler)}
	must(0, settings.Values{"MCP_STORE_URL": "memory:", "MCP_STORE_NAMESPACE": cmp.Or(c.Namespace, "test")}.Parse(&host.Settings))
	host.Identity = Identity{ProjectID: c.ProjectID, Machine: c.Machine, Personal: c.Configuration != nil}
	if c.Configuration != nil {
		host.Identity.Configuration = *c.Configuration
	}
	return host
}

type numbered struct {
	N int `json:"n,omitempty"`
}

// callOnce makes a case's call. It returns the reply, the key that the tool got, and the user's records.
func callOnce(t *testing.T, c vectors.Case, args json.RawMessage) (reply *mcp.CallToolResult, key string, records map[string]any) {
	ctx, user := t.Context(), cmp.Or(c.User, "ann")
	tool := Tool{Name: cmp.Or(c.Tool, "work"), Description: "Works.", Effect: Rerunnable}
	if c.Effect == "write" {
		tool.Effect = Write
	}
	var catalog Catalog[any]
	AddTool(&catalog, tool, func(_ any, ctx context.Context, _ numbered) (numbered, error) {
		if key += IdempotencyKey(ctx); strings.HasPrefix(c.Body, "set") {
			must(0, Set(ctx, "a", 1))
		}
		switch {
		case strings.HasSuffix(c.Body, "refuse"):
			return numbered{}, Errorf("No.")
		case strings.HasSuffix(c.Body, "crash"):
			return numbered{}, errors.New("it crashed")
		}
		return numbered{7}, nil
	})
	engine := must(NewEngine(hostFor(c), Server{Items: catalog.Bind(nil)}))
	scope := store.UserScope(engine.Store, user)
	for key, value := range c.Before {
		scope.Write(ctx, store.Put(key, value, 0))
	}

	ours, theirs := mcp.NewInMemoryTransports()
	must(engine.MCP.Connect(WithPeer(ctx, &Peer{Caller: &Caller{User: user}}), theirs, nil))
	session := must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(ctx, ours, nil))
	defer session.Close()
	reply = must(session.CallTool(ctx, &mcp.CallToolParams{Name: tool.Name, Arguments: args}))

	records = map[string]any{}
	for _, entry := range must(scope.List(ctx, " ", "\x7f", 100)) {
		records[entry.Key] = must(jsonv.Unmarshal[any](entry.Value))
	}
	return reply, key, records
}

// withPlaces puts "$now" and "$any" in got where want has them and they fit.
func withPlaces(got, want any, began time.Time) any {
	at, _ := got.(float64)
	if want == "$any" && got != nil || want == "$now" && int64(at) >= began.UnixMilli() && int64(at) <= time.Now().UnixMilli() {
		return want
	}
	object, _ := got.(map[string]any)
	wanted, _ := want.(map[string]any)
	for key := range object {
		object[key] = withPlaces(object[key], wanted[key], began)
	}
	return got
}

func TestCalls(t *testing.T) {
	vectors.Each(t, "record-names", func(t *testing.T, c vectors.Case) {
		reply, _, records := callOnce(t, c, json.RawMessage(`{"idempotency_key":`+c.KeyJSON+`}`))
		answered := ""
		for key, record := range records {
			if record.(map[string]any)["result"] != nil {
				answered += key
			}
		}
		vectors.Equal(t, reply.IsError, c.Refused)
		vectors.Equal(t, answered, c.Record)
	})
	vectors.Each(t, "key-states", func(t *testing.T, c vectors.Case) {
		began := time.Now()
		reply, key, records := callOnce(t, c, c.Arguments)
		if text := string(must(json.Marshal(reply))); !strings.Contains(text, c.Says) {
			t.Errorf("%s does not say %q", text, c.Says)
		}
		vectors.Equal(t, key, c.Forwarded)
		vectors.Equal(t, string(must(json.Marshal(withPlaces(records, c.After, began)))), string(must(json.Marshal(c.After))))
	})
}
