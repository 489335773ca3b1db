// Package jsonv reads and writes JSON the way the store format defines it, so that replicas in
// other languages compute the same digests. encoding/json differs in key order, escapes and
// lone surrogates.
//
// A value is nil, a bool, a json.Number, a string, an []any or a map[string]any.
package jsonv

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// MaxDepth is how deeply a request may be nested.
const MaxDepth = 64

// ErrSyntax means that the text is not JSON. Any other error names a limit, for the client to read.
var ErrSyntax = errors.New("not valid JSON")

// A LimitError says which limit a request breaks.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// A Budget is how many array items and object keys one request may hold. The zero value has no limit.
type Budget struct {
	Max int
	// Skip names keys whose values are checked and counted, but not worth building.
	Skip []string
	used int
}

// Parse reads trusted text, without the limits of a request.
func Parse(text string) (any, error) { return new(Budget).Parse(text, 0) }

// Parse reads text that stands depth levels down in a request, and charges its elements to b.
func (b *Budget) Parse(text string, depth int) (any, error) {
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	p := parser{rest: text, budget: b}
	value, err := p.value(depth + 1)
	if p.skipSpace(); err == nil && p.rest != "" {
		return nil, ErrSyntax
	}
	return value, err
}

type parser struct {
	rest     string
	budget   *Budget
	skipping bool
}

func (p *parser) skipSpace() {
	for p.rest != "" && p.rest[0] <= ' ' && strings.IndexByte(" \t\r\n", p.rest[0]) >= 0 {
		p.rest = p.rest[1:]
	}
}

func (p *parser) take(token string) (ok bool) {
	p.skipSpace()
	p.rest, ok = strings.CutPrefix(p.rest, token)
	return ok
}

func (p *parser) value(depth int) (any, error) {
	switch {
	case p.take(`"`):
		text, err := p.string()
		if p.skipping {
			return nil, err
		}
		return text, err
	case p.take("{"):
		return p.object(depth)
	case p.take("["):
		array := []any{}
		err := p.elements("]", depth, func() error {
			item, err := p.value(depth + 1)
			array = append(array, item)
			return err
		})
		return array, err
	case p.take("true"):
		return true, nil
	case p.take("false"):
		return false, nil
	case p.take("null"):
		return nil, nil
	}
	rest := strings.TrimLeft(p.rest, "0123456789+-.eE")
	literal := p.rest[:len(p.rest)-len(rest)]
	if p.rest = rest; !json.Valid([]byte(literal)) {
		return nil, ErrSyntax
	}
	return json.Number(literal), nil
}

func (p *parser) object(depth int) (object map[string]any, err error) {
	skipped := p.skipping
	if !skipped {
		object = map[string]any{}
	}
	return object, p.elements("}", depth, func() error {
		if !p.take(`"`) {
			return ErrSyntax
		}
		key, err := p.string()
		if err != nil || !p.take(":") {
			return ErrSyntax
		}
		p.skipping = skipped || slices.Contains(p.budget.Skip, key)
		value, err := p.value(depth + 1)
		if !p.skipping {
			object[key] = value
		}
		p.skipping = skipped
		return err
	})
}

func (p *parser) elements(end string, depth int, element func() error) error {
	b := p.budget
	if b.Max > 0 && depth > MaxDepth {
		return LimitError(fmt.Sprintf("The request is nested more than %d levels deep.", MaxDepth))
	}
	for first := true; !p.take(end); first = false {
		if !first && !p.take(",") {
			return ErrSyntax
		}
		if b.used++; b.Max > 0 && b.used > b.Max {
			return LimitError(fmt.Sprintf("The request has more than %d elements. Send it in parts.", b.Max))
		}
		if err := element(); err != nil {
			return err
		}
	}
	return nil
}

// string reads up to the closing quote. It copies only a string that has escapes.
func (p *parser) string() (string, error) {
	var unescaped []byte
	for i := 0; i < len(p.rest); i++ {
		switch c := p.rest[i]; {
		case c < ' ':
			return "", ErrSyntax
		case c == '"':
			text := p.rest[:i]
			if p.rest = p.rest[i+1:]; unescaped != nil {
				text = string(append(unescaped, text...))
			}
			return text, nil
		case c == '\\':
			unit, size := unescape(p.rest[i+1:])
			if size == 0 {
				return "", ErrSyntax
			}
			unescaped = AppendUnit(append(unescaped, p.rest[:i]...), unit)
			p.rest, i = p.rest[i+1+size:], -1
		}
	}
	return "", ErrSyntax
}

// unescape reads what follows a backslash. A size of 0 means that it is no escape.
func unescape(s string) (unit uint16, size int) {
	if len(s) >= 5 && s[0] == 'u' {
		if code, err := strconv.ParseUint(s[1:5], 16, 16); err == nil {
			return uint16(code), 5
		}
	} else if s != "" {
		if i := strings.IndexByte(`"\/bfnrt`, s[0]); i >= 0 {
			return uint16("\"\\/\b\f\n\r\t"[i]), 1
		}
	}
	return 0, 0
}
