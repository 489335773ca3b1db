package kit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/server/internal/runtime/jsonv"
	"example.com/server/internal/runtime/schema"
)

// An Effect says what a tool changes, and so what a retry may do.
type Effect int

const (
	// Read changes nothing.
	Read Effect = iota + 1
	// Idempotent makes a change that is harmless to repeat.
	Idempotent
	// Rerunnable changes only the store and handles, or calls an API that honours [IdempotencyKey].
	// Its function may run several times, but its changes commit with its result, once per key.
	Rerunnable
	// Write does anything else, such as SQL, mail or payments. It runs at most once per key.
	Write
)

// A Tool describes a tool. Name, Description and Effect are required.
type Tool struct {
	Name        string
	Title       string
	Description string
	Effect      Effect
	Scopes      []string // The caller needs all of them.
	Additive    bool     // It only adds, and never changes or deletes: a hint for clients.
	OpenWorld   *bool    // Whether it reaches beyond a closed domain, as a web search does: a hint too.
	// Media is for a tool that returns a struct and calls [Attach]. The struct is then sent as
	// text, since some clients drop all media beside structured content.
	Media bool

	Timeout        time.Duration // The default is 55 seconds.
	RateLimit      int           // Calls per user per minute, in place of MCP_RATE_LIMIT.
	MaxResultChars int           // In place of MCP_MAX_RESULT_CHARS.

	Icons []mcp.Icon
	Meta  mcp.Meta
}

const (
	minKeyLength, maxKeyLength = 8, 255
	// Clients prefix a tool with "mcp__", the server's name and "__", and allow 64 characters.
	nameBudget = 57
)

// AddTool adds a tool whose arguments are the struct In; package schema lists the tags of its
// fields. If Out is a struct, it is the output schema. A string is sent as it is, and all else as JSON.
func AddTool[S, In, Out any](c *Catalog[S], definition Tool, run func(S, context.Context, In) (Out, error)) {
	c.add("tool", definition.Name, func(services S, e *Engine) error {
		t := &tool{Tool: definition, decode: decode[In]}
		t.run = func(ctx context.Context, in any) (any, error) { return run(services, ctx, in.(In)) }
		return e.addTool(t, reflect.TypeFor[In](), reflect.TypeFor[Out]())
	})
}

// A tool is a definition with all that can be worked out before the first request.
type tool struct {
	Tool
	input  *schema.Schema
	output *schema.Schema // Nil unless it returns a struct.
	decode func(*schema.Schema, map[string]any) (any, error)
	run    func(context.Context, any) (any, error)
}

func (t *tool) keyed() bool { return t.Effect == Rerunnable || t.Effect == Write }

func (e *Engine) addTool(t *tool, in, out reflect.Type) (err error) {
	t.Timeout = cmp.Or(t.Timeout, defaultTimeout)
	t.MaxResultChars = cmp.Or(t.MaxResultChars, e.Settings.MaxResultChars)
	listed := &mcp.Tool{
		Name: t.Name, Title: t.Title, Description: t.describe(), Icons: t.Icons, Meta: t.Meta,
		Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint:    t.Effect == Read,
			IdempotentHint:  true, // By nature or by key.
			DestructiveHint: new(t.Effect != Read && !t.Additive),
			OpenWorldHint:   t.OpenWorld,
		},
	}
	switch {
	case t.Effect < Read || t.Effect > Write:
		return errors.New("it needs an Effect. If in doubt, take kit.Write")
	case t.Timeout < 0 || t.RateLimit < 0 || t.MaxResultChars < 0:
		return errors.New("its limits cannot be negative")
	case len(t.Name)+len(e.Name) > nameBudget:
		return fmt.Errorf("clients allow %d characters for its name", nameBudget-len(e.Name))
	case len(listed.Description) >= 2048:
		return errors.New("clients cut a description at 2 KB, with the sentences that are added to it")
	}
	if t.input, err = inputSchema(in); err != nil {
		return err
	}
	if listed.InputSchema, err = t.listedInput(); err != nil {
		return err
	}
	if out.Kind() == reflect.Pointer {
		out = out.Elem()
	}
	if out.Kind() == reflect.Struct {
		if t.output, err = schema.Output(out); err != nil {
			return fmt.Errorf("its output: %w", err)
		} else if t.output.Type != "object" { // Such as time.Time.
			t.output = nil
		} else if t.output.Properties.Get("_notice") != nil {
			return errors.New(`its output "_notice" is the runtime's. Rename it`)
		}
	}
	if t.output != nil && !t.Media {
		if listed.OutputSchema, err = rawJSON(t.output.With("_notice", &schema.Schema{Type: "string"}, false)); err != nil {
			return err
		}
	}
	if err := e.declare(&listing{"tool", t.Name, t.Scopes, t.RateLimit}, t.Name, t.Description); err != nil {
		return err
	}
	e.MCP.AddTool(listed, t.handle)
	return nil
}

