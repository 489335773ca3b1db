package tools

import (
	"context"
	"encoding/json"

	"example.com/server/internal/runtime/kit"
)

func init() {
	kit.AddPrompt(catalog, kit.Prompt{
		Name:        "review_order",
		Description: "Have an order checked for mistakes.",
	}, (*Services).reviewOrder)
}

func (s *Services) reviewOrder(ctx context.Context, in orderRef) (string, error) {
	found, err := findOrder(ctx, in.OrderID)
	if err != nil {
		return "", err
	}
	text, err := json.Marshal(found)
	return "Check this order for odd quantities and repeated products:\n" + string(text), err
}
