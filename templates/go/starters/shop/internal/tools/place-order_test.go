package tools

import (
	"testing"

	"example.com/server/internal/runtime/kittest"
)

func TestPlaceOrder(t *testing.T) {
	client := newClient(t)
	id := newBasket(client, "tea")
	args := kittest.Args{"basket_id": id, "idempotency_key": "key-0001"}
	first := kittest.MustCall[placeOrderOutput](client, "place_order", args)
	if retry := kittest.MustCall[placeOrderOutput](client, "place_order", args); retry != first {
		t.Errorf("a retry got %v, want %v", retry, first)
	}

	refusals := []struct{ name, basket, wantErr string }{
		{"with a new key", id, "already ordered"},
		{"an empty basket", newBasket(client), "is empty"},
	}
	for _, tt := range refusals {
		t.Run(tt.name, func(t *testing.T) {
			_, err := kittest.Call[placeOrderOutput](client, "place_order", kittest.Args{"basket_id": tt.basket})
			kittest.CheckError(t, err, tt.wantErr)
		})
	}
}
