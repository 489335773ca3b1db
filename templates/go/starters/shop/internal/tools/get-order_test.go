package tools

import (
	"testing"

	"example.com/server/internal/runtime/kittest"
)

func TestGetOrder(t *testing.T) {
	owner := newClient(t)
	id := newOrder(owner, "tea")
	tests := []struct {
		name                string
		client              *kittest.Client
		wantStatus, wantErr string
	}{
		{name: "its owner", client: owner, wantStatus: "pending"},
		{name: "another user", client: owner.As("bo"), wantErr: "No such order"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got, err := kittest.Call[order](tt.client, "get_order", kittest.Args{"order_id": id})
			kittest.CheckError(t, err, tt.wantErr)
			if got.Status != tt.wantStatus {
				t.Errorf("got status %q, want %q", got.Status, tt.wantStatus)
			}
		})
	}
}
