package tools

import (
	"testing"

	"example.com/server/internal/runtime/kittest"
)

func TestHello(t *testing.T) {
	tests := []struct {
		name          string
		args          kittest.Args
		want, wantErr string
	}{
		{name: "by name", args: kittest.Args{"name": "Ada"}, want: "Hello, Ada!"},
		{name: "by default", want: "Hello, world!"},
		{name: "an empty name", args: kittest.Args{"name": ""}, wantErr: "at least 1"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got, err := kittest.Call[helloOutput](newClient(t), "hello", tt.args)
			kittest.CheckError(t, err, tt.wantErr)
			if got.Greeting != tt.want {
				t.Errorf("got %q, want %q", got.Greeting, tt.want)
			}
		})
	}
}
