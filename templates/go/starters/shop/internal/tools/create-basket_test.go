package tools

import (
	"testing"
)

func TestCreateBasketMakesANewOneEachTime(t *testing.T) {
	client := newClient(t)
	if first, second := newBasket(client), newBasket(client); first == second {
		t.Errorf("got %q twice", first)
	}
}
