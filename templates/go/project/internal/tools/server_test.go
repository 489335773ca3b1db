package tools

import (
	"testing"

	"example.com/server/internal/runtime/kittest"
)

// newClient starts the server on an empty store. Give Services its fakes here.
func newClient(t *testing.T) *kittest.Client {
	t.Helper()
	services := &Services{}
	return kittest.New(t, services.server())
}

func TestEveryDefinitionIsValid(t *testing.T) {
	if _, err := newClient(t).ListTools(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
}
