package tools

import (
	"context"

	"example.com/server/internal/runtime/kit"
)

func init() {
	kit.AddTool(catalog, kit.Tool{
		Name:        "get_order",
		Description: "Get one order, with its status and items.",
		Effect:      kit.Read,
	}, (*Services).getOrder)
}

func (s *Services) getOrder(ctx context.Context, in orderRef) (order, error) {
	return findOrder(ctx, in.OrderID)
}
