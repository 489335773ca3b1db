package schema

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/server/internal/runtime/jsonv"
)

// placeholders are arguments that clients add by themselves: Cursor the first, Gemini CLI the second.
var placeholders = []string{"random_string", "wait_for_previous"}

// A SentError says why arguments cannot be understood at all. It is for the client to read.
type SentError string

func (e SentError) Error() string { return string(e) }

// FromText converts args in place. Some clients send every argument as text, so where the schema
// allows no string, text that is the JSON of any other value becomes that value.
func (s *Schema) FromText(args map[string]any, budget *jsonv.Budget) error {
	_, err := s.convert(args, nil, budget)
	return err
}

func (s *Schema) convert(value any, path []string, budget *jsonv.Budget) (_ any, err error) {
	switch v := value.(type) {
	case json.Number:
		if mayBeRounded(v) {
			return nil, SentError(strings.Join(path, ".") +
				" is a number beyond 2^53, which JSON does not carry exactly. Send it as a string. Nothing was done.")
		}
	case string:
		if !s.allowsText() {
			return s.convertText(v, path, budget)
		}
	case []any:
		items := s.branch("array").Items
		for i := range v {
			if v[i], err = items.convert(v[i], append(path, strconv.Itoa(i)), budget); err != nil {
				return nil, err
			}
		}
	case map[string]any:
		object := s.branch("object")
		for key := range v {
			if key == "__proto__" { // Replicas in JavaScript cannot hold this key.
				return nil, SentError(`"__proto__" cannot be a key in the arguments. Nothing was done.`)
			}
			member := cmp.Or(object.Properties.Get(key), object.Values)
			if v[key], err = member.convert(v[key], append(path, key), budget); err != nil {
				return nil, err
			}
		}
	}
	return value, nil
}

func (s *Schema) convertText(text string, path []string, budget *jsonv.Budget) (any, error) {
	parsed, err := budget.Parse(text, len(path))
	if errors.Is(err, jsonv.ErrSyntax) {
		return text, nil
	} else if err != nil {
		return nil, err
	}
	switch v := parsed.(type) {
	case string:
		return text, nil
	case json.Number:
		if f, _ := v.Float64(); mayBeRounded(v) && (math.Abs(f) >= 1e21 || strconv.FormatFloat(f, 'f', 0, 64) != string(v)) {
			return text, nil
		}
		return v, nil
	}
	return s.convert(parsed, path, budget)
}

// mayBeRounded reports whether a double might stand for another id than the one that was sent.
// A measurement such as 6.022e23 is exact enough.
func mayBeRounded(n json.Number) bool {
	f, err := n.Float64()
	if size := math.Abs(f); size < 1<<53 {
		return false
	} else if size < 1e21 || err != nil || jsonv.IsWhole(n) {
		return true
	}
	short, _ := strconv.ParseFloat(strconv.FormatFloat(f, 'e', 14, 64), 64)
	return short != f
}

func (s *Schema) allowsText() bool {
	if s != nil && s.AnyOf != nil {
		return slices.ContainsFunc(s.AnyOf, (*Schema).allowsText)
	}
	return s == nil || s.Type == "" || s.Type == "string"
}

func (s *Schema) allowsNull() bool {
	return s.Type == "null" || slices.ContainsFunc(s.AnyOf, (*Schema).allowsNull)
}

// branch returns the one branch of s that has this type, or a schema that says nothing.
func (s *Schema) branch(kind string) *Schema {
	if s != nil && s.Type == kind {
		return s
	}
	if s != nil {
		fitting := slices.DeleteFunc(slices.Clone(s.AnyOf), func(b *Schema) bool { return b.Type != kind })
		if len(fitting) == 1 {
			return fitting[0]
		}
	}
	return &Schema{}
}

// Meant returns args without what counts as absent: placeholders, and nulls where none is listed.
func (s *Schema) Meant(args map[string]any) map[string]any {
	meant := maps.Clone(args)
	maps.DeleteFunc(meant, func(name string, value any) bool {
		if property := s.Properties.Get(name); property != nil {
			return value == nil && !property.allowsNull()
		}
		return slices.Contains(placeholders, name)
	})
	return meant
}
