package tools

import (
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/server/internal/runtime/kittest"
)

func TestOrderResource(t *testing.T) {
	client := newClient(t)
	params := &mcp.ReadResourceParams{URI: "shop://orders/" + newOrder(client, "tea")}
	got, err := client.ReadResource(t.Context(), params)
	kittest.CheckError(t, err, "")
	if text := got.Contents[0].Text; !strings.Contains(text, `"sku":"tea"`) {
		t.Errorf("got %s, want the order's items", text)
	}

	_, err = client.As("bo").ReadResource(t.Context(), params)
	kittest.CheckError(t, err, "not found")
}
