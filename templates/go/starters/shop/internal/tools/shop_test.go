package tools

import (
	"example.com/server/internal/runtime/kittest"
)

func newBasket(c *kittest.Client, skus ...string) string {
	id := kittest.MustCall[createBasketOutput](c, "create_basket", nil).BasketID
	for _, sku := range skus {
		kittest.MustCall[addItemOutput](c, "add_item", kittest.Args{"basket_id": id, "sku": sku, "quantity": 1})
	}
	return id
}

func newOrder(c *kittest.Client, skus ...string) string {
	return kittest.MustCall[placeOrderOutput](c, "place_order", kittest.Args{"basket_id": newBasket(c, skus...)}).OrderID
}
