package tools

import (
	"context"

	"example.com/server/internal/runtime/kit"
)

func init() {
	kit.AddTool(catalog, kit.Tool{
		Name:        "create_basket",
		Description: "Start an empty shopping basket.",
		// No key: a spare basket is harmless, while a reused key would give back an old one.
		Effect:   kit.Idempotent,
		Additive: true,
	}, (*Services).createBasket)
}

type createBasketOutput struct {
	BasketID string `json:"basket_id"`
}

func (s *Services) createBasket(ctx context.Context, _ struct{}) (createBasketOutput, error) {
	id, err := baskets.Create(ctx, basket{})
	return createBasketOutput{BasketID: id}, err
}
