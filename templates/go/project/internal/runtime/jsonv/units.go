package jsonv

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// The store format counts and sorts text in UTF-16 code units, and lets it hold lone surrogates.
// In a Go string, a lone surrogate is the three bytes that UTF-8 would give it.

func decodeRune(s string) (r rune, size int) {
	if len(s) >= 3 && s[0] == 0xED && s[1]&0xE0 == 0xA0 && s[2]&0xC0 == 0x80 {
		return 0xD000 | rune(s[1]&0x3F)<<6 | rune(s[2]&0x3F), 3
	}
	return utf8.DecodeRuneInString(s)
}

// AppendUnit appends one code unit to text, joining it to a surrogate that it completes.
func AppendUnit(text []byte, unit uint16) []byte {
	r := rune(unit)
	if !utf16.IsSurrogate(r) {
		return utf8.AppendRune(text, r)
	}
	if last := len(text) - 3; last >= 0 {
		high, _ := decodeRune(string(text[last:]))
		if pair := utf16.DecodeRune(high, r); pair != utf8.RuneError {
			return utf8.AppendRune(text[:last], pair)
		}
	}
	return append(text, 0xED, 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
}

// Units yields the UTF-16 code units of s.
func Units(s string) iter.Seq[uint16] {
	return func(yield func(uint16) bool) {
		for rest := s; rest != ""; {
			r, size := decodeRune(rest)
			if rest = rest[size:]; r > 0xFFFF {
				var high rune
				if high, r = utf16.EncodeRune(r); !yield(uint16(high)) {
					return
				}
			}
			if !yield(uint16(r)) {
				return
			}
		}
	}
}

// Len is the length of s in UTF-16 code units.
func Len(s string) (n int) {
	for range Units(s) {
		n++
	}
	return n
}

func compareUnits(a, b string) int {
	if len(a) == Len(a) || len(b) == Len(b) { // Beside ASCII, bytes sort as units do.
		return strings.Compare(a, b)
	}
	return slices.Compare(slices.Collect(Units(a)), slices.Collect(Units(b)))
}
