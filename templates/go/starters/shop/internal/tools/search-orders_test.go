package tools

import (
	"testing"

	"example.com/server/internal/runtime/kittest"
)

func TestSearchOrders(t *testing.T) {
	client := newClient(t)
	for range 3 {
		newOrder(client, "tea")
	}
	first := kittest.MustCall[searchOrdersOutput](client, "search_orders", kittest.Args{"limit": 2})
	tests := []struct {
		name string
		args kittest.Args
		want int
	}{
		{"all", nil, 3},
		{"the second page", kittest.Args{"limit": 2, "cursor": first.NextCursor}, 1},
		{"another status", kittest.Args{"status": "shipped"}, 0},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got, err := kittest.Call[searchOrdersOutput](client, "search_orders", tt.args)
			kittest.CheckError(t, err, "")
			if len(got.Orders) != tt.want || got.NextCursor != "" {
				t.Errorf("got %+v, want a last page of %d", got, tt.want)
			}
		})
	}
}
