package kit

import (
	"context"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const maxCompletions = 100

type completionKey struct{ kind, item, argument string }

type completer func(ctx context.Context, typed string) ([]string, error)

// AddCompletion suggests values for an argument of a prompt, or for a variable of a resource. item
// is the prompt's name or the resource's URI.
func AddCompletion[S any](c *Catalog[S], item, argument string, suggest func(s S, ctx context.Context, typed string) ([]string, error)) {
	key := completionKey{"prompt", item, argument}
	if strings.Contains(item, ":") {
		key.kind = "resource"
	}
	c.add("completion", item, func(services S, e *Engine) error {
		e.completions[key] = func(ctx context.Context, typed string) ([]string, error) { return suggest(services, ctx, typed) }
		return nil
	})
}

func keyOfCompletion(params *mcp.CompleteParams) completionKey {
	switch {
	case params == nil || params.Ref == nil:
		return completionKey{}
	case params.Ref.Type == "ref/prompt":
		return completionKey{"prompt", params.Ref.Name, params.Argument.Name}
	}
	return completionKey{"resource", params.Ref.URI, params.Argument.Name}
}

func (e *Engine) complete(ctx context.Context, req *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
	key := keyOfCompletion(req.Params)
	if e.listingOf(key.kind, key.item) == nil {
		return nil, refusef("invalid", "There is no such prompt or resource.")
	}
	result := &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: []string{}}}
	suggest := e.completions[key]
	if suggest == nil {
		return result, nil
	}
	values, err := execute(ctx, defaultTimeout, func(ctx context.Context) ([]string, error) {
		return suggest(ctx, req.Params.Argument.Value)
	})
	if err != nil {
		return nil, frameOf(ctx).explain(err)
	}
	result.Completion.Values = append(result.Completion.Values, values[:min(len(values), maxCompletions)]...)
	result.Completion.HasMore = len(values) > maxCompletions
	return result, nil
}