func (t *tool) listedInput() (json.RawMessage, error) {
	if !t.keyed() {
		return rawJSON(t.input)
	} else if t.input.Properties.Get("idempotency_key") != nil {
		return nil, errors.New("idempotency_key is added for you. Remove it and use kit.IdempotencyKey")
	}
	return rawJSON(t.input.With("idempotency_key", &schema.Schema{
		Type:        "string",
		Description: "A new random string, such as a UUID, for each operation",
		MinLength:   new(float64(minKeyLength)),
		MaxLength:   new(float64(maxKeyLength)),
	}, true))
}

func rawJSON(v any) (json.RawMessage, error) { return jsonv.Marshal(v) }

var sentenceEnd = regexp.MustCompile(`[.!?。！？]["')]?$`)

func (t *tool) describe() string {
	added := lifetimesOfHandlesFrom(t.Name)
	if t.keyed() {
		added += " Use a new idempotency_key for each operation, and the same one to retry it."
	}
	if added == "" {
		return t.Description
	}
	description := strings.TrimSpace(t.Description)
	if !sentenceEnd.MatchString(description) {
		description += "."
	}
	return description + added
}

// A call is a tool call whose arguments have been read.
type call struct {
	*request
	tool     *tool
	progress *progress
	args     map[string]any // Without the key, after FromText, and with no defaults.
	sentKey  string
	sent     string // The digest of args before FromText, if the tool takes a key.
	input    any
	// invalid is why there is no input. It counts only if the key has no answer yet.
	invalid error
}

func (t *tool) handle(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	r := frameOf(ctx).request
	c := &call{request: r, tool: t, progress: newProgress(ctx, r.peer, req)}
	defer c.progress.close()
	if err := c.readArguments(req.Params.Arguments); err != nil {
		return nil, err
	}

	var a answer
	var err error
	if t.keyed() {
		a, err = c.runOnce(ctx)
	} else {
		a.result, err = execute(ctx, t.Timeout, func(ctx context.Context) (*mcp.CallToolResult, error) {
			return c.runBody(ctx, c.newFrame(""))
		})
	}
	switch {
	case err != nil:
		return nil, r.explain(err) // Masked here, so that middleware sees what the client will.
	case !a.replayOf.IsZero():
		r.outcome = "replayed"
	case a.result.IsError:
		r.outcome = "tool_error"
	}
	return a.forSending(t), nil
}

func (c *call) newFrame(key string) *frame {
	return &frame{request: c.request, key: key, progress: c.progress}
}

// runBody runs the tool's function once, and makes its result as it is stored.
func (c *call) runBody(ctx context.Context, f *frame) (*mcp.CallToolResult, error) {
	returned, err := guarded(withFrame(ctx, f), func(ctx context.Context) (any, error) { return c.tool.run(ctx, c.input) })
	if err != nil {
		return nil, err
	}
	// A function that was told to stop may return half of its work, which must not be kept.
	if c.tool.Effect == Rerunnable && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return c.toResult(returned, f)
}
