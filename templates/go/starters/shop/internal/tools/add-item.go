package tools

import (
	"context"

	"example.com/server/internal/runtime/kit"
)

func init() {
	kit.AddTool(catalog, kit.Tool{
		Name:        "add_item",
		Description: "Add a product to a basket.",
		Effect:      kit.Rerunnable,
		Additive:    true,
	}, (*Services).addItem)
}

type addItemInput struct {
	BasketID string `json:"basket_id" jsonschema:"From create_basket"`
	item
}

// Each result is kept for a day, for retries, so it must not grow with the basket.
type addItemOutput struct {
	ItemCount int    `json:"item_count"`
	Items     []item `json:"items" jsonschema:"The last five"`
}

func (s *Services) addItem(ctx context.Context, in addItemInput) (addItemOutput, error) {
	b, err := baskets.Update(ctx, in.BasketID, func(b *basket) error {
		if b.OrderID != "" {
			return kit.Errorf("This basket became order %s. Start one with create_basket.", b.OrderID)
		}
		b.Items = append(b.Items, in.item)
		return nil
	})
	if err != nil {
		return addItemOutput{}, err
	}
	return addItemOutput{ItemCount: len(b.Items), Items: b.Items[max(0, len(b.Items)-5):]}, nil
}
