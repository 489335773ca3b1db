package jsonv

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	exact "github.com/segmentio/encoding/json"
)

// Canonical writes a value as RFC 8785 does, and keeps lone surrogates.
func Canonical(value any) []byte { return appendValue(nil, value, false) }

// Encode is like Canonical, but keeps every digit of a whole number.
func Encode(value any) []byte { return appendValue(nil, value, true) }

// Digest is the SHA-256 of a value's canonical text, as base64url.
func Digest(value any) string {
	sum := sha256.Sum256(Canonical(value))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// Marshal is json.Marshal without the escapes for HTML, which a model would have to read.
func Marshal(v any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSuffix(text.Bytes(), []byte("\n")), err
}

// Unmarshal reads a stored value: field names match in exact case, and 2.0 is an integer.
func Unmarshal[T any](text string) (T, error) {
	var first, second T
	if _, err := exact.Parse([]byte(text), &first, exact.DontMatchCaseInsensitiveStructFields); err == nil {
		return first, nil
	}
	value, err := Parse(text)
	if err == nil {
		_, err = exact.Parse(Encode(value), &second, exact.DontMatchCaseInsensitiveStructFields)
	}
	return second, err
}

// IsWhole reports whether n is written as nothing but digits.
func IsWhole(n json.Number) bool { return !strings.ContainsAny(string(n), ".eE") }

func appendValue(out []byte, value any, keepDigits bool) []byte {
	switch v := value.(type) {
	case nil:
		return append(out, "null"...)
	case bool:
		return fmt.Append(out, v)
	case string:
		return appendString(out, v)
	case json.Number:
		f, err := v.Float64()
		switch {
		case f == 0:
			return append(out, '0')
		case IsWhole(v) && (keepDigits || len(v) <= 15):
			return append(out, v...)
		case err != nil:
			return append(out, "null"...)
		}
		text, _ := json.Marshal(f) // It spells a finite float64 as JavaScript does.
		return append(out, text...)
	case []any:
		out = append(out, '[')
		for i, item := range v {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendValue(out, item, keepDigits)
		}
		return append(out, ']')
	case map[string]any:
		out = append(out, '{')
		for i, key := range slices.SortedFunc(maps.Keys(v), compareUnits) {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendValue(append(appendString(out, key), ':'), v[key], keepDigits)
		}
		return append(out, '}')
	}
	panic(fmt.Sprintf("jsonv: %T is not a JSON value", value))
}

func appendString(out []byte, s string) []byte {
	out = append(out, '"')
	for s != "" {
		r, size := decodeRune(s)
		s = s[size:]
		if r >= ' ' && r != '"' && r != '\\' && !utf16.IsSurrogate(r) {
			out = utf8.AppendRune(out, r)
		} else if i := strings.IndexRune("\"\\\b\f\n\r\t", r); i >= 0 {
			out = append(out, '\\', `"\bfnrt`[i])
		} else {
			out = fmt.Appendf(out, `\u%04x`, r)
		}
	}
	return append(out, '"')
}
