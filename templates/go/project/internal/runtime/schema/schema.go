// Package schema derives JSON Schemas from Go types, in the subset that every MCP client takes,
// and checks values against them.
//
// A field is required unless it is a pointer, has a default, or is tagged omitempty or omitzero.
// These struct tags say more:
//
//	jsonschema:"Orders per page"  the description
//	min:"1" max:"100"             a number's range, or the length of a string or a slice
//	enum:"open,closed"            the allowed values, or a JSON array of them
//	default:"20"                  filled in when the argument is left out
//	pattern:"^[a-z]+$"            a regular expression that a string must match
//
// On a slice, enum and pattern apply to its items.
package schema

import (
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/server/internal/runtime/jsonv"
)

// A Schema describes a JSON value. Without a Type or AnyOf, it allows any.
type Schema struct {
	Type        string         `json:"type,omitempty"`
	Description string         `json:"description,omitempty"`
	AnyOf       []*Schema      `json:"anyOf,omitempty"`
	Enum        []any          `json:"enum,omitempty"`
	Default     any            `json:"default,omitempty"`
	Format      string         `json:"format,omitempty"`
	Pattern     *regexp.Regexp `json:"pattern,omitempty"`
	Minimum     *float64       `json:"minimum,omitempty"`
	Maximum     *float64       `json:"maximum,omitempty"`
	MinLength   *float64       `json:"minLength,omitempty"`
	MaxLength   *float64       `json:"maxLength,omitempty"`
	MinItems    *float64       `json:"minItems,omitempty"`
	MaxItems    *float64       `json:"maxItems,omitempty"`
	Items       *Schema        `json:"items,omitempty"`
	Properties  Properties     `json:"properties,omitzero"`
	Required    []string       `json:"required,omitempty"`
	// Values describes the values of a map. An object without it refuses undeclared keys.
	Values *Schema `json:"additionalProperties,omitempty"`
}

// A Property is one member of an object.
type Property struct {
	Name string
	*Schema
}

// Properties keep the order of a struct's fields.
type Properties []Property

// Get returns the schema of the named property, or nil.
func (ps Properties) Get(name string) *Schema {
	if i := slices.IndexFunc(ps, func(p Property) bool { return p.Name == name }); i >= 0 {
		return ps[i].Schema
	}
	return nil
}

