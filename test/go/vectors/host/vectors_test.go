package host

import (
	"testing"

	"my-server/internal/runtime/vectors"
)

func TestVectors(t *testing.T) {
	vectors.Each(t, "configurations", func(t *testing.T, c vectors.Case) {
		getenv := func(name string) string { return c.Environment[name] }
		vectors.Equal(t, configurationOf(c.Declared, getenv, "/home/ann"), *c.Configuration)
	})
}
