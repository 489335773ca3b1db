package kit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/yosida95/uritemplate/v3"

	"example.com/server/internal/runtime/schema"
)

// A Resource describes a resource or, if its URI has variables, a template of them. Name,
// Description and URI are required.
type Resource struct {
	Name        string
	Title       string
	Description string
	URI         string // Such as notes://recent or notes://items/{id}.
	MIMEType    string
	Scopes      []string
	Timeout     time.Duration // The default is 55 seconds.
	MaxChars    int           // In place of MCP_MAX_RESOURCE_CHARS.
}

type resourceTemplate struct {
	*uritemplate.Template
	*listing
}

// AddResource adds a resource. The struct In has a field for each variable of its URI. Out is sent
// as text if it is a string, as a blob if it is a []byte, and otherwise as JSON.
func AddResource[S, In, Out any](c *Catalog[S], def Resource, read func(S, context.Context, In) (Out, error)) {
	c.add("resource", def.Name, func(services S, e *Engine) error {
		input, err := inputSchema(reflect.TypeFor[In]())
		if err != nil {
			return err
		}
		template, err := e.declareResource(def, input)
		if err != nil {
			return err
		}
		handler := func(ctx context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			r := frameOf(ctx).request
			variables := map[string]string{}
			for name, value := range template.Match(req.Params.URI) {
				variables[name] = strings.Join(value.V, ",")
			}
			in, err := decodeText[In](r, input, variables)
			if err != nil {
				return nil, err
			}
			out, err := execute(ctx, cmp.Or(def.Timeout, defaultTimeout), func(ctx context.Context) (Out, error) {
				return read(services, ctx, in)
			})
			if errors.Is(err, ErrNotFound) {
				return nil, mcp.ResourceNotFoundError(req.Params.URI)
			} else if err != nil {
				return nil, r.explain(err)
			}
			return resourceResult(out, cmp.Or(def.MaxChars, e.Settings.MaxResourceChars))
		}
		if len(template.Varnames()) == 0 {
			e.MCP.AddResource(&mcp.Resource{URI: def.URI, Name: def.Name, Title: def.Title, Description: def.Description, MIMEType: def.MIMEType}, handler)
		} else {
			e.MCP.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: def.URI, Name: def.Name, Title: def.Title, Description: def.Description, MIMEType: def.MIMEType}, handler)
		}
		return nil
	})
}

func (e *Engine) declareResource(def Resource, input *schema.Schema) (*uritemplate.Template, error) {
	template, err := uritemplate.New(def.URI)
	if err != nil {
		return nil, fmt.Errorf("its URI: %w", err)
	}
	for _, name := range template.Varnames() {
		if input.Properties.Get(name) == nil {
			return nil, fmt.Errorf("its input has no field for {%s}", name)
		}
	}
	l := &listing{kind: "resource", name: def.Name, scopes: def.Scopes}
	if len(template.Varnames()) > 0 {
		// In the order in which the SDK tries them, so that the scopes are those of the one that is read.
		e.templates = append(e.templates, resourceTemplate{template, l})
		slices.SortFunc(e.templates, func(a, b resourceTemplate) int { return strings.Compare(a.Raw(), b.Raw()) })
	} else if uri, err := url.Parse(def.URI); err != nil || uri.Scheme == "" {
		return nil, errors.New("its URI must be like notes://recent")
	}
	return template, e.declare(l, def.URI, def.Description)
}

func (e *Engine) resourceAt(uri string) *listing {
	if l := e.listingOf("resource", uri); l != nil && !strings.Contains(uri, "{") {
		return l
	}
	for _, t := range e.templates {
		if t.Regexp().MatchString(uri) {
			return t.listing
		}
	}
	return nil
}

func resourceResult(out any, maxChars int) (*mcp.ReadResourceResult, error) {
	contents := new(mcp.ResourceContents)
	switch out := out.(type) {
	case string:
		contents.Text = out
	case []byte:
		contents.Blob = out
	default:
		text, err := encode(out)
		if err != nil {
			return nil, err
		}
		contents.Text = string(text)
	}
	if err := checkSize([]mcp.Content{&mcp.EmbeddedResource{Resource: contents}}, maxChars); err != nil {
		return nil, err
	}
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{contents}}, nil
}
