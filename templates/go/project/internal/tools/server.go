// Package tools holds this server's tools, resources and prompts, one to a file.
package tools

import (
	"context"

	"example.com/server/internal/runtime/kit"
)

// Config holds your own settings, from the environment and .env. For example:
//
//	BillingURL string `env:"BILLING_URL,required"`
//	PageSize   int    `env:"PAGE_SIZE" envDefault:"20"`
type Config struct{}

// Defaults are for the runtime's settings, such as MCP_RATE_LIMIT. The environment and .env win.
var Defaults = map[string]string{}

// Services holds what the tools depend on, such as database and API clients. Each tool is a method of it.
type Services struct{}

// catalog is where each file's init function adds its tool.
var catalog = new(kit.Catalog[*Services])

// New builds the services, once, when the server starts.
func New(ctx context.Context, config Config) (kit.Server, error) {
	services := &Services{}
	return services.server(), nil
}

// server describes the server. Instructions, middleware and HTTP routes go here too.
func (s *Services) server() kit.Server {
	return kit.Server{
		Version: "0.1.0",
		Items:   catalog.Bind(s),
	}
}
