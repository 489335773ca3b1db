package tools

import (
	"context"

	"example.com/server/internal/runtime/kit"
)

func init() {
	kit.AddTool(catalog, kit.Tool{
		Name:        "search_orders",
		Description: "List your orders, a page at a time.",
		Effect:      kit.Read,
	}, (*Services).searchOrders)
}

type searchOrdersInput struct {
	Status string `json:"status,omitempty" jsonschema:"Only orders with this status" enum:"pending,shipped,cancelled"`
	Limit  int    `json:"limit" jsonschema:"Orders per page" min:"1" max:"100" default:"20"`
	Cursor string `json:"cursor,omitempty" jsonschema:"The next_cursor of the page before"`
}

type searchOrdersOutput struct {
	Orders     []order `json:"orders"`
	NextCursor string  `json:"next_cursor,omitempty"`
}

func (s *Services) searchOrders(ctx context.Context, in searchOrdersInput) (searchOrdersOutput, error) {
	page, err := kit.List(ctx, kit.Query[order]{
		Prefix: orderKey(""),
		Where:  func(o order) bool { return in.Status == "" || o.Status == in.Status },
		Limit:  in.Limit,
		Cursor: in.Cursor,
	})
	return searchOrdersOutput{Orders: page.Values, NextCursor: page.Cursor}, err
}
