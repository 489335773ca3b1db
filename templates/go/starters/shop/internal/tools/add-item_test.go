package tools

import (
	"testing"

	"example.com/server/internal/runtime/kittest"
)

func TestAddItem(t *testing.T) {
	owner := newClient(t)
	id := newBasket(owner)
	steps := []struct {
		name      string
		client    *kittest.Client
		key       string
		quantity  int
		wantCount int
		wantErr   string
	}{
		{name: "the first item", client: owner, key: "key-0001", quantity: 2, wantCount: 1},
		{name: "a retry adds nothing", client: owner, key: "key-0001", quantity: 2, wantCount: 1},
		{name: "a new key adds again", client: owner, key: "key-0002", quantity: 2, wantCount: 2},
		{name: "too few", client: owner, key: "key-0003", quantity: 0, wantErr: "quantity"},
		{name: "another user", client: owner.As("bo"), key: "key-0004", quantity: 2, wantErr: "Unknown or expired basket"},
	}
	for _, step := range steps {
		t.Run(step.name, func(t *testing.T) {
			args := kittest.Args{"basket_id": id, "sku": "tea", "quantity": step.quantity, "idempotency_key": step.key}
			got, err := kittest.Call[addItemOutput](step.client, "add_item", args)
			kittest.CheckError(t, err, step.wantErr)
			if got.ItemCount != step.wantCount {
				t.Errorf("got %d items, want %d", got.ItemCount, step.wantCount)
			}
		})
	}
}
