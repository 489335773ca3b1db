package kit

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A Prompt describes a prompt. Name and Description are required.
type Prompt struct {
	Name        string
	Title       string
	Description string
	Scopes      []string
	Timeout     time.Duration // The default is 55 seconds.
}

// AddPrompt adds a prompt whose arguments are the struct In. A string is one message from the user.
func AddPrompt[S, In any, Out string | []*mcp.PromptMessage](c *Catalog[S], def Prompt, render func(S, context.Context, In) (Out, error)) {
	c.add("prompt", def.Name, func(services S, e *Engine) error {
		input, err := inputSchema(reflect.TypeFor[In]())
		if err != nil {
			return err
		}
		listed := &mcp.Prompt{Name: def.Name, Title: def.Title, Description: def.Description}
		for _, p := range input.Properties {
			listed.Arguments = append(listed.Arguments,
				&mcp.PromptArgument{Name: p.Name, Description: p.Description, Required: slices.Contains(input.Required, p.Name)})
		}
		e.MCP.AddPrompt(listed, func(ctx context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			r := frameOf(ctx).request
			in, err := decodeText[In](r, input, req.Params.Arguments)
			if err != nil {
				return nil, err
			}
			out, err := execute(ctx, cmp.Or(def.Timeout, defaultTimeout), func(ctx context.Context) (Out, error) {
				return render(services, ctx, in)
			})
			if err != nil {
				return nil, r.explain(err)
			}
			return promptResult(out, e.Settings.MaxResultChars)
		})
		return e.declare(&listing{kind: "prompt", name: def.Name, scopes: def.Scopes}, def.Name, def.Description)
	})
}

func promptResult(out any, maxChars int) (*mcp.GetPromptResult, error) {
	messages, _ := out.([]*mcp.PromptMessage)
	if text, ok := out.(string); ok {
		messages = []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: text}}}
	}
	result := new(mcp.GetPromptResult)
	var content []mcp.Content
	for _, message := range messages {
		block := safeBlock(message.Content)
		content = append(content, block)
		result.Messages = append(result.Messages, &mcp.PromptMessage{Role: message.Role, Content: block})
	}
	return result, checkSize(content, maxChars)
}
