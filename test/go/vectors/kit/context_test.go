package kit

import (
	"log/slog"
	"testing"
)

func TestLogWorksOutsideARequest(t *testing.T) {
	if Log(t.Context()) != slog.Default() {
		t.Error("want the server's plain logger")
	}
}