// MarshalJSON writes the properties as an object.
func (ps Properties) MarshalJSON() ([]byte, error) {
	members := make([]string, len(ps))
	for i, p := range ps {
		text, err := jsonv.Marshal(p.Schema)
		if err != nil {
			return nil, err
		}
		members[i] = fmt.Sprintf("%s:%s", jsonv.Canonical(p.Name), text)
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// With returns a copy of an object's schema that has one more property.
func (s Schema) With(name string, property *Schema, required bool) *Schema {
	s.Properties = append(slices.Clip(s.Properties), Property{name, property})
	if required {
		s.Required = append(slices.Clip(s.Required), name)
	}
	return &s
}

// Input describes what may be decoded into t.
func Input(t reflect.Type) (*Schema, error) { return inference{}.of(t) }

// Output describes what t is encoded as.
func Output(t reflect.Type) (*Schema, error) { return inference{output: true}.of(t) }

type inference struct {
	output bool
	within []reflect.Type
}

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

func (in inference) of(t reflect.Type) (*Schema, error) {
	if slices.Contains(in.within, t) {
		return nil, fmt.Errorf("%s contains itself, which some clients refuse: use any or json.RawMessage there", t)
	}
	in.within = append(slices.Clip(in.within), t)

	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return &Schema{Type: "string", Format: "date-time"}, nil
	case t == reflect.TypeFor[json.Number](), kind == reflect.Float32, kind == reflect.Float64:
		return &Schema{Type: "number"}, nil
	case kind == reflect.Interface, implements[json.Marshaler](t), implements[json.Unmarshaler](t):
		return &Schema{}, nil
	case kind == reflect.String, implements[encoding.TextMarshaler](t), implements[encoding.TextUnmarshaler](t):
		return &Schema{Type: "string"}, nil
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return &Schema{Type: "string", Description: "Base64"}, nil
	case kind == reflect.Bool:
		return &Schema{Type: "boolean"}, nil
	case kind >= reflect.Int && kind <= reflect.Int64:
		return &Schema{Type: "integer"}, nil
	case kind >= reflect.Uint && kind <= reflect.Uint64:
		return &Schema{Type: "integer", Minimum: new(0.0)}, nil
	case kind == reflect.Pointer:
		s, err := in.of(t.Elem())
		return orNull(s), err
	case kind == reflect.Slice:
		items, err := in.of(t.Elem())
		return &Schema{Type: "array", Items: items}, err
	case kind == reflect.Array:
		items, err := in.of(t.Elem())
		length := float64(t.Len())
		return &Schema{Type: "array", Items: items, MinItems: &length, MaxItems: &length}, err
	case kind == reflect.Map:
		values, err := in.of(t.Elem())
		return &Schema{Type: "object", Values: values}, err
	case kind == reflect.Struct:
		s := &Schema{Type: "object", Properties: Properties{}}
		return s, in.addFields(s, t)
	}
	return nil, fmt.Errorf("JSON cannot hold a %s", t)
}

func orNull(s *Schema) *Schema {
	if s == nil || s.Type == "" {
		return s
	}
	return &Schema{AnyOf: []*Schema{s, {Type: "null"}}}
}

func (in inference) addFields(s *Schema, t reflect.Type) error {
	for field := range t.Fields() {
		if err := in.addField(s, field); err != nil {
			return fmt.Errorf("field %s: %w", field.Name, err)
		}
	}
	return nil
}

func (in inference) addField(s *Schema, field reflect.StructField) error {
	name, rest, _ := strings.Cut(field.Tag.Get("json"), ",")
	options := strings.Split(rest, ",")
	t := field.Type
	isPointer := t.Kind() == reflect.Pointer
	if isPointer {
		t = t.Elem()
	}
	switch embedded := field.Anonymous && t.Kind() == reflect.Struct; {
	case field.Tag.Get("json") == "-", !field.IsExported() && !embedded:
		return nil
	case embedded && name == "" && isPointer:
		return errors.New("embed the struct itself, not a pointer to it")
	case embedded && name == "":
		return in.addFields(s, t)
	}
	if name = cmp.Or(name, field.Name); s.Properties.Get(name) != nil {
		return fmt.Errorf("another field is called %q too", name)
	}

	property, err := in.of(t)
	if err != nil {
		return err
	}
	if slices.Contains(options, "string") && slices.Contains([]string{"integer", "number", "boolean"}, property.Type) {
		property = &Schema{Type: "string"}
	}
	if err := property.applyTags(field.Tag); err != nil {
		return err
	}
	optional := slices.Contains(options, "omitempty") || slices.Contains(options, "omitzero")
	if !in.output {
		optional = optional || isPointer || property.Default != nil
	} else if isPointer && !optional {
		property = orNull(property)
	}
	*s = *s.With(name, property, !optional)
	return nil
}

func (s *Schema) applyTags(tag reflect.StructTag) (err error) {
	s.Description = cmp.Or(tag.Get("jsonschema"), s.Description)
	low, high := s.bounds()
	for name, bound := range map[string]**float64{"min": low, "max": high} {
		if text, ok := tag.Lookup(name); ok {
			n, err := strconv.ParseFloat(text, 64)
			if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
				return fmt.Errorf("%s:%q is not a number", name, text)
			}
			*bound = &n
		}
	}

	item := s
	for item.Items != nil {
		item = item.Items
	}
	if pattern, ok := tag.Lookup("pattern"); ok {
		if item.Pattern, err = regexp.Compile(pattern); err != nil {
			return err
		}
	}
	if text, ok := tag.Lookup("enum"); ok {
		parsed, _ := jsonv.Parse(text)
		if item.Enum, _ = parsed.([]any); len(item.Enum) == 0 {
			for option := range strings.SplitSeq(text, ",") {
				item.Enum = append(item.Enum, item.literal(strings.TrimSpace(option)))
			}
		}
	}
	if text, ok := tag.Lookup("default"); ok {
		s.Default = s.literal(text)
		if _, issues := s.Check(s.Default); issues != nil {
			return fmt.Errorf("default:%q: %s", text, issues[0].Message)
		}
	}
	return nil
}

// bounds returns the keywords that min and max stand for in a schema of this type.
func (s *Schema) bounds() (low, high **float64) {
	switch s.Type {
	case "string":
		return &s.MinLength, &s.MaxLength
	case "array":
		return &s.MinItems, &s.MaxItems
	}
	return &s.Minimum, &s.Maximum
}

func (s *Schema) literal(text string) any {
	if value, err := jsonv.Parse(text); err == nil && s.Type != "string" {
		return value
	}
	return text
}
