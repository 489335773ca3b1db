// The test copies this file to a generated project's internal/tools.
package tools

import (
	"context"
	"strings"

	"my-server/internal/runtime/kit"
)

func init() {
	kit.AddTool(catalog, kit.Tool{Name: "list_large", Description: "A fixture.", Effect: kit.Idempotent}, (*Services).listLarge)
}

type listed struct {
	Keys []string `json:"keys"`
}

// listLarge lists more than a backend reads at a time.
func (*Services) listLarge(ctx context.Context, _ struct{}) (listed, error) {
	for _, key := range strings.Split("abcde", "") {
		if err := kit.Set(ctx, key, strings.Repeat(key, 2_100_000)); err != nil {
			return listed{}, err
		}
	}
	page, err := kit.List(ctx, kit.Query[string]{})
	return listed{page.Keys}, err
}
