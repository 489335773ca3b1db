// Package kit is what tools are written with, and the engine that keeps their guarantees.
//
// Add tools, resources and prompts to a [Catalog]. Inside one, the context gives the caller
// ([User]) and the caller's own records ([Get], [Set], [Update], [List], [Handle]).
package kit

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A Catalog collects tools, resources and prompts. They are methods of S, which holds whatever
// they depend on. The zero value is an empty catalog.
type Catalog[S any] struct {
	items []func(S, *Engine) error
}

// Bind returns the catalog's items as methods of services, for a [Server].
func (c *Catalog[S]) Bind(services S) []Item {
	items := make([]Item, len(c.items))
	for i, add := range c.items {
		items[i] = Item{func(e *Engine) error { return add(services, e) }}
	}
	return items
}

// An Item is a tool, a resource, a prompt or a completion that is ready to be served.
type Item struct{ add func(*Engine) error }

// A Server is all that an author contributes. Every field is optional.
type Server struct {
	Title        string
	Version      string
	Instructions string // Tells the model how the tools fit together.
	Items        []Item

	// Middleware wraps every request that has passed auth, scopes and rate limits, the first one
	// outermost. Its context works as a tool's does, and an error from [Errorf] reaches the client.
	// A tool that fails usually comes back as an error with a nil result, so check the error first.
	Middleware []mcp.Middleware
	// Routes adds HTTP routes beside /mcp. They get the Host and Origin checks, but no auth.
	// A route has no caller, so [User], [Get] and the like panic there. [Log] works.
	Routes func(*http.ServeMux)
	// Ready is asked by /readyz, beside the store.
	Ready func(context.Context) error
	// Close is called once the last call has ended.
	Close func() error
}

// A listing is what admission needs to know of a tool, a resource or a prompt.
type listing struct {
	kind, name string
	scopes     []string
	rateLimit  int
}

const defaultTimeout = 55 * time.Second

var validName = regexp.MustCompile(`^[\w-]{1,64}$`)

// declare checks what all items have, and lists one under the key that requests name it by.
func (e *Engine) declare(l *listing, key, description string) error {
	switch {
	case !validName.MatchString(l.name):
		return errors.New(`its name must be 1 to 64 letters, digits, "_" or "-"`)
	case description == "":
		return errors.New("it needs a description")
	case e.listings[l.kind+" "+key] != nil:
		return fmt.Errorf("%q is defined twice", key)
	}
	e.listings[l.kind+" "+key] = l
	return nil
}

// add appends an item whose errors, which stop start-up, say which one it is.
func (c *Catalog[S]) add(kind, name string, add func(S, *Engine) error) {
	c.items = append(c.items, func(services S, e *Engine) error {
		if err := add(services, e); err != nil {
			return fmt.Errorf("%s %q: %w", kind, name, err)
		}
		return nil
	})
}
