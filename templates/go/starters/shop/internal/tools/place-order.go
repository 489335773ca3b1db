package tools

import (
	"context"
	"crypto/rand"
	"strings"

	"example.com/server/internal/runtime/kit"
)

func init() {
	kit.AddTool(catalog, kit.Tool{
		Name:        "place_order",
		Description: "Order what is in a basket.",
		// Both writes below commit together with the result, once per key. A tool that acts
		// outside the store, by sending mail or charging a card, is a kit.Write.
		Effect:   kit.Rerunnable,
		Additive: true,
	}, (*Services).placeOrder)
}

type placeOrderInput struct {
	BasketID string `json:"basket_id" jsonschema:"From create_basket"`
}

type placeOrderOutput struct {
	OrderID string `json:"order_id"`
}

func (s *Services) placeOrder(ctx context.Context, in placeOrderInput) (placeOrderOutput, error) {
	id := strings.ToLower(rand.Text())
	b, err := baskets.Update(ctx, in.BasketID, func(b *basket) error {
		switch {
		case b.OrderID != "":
			return kit.Errorf("This basket was already ordered, as order %s.", b.OrderID)
		case len(b.Items) == 0:
			return kit.Errorf("The basket is empty. Fill it with add_item.")
		}
		b.OrderID = id
		return nil
	})
	if err != nil {
		return placeOrderOutput{}, err
	}
	err = kit.Set(ctx, orderKey(id), order{ID: id, Status: "pending", Items: b.Items})
	return placeOrderOutput{OrderID: id}, err
}
