package web

import (
	"testing"

	"my-server/internal/runtime/jsonv"
	"my-server/internal/runtime/vectors"
)

func TestVectors(t *testing.T) {
	vectors.Each(t, "cancels", func(t *testing.T, c vectors.Case) {
		id, _ := jsonv.Parse(c.RequestIDJSON)
		vectors.Equal(t, cancelKey(c.SessionID, id), c.Record)
	})
}
