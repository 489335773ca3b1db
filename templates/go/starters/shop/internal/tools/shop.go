package tools

import (
	"context"
	"errors"
	"time"

	"example.com/server/internal/runtime/kit"
)

// This file holds what the shop's tools share. "mcp-gen remove shop" takes the whole example out.

type item struct {
	SKU      string `json:"sku" jsonschema:"The product's code" min:"1" max:"200"`
	Quantity int    `json:"quantity" jsonschema:"How many" min:"1" max:"10000"`
}

type basket struct {
	Items   []item `json:"items"`
	OrderID string `json:"order_id,omitempty"`
}

var baskets = kit.NewHandle[basket]("basket", "create_basket", 24*time.Hour)

type order struct {
	ID     string `json:"order_id"`
	Status string `json:"status" enum:"pending,shipped,cancelled"`
	Items  []item `json:"items"`
}

type orderRef struct {
	OrderID string `json:"order_id" jsonschema:"From place_order or search_orders" max:"64"`
}

func orderKey(id string) string { return "order/" + id }

// findOrder looks in the caller's records only, so someone else's order is simply not found.
func findOrder(ctx context.Context, id string) (order, error) {
	found, err := kit.Get[order](ctx, orderKey(id))
	if errors.Is(err, kit.ErrNotFound) {
		return order{}, kit.Errorf("No such order. Find its id with search_orders.")
	}
	return found, err
}
