package tools

import (
	"context"
	"fmt"

	"example.com/server/internal/runtime/kit"
)

func init() {
	kit.AddResource(catalog, kit.Resource{
		Name:        "order",
		Description: "One of your orders, as JSON.",
		URI:         "shop://orders/{order_id}",
		MIMEType:    "application/json",
	}, (*Services).readOrder)
	kit.AddCompletion(catalog, "shop://orders/{order_id}", "order_id", (*Services).suggestOrders)
}

func (s *Services) readOrder(ctx context.Context, in orderRef) (order, error) {
	return kit.Get[order](ctx, orderKey(in.OrderID))
}

func (s *Services) suggestOrders(ctx context.Context, typed string) ([]string, error) {
	page, err := kit.List(ctx, kit.Query[order]{Prefix: orderKey(fmt.Sprintf("%.64s", typed))})
	var ids []string
	for _, o := range page.Values {
		ids = append(ids, o.ID)
	}
	return ids, err
}
