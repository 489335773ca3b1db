package tools

import (
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/server/internal/runtime/kittest"
)

func TestReviewOrder(t *testing.T) {
	client := newClient(t)
	args := map[string]string{"order_id": newOrder(client, "tea")}
	got, err := client.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "review_order", Arguments: args})
	kittest.CheckError(t, err, "")
	if text := got.Messages[0].Content.(*mcp.TextContent).Text; !strings.Contains(text, "tea") {
		t.Errorf("got %q, want the order's items", text)
	}
}
