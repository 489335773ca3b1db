package kit

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"example.com/server/internal/runtime/jsonv"
	"example.com/server/internal/runtime/schema"
)

const maxIssues = 10

var likeKey = regexp.MustCompile(`(?i)^_?(idem|key$)`)

func inputSchema(t reflect.Type) (*schema.Schema, error) {
	s, err := schema.Input(t)
	if err != nil {
		return nil, fmt.Errorf("its input: %w", err)
	} else if t.Kind() != reflect.Struct || s.Type != "object" {
		return nil, fmt.Errorf("its input must be a plain struct, not %s", t)
	}
	for _, p := range s.Properties {
		if !validName.MatchString(p.Name) {
			return nil, fmt.Errorf(`argument %q must be 1 to 64 letters, digits, "_" or "-"`, p.Name)
		}
	}
	return s, nil
}

func (c *call) readArguments(sent json.RawMessage) error {
	budget := &jsonv.Budget{Max: c.Settings.MaxElements}
	c.args = map[string]any{}
	if len(sent) > 0 && string(sent) != "null" {
		parsed, err := budget.Parse(string(sent), 0)
		if err != nil {
			return refusef("invalid", "%s", err)
		}
		if c.args, _ = parsed.(map[string]any); c.args == nil {
			return refusef("invalid", "The arguments must be an object.")
		}
	}
	if c.tool.keyed() {
		c.sentKey, _ = c.args["idempotency_key"].(string)
		delete(c.args, "idempotency_key")
		c.sent = jsonv.Digest(c.args)
	}
	if err := c.tool.input.FromText(c.args, budget); err != nil {
		return refusef("invalid", "%s", err)
	}
	if c.input, c.invalid = c.tool.decode(c.tool.input, c.args); !c.tool.keyed() {
		return c.invalid
	}
	if n := jsonv.Len(c.sentKey); n >= minKeyLength && n <= maxKeyLength {
		return nil
	}
	// The key is no part of the author's struct, so the issue would name some other argument as the nearest.
	wrong, _ := c.invalid.(invalidArguments)
	for _, issue := range wrong.issues {
		if issue.Undeclared && len(issue.Path) == 1 && likeKey.MatchString(issue.Path[0]) {
			return refusef("invalid", `%.64q is not a declared argument. Send the same value as "idempotency_key".`, issue.Path[0])
		}
	}
	refused := refusef("invalid", "idempotency_key must be a string of %d to %d characters, such as a UUID.", minKeyLength, maxKeyLength)
	if c.invalid != nil { // So that the model can correct all its mistakes in one go.
		refused.message += " " + c.invalid.Error()
	}
	return refused
}

// invalidArguments is a refusal that keeps its reasons.
type invalidArguments struct {
	*refusal
	issues []schema.Issue
}

func (e invalidArguments) Unwrap() error { return e.refusal }

func invalid(issues ...schema.Issue) error {
	return invalidArguments{refusef("invalid", "Correct these arguments and call again:%s", listIssues(issues)), issues}
}

func listIssues(issues []schema.Issue) string {
	var list strings.Builder
	for _, issue := range issues[:min(len(issues), maxIssues)] {
		path := issue.Path
		if issue.Undeclared { // Its message has the key.
			path = path[:len(path)-1]
		}
		if len(path) == 0 {
			path = []string{"arguments"}
		}
		fmt.Fprintf(&list, "\n- %.200s: %s", strings.Join(path, "."), issue.Message)
	}
	if len(issues) > maxIssues {
		fmt.Fprintf(&list, "\n- and %d more", len(issues)-maxIssues)
	}
	return list.String()
}

// decode returns the In that args stand for.
func decode[In any](s *schema.Schema, args map[string]any) (any, error) {
	checked, issues := s.Check(s.Meant(args))
	if issues != nil {
		return nil, invalid(issues...)
	}
	var in In
	err := json.Unmarshal(jsonv.Encode(checked), &in)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, invalid(schema.Issue{Path: []string{wrong.Field}, Message: fmt.Sprintf("%s does not fit in %s", wrong.Value, wrong.Type.Kind())})
	} else if err != nil { // From a field's own UnmarshalText, or from base64.
		return nil, invalid(schema.Issue{Message: err.Error()})
	}
	return in, nil
}

// decodeText is decode for the arguments of a prompt and the variables of a URI, which are all text.
func decodeText[In any](r *request, s *schema.Schema, texts map[string]string) (In, error) {
	var none In
	args := map[string]any{}
	for name, text := range texts {
		if text != "" { // Clients send an empty field of a form as "" or null.
			args[name] = text
		}
	}
	if err := s.FromText(args, &jsonv.Budget{Max: r.Settings.MaxElements}); err != nil {
		return none, refusef("invalid", "%s", err)
	}
	in, err := decode[In](s, args)
	if err != nil {
		return none, err
	}
	return in.(In), nil
}
