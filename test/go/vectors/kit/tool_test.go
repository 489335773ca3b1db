package kit

import (
	"strings"
	"testing"
)

func TestADescriptionEndsBeforeTheRuntimesSentence(t *testing.T) {
	for given, want := range map[string]string{
		"Adds a pet":            "Adds a pet. Use a new",
		"Adds a pet (or two)\n": "Adds a pet (or two). Use a new",
		`Says "Hello!"`:         `Says "Hello!" Use a new`,
	} {
		write := tool{Tool: Tool{Description: given, Effect: Write}}
		if got := write.describe(); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want it to start with %q", got, want)
		}
	}
}
