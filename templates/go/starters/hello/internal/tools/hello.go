package tools

import (
	"context"

	"example.com/server/internal/runtime/kit"
)

func init() {
	kit.AddTool(catalog, kit.Tool{
		Name:        "hello",
		Description: "Greet someone by name.",
		Effect:      kit.Read,
	}, (*Services).hello)
}

type helloInput struct {
	Name string `json:"name" jsonschema:"Who to greet" min:"1" max:"100" default:"world"`
}

type helloOutput struct {
	Greeting string `json:"greeting"`
}

func (s *Services) hello(ctx context.Context, in helloInput) (helloOutput, error) {
	return helloOutput{Greeting: "Hello, " + in.Name + "!"}, nil
}
