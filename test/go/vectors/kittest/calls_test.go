package kittest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"my-server/internal/runtime/kit"
	"my-server/internal/runtime/store"
	"my-server/internal/runtime/vectors"
)

func serving[Out any](t *testing.T, run func(context.Context) (Out, error)) *Client {
	var catalog kit.Catalog[any]
	kit.AddTool(&catalog, kit.Tool{Name: "work", Description: "Works.", Effect: kit.Rerunnable},
		func(_ any, ctx context.Context, _ struct{}) (Out, error) { return run(ctx) })
	return New(t, kit.Server{Items: catalog.Bind(nil)})
}

func TestNoticeRepeatsLinks(t *testing.T) {
	c := serving(t, func(ctx context.Context) (struct{ N int }, error) {
		kit.Attach(ctx, &mcp.ResourceLink{Name: "a\x1b", URI: "notes://a"})
		return struct{ N int }{1}, nil
	})
	for _, want := range []string{`Link to a\u001b: notes://a]`, "notes://a\nReplay of"} {
		result, err := c.CallTool(t.Context(), &mcp.CallToolParams{Name: "work", Arguments: Args{"idempotency_key": "12345678"}})
		CheckError(t, err, "")
		if got := fmt.Sprint(result.StructuredContent); !strings.Contains(got, want) || !strings.Contains(got, "N:1") {
			t.Errorf("%q lacks %q", got, want)
		}
	}
	_, err := Call[string](c, "work", Args{"idempotency_key": nil, "idempotencyKey": "12345678"})
	CheckError(t, err, `Send the same value as "idempotency_key"`)
}

func TestListIsBounded(t *testing.T) {
	var query kit.Query[string]
	var page kit.Page[string]
	var afterListing func()
	c := serving(t, func(ctx context.Context) (_ string, err error) {
		page, err = kit.List(ctx, query)
		if once := afterListing; once != nil {
			afterListing = nil
			once()
		}
		return strings.Join(page.Keys, ""), err
	})
	c.engine.Settings.MaxRecordChars = 2_200_000
	set := func(key, value string) {
		store.UserScope(c.engine.Store, kit.LocalUser).Write(t.Context(), store.Put("data:"+key, []byte(`"`+value+`"`), 0))
	}
	for _, key := range strings.Split("abcdef", "") {
		set(key, strings.Repeat(key, 2_100_000))
	}

	_, err := Call[string](c, "work", nil)
	CheckError(t, err, "only 4 of these records fit")
	query.Limit = 4
	vectors.Equal(t, MustCall[string](c, "work", nil), "abcd")
	query.Cursor = page.Cursor
	vectors.Equal(t, MustCall[string](c, "work", nil), "ef")

	// The transaction did not keep this record's value, and still runs again when it changes.
	query = kit.Query[string]{Where: func(value string) bool { return value == "new" }}
	afterListing = func() { set("f", "new") }
	vectors.Equal(t, MustCall[string](c, "work", nil), "f")
}

func TestMemoryIsBounded(t *testing.T) {
	scope, large := store.ServerScope(store.NewMemory()), strings.Repeat("1", 40<<20)
	write := func(key, value string) error { return scope.Write(t.Context(), store.Write{Key: key, Value: value}) }
	CheckError(t, errors.Join(write("a", large), write("a", large)), "")
	CheckError(t, write("b", large), "it is full")
	CheckError(t, errors.Join(write("a", ""), write("b", large)), "")
}
