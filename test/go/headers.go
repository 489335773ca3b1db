// The test copies this file to a generated project's internal/tools.
package tools

import (
	"context"
	"maps"
	"slices"

	"my-server/internal/runtime/kit"
)

func init() {
	kit.AddTool(catalog, kit.Tool{Name: "name_headers", Description: "A fixture.", Effect: kit.Read}, (*Services).nameHeaders)
}

type headerNames struct {
	Names []string `json:"names"`
}

func (*Services) nameHeaders(ctx context.Context, _ struct{}) (headerNames, error) {
	return headerNames{slices.Sorted(maps.Keys(kit.Header(ctx)))}, nil
}
