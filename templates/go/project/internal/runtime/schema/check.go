package schema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"example.com/server/internal/runtime/jsonv"
)

// maxHints bounds the work of suggesting names for undeclared keys.
const maxHints = 10

// An Issue is one way in which a value breaks its schema.
type Issue struct {
	Path       []string
	Message    string
	Undeclared bool // Path leads to a key that its object does not declare.
}

// Check returns a copy of value with its defaults, and without the nulls that stand for optional
// properties, or else what is wrong with it.
func (s *Schema) Check(value any) (any, []Issue) {
	var c checker
	value = c.check(s, value, nil)
	return value, c.issues
}

type checker struct{ issues []Issue }

func (c *checker) fail(path []string, format string, args ...any) {
	c.issues = append(c.issues, Issue{Path: slices.Clone(path), Message: fmt.Sprintf(format, args...)})
}

func typeOf(value any) string {
	switch v := value.(type) {
	case bool:
		return "boolean"
	case string:
		return "string"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	case json.Number:
		if f, _ := v.Float64(); f == math.Trunc(f) {
			return "integer"
		}
		return "number"
	}
	return "null"
}

func (c *checker) check(s *Schema, value any, path []string) any {
	if s.AnyOf != nil { // Only a pointer has branches: its value, and null.
		if value == nil {
			return nil
		}
		s = s.AnyOf[0]
	}
	if s.Type == "" {
		return value
	}
	if got := typeOf(value); got != s.Type && (got != "integer" || s.Type != "number") {
		c.fail(path, "expected %s, received %s", s.Type, got)
		return nil
	}
	isValue := func(option any) bool { return string(jsonv.Canonical(option)) == string(jsonv.Canonical(value)) }
	if s.Enum != nil && !slices.ContainsFunc(s.Enum, isValue) {
		c.fail(path, "expected one of %s", jsonv.Canonical(s.Enum))
	}

	switch v := value.(type) {
	case json.Number:
		f, _ := v.Float64()
		c.checkBounds(s, f, "", path)
	case string:
		c.checkBounds(s, float64(utf8.RuneCountInString(v)), " characters", path)
		if s.Pattern != nil && !s.Pattern.MatchString(v) {
			c.fail(path, "must match %s", s.Pattern)
		}
		if s.Format == "date-time" && new(time.Time).UnmarshalText([]byte(v)) != nil {
			c.fail(path, "expected a date and time, such as 2026-01-02T15:04:05Z")
		}
	case []any:
		c.checkBounds(s, float64(len(v)), " items", path)
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = c.check(s.Items, item, append(path, strconv.Itoa(i)))
		}
		return items
	case map[string]any:
		return c.checkObject(s, v, path)
	}
	return value
}

func (c *checker) checkBounds(s *Schema, n float64, unit string, path []string) {
	if low, high := s.bounds(); *low != nil && n < **low {
		c.fail(path, "expected at least %s%s", strconv.FormatFloat(**low, 'f', -1, 64), unit)
	} else if *high != nil && n > **high {
		c.fail(path, "expected at most %s%s", strconv.FormatFloat(**high, 'f', -1, 64), unit)
	}
}

func (c *checker) checkObject(s *Schema, object map[string]any, path []string) map[string]any {
	checked := make(map[string]any, len(object))
	declared := 0
	for _, p := range s.Properties {
		value, given := object[p.Name]
		if given {
			declared++
		}
		switch {
		case value != nil, given && p.Type == "":
			checked[p.Name] = c.check(p.Schema, value, append(path, p.Name))
		case p.Default != nil:
			checked[p.Name] = p.Default
		case slices.Contains(s.Required, p.Name):
			c.fail(append(path, p.Name), "is required")
		}
	}
	if declared == len(object) {
		return checked
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if s.Values != nil {
			checked[key] = c.check(s.Values, object[key], append(path, key))
		} else if s.Properties.Get(key) == nil {
			issue := Issue{Path: append(slices.Clone(path), key), Undeclared: true}
			if len(c.issues) < maxHints {
				issue.Message = s.undeclared(fmt.Sprintf("%.64s", key))
			}
			c.issues = append(c.issues, issue)
		}
	}
	return checked
}

func (s *Schema) undeclared(key string) string {
	if len(s.Properties) == 0 {
		return fmt.Sprintf("%q is not a declared argument. There are none here.", key)
	}
	nearest := slices.MinFunc(s.Properties, func(a, b Property) int {
		return cmp.Compare(distance(key, a.Name), distance(key, b.Name))
	})
	return fmt.Sprintf("%q is not a declared argument. The nearest is %q.", key, nearest.Name)
}

// distance is the share of letters that must be changed, added or dropped to turn a into b.
func distance(a, b string) float64 {
	a, b = strings.ToLower(a), strings.ToLower(b)
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j+1]+1, row[j]+1)
		}
	}
	return float64(row[len(b)]) / float64(max(len(a), len(b), 1))
}

// FillEmpty replaces, in place, each null that encoding/json wrote for a nil slice or map with an
// empty one. It reports whether there was any.
func (s *Schema) FillEmpty(value any) (filled any, changed bool) {
	if s != nil && s.AnyOf != nil && value != nil {
		s = s.AnyOf[0]
	}
	if s == nil || s.Type == "" {
		return value, false
	}
	var below bool
	switch v := value.(type) {
	case nil:
		return map[string]any{"array": []any{}, "object": map[string]any{}, "string": ""}[s.Type], true
	case []any:
		for i := range v {
			v[i], below = s.Items.FillEmpty(v[i])
			changed = changed || below
		}
	case map[string]any:
		for key := range v {
			v[key], below = cmp.Or(s.Properties.Get(key), s.Values).FillEmpty(v[key])
			changed = changed || below
		}
	}
	return value, changed
}
