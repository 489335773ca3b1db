package kit

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/server/internal/runtime/jsonv"
)

const maxMessageChars = 2000

// flags are those of England, Scotland and Wales: the one ordinary use of tag characters.
var flags = []string{
	"\U0001F3F4\U000E0067\U000E0062\U000E0065\U000E006E\U000E0067\U000E007F",
	"\U0001F3F4\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F",
	"\U0001F3F4\U000E0067\U000E0062\U000E0077\U000E006C\U000E0073\U000E007F",
}

// safeText spells out, as \u001b, what could drive a terminal or hide an instruction. Nothing is
// deleted, and ordinary text of any script stays as it is. JSON text keeps its value.
func safeText(text string) string { return spellOut(text, `\u%04x`) }

// safeJSON spells the same in the strings of a JSON text, so that the escapes outlast its parsing.
func safeJSON(text string) string { return spellOut(text, `\\u%04x`) }

func spellOut(text, format string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > '~' || isUnsafe(r) }) {
		return text
	}
	var safe strings.Builder
	for text != "" {
		size, spell := nextStretch(text)
		if spell {
			for unit := range jsonv.Units(text[:size]) {
				fmt.Fprintf(&safe, format, unit)
			}
		} else {
			safe.WriteString(text[:size])
		}
		text = text[size:]
	}
	return safe.String()
}

func nextStretch(text string) (size int, spell bool) {
	r, size := utf8.DecodeRuneInString(text)
	if isUnsafe(r) || r < utf8.RuneSelf {
		return size, isUnsafe(r)
	}
	for _, flag := range flags {
		if strings.HasPrefix(text, flag) {
			return len(flag), false
		}
	}
	// Many scripts need joiners and marks, but none needs a long run of them. That carries data.
	if run := leading(text, isSelector); utf8.RuneCountInString(run) >= 2 {
		return len(run), true
	}
	if run := leading(text, isIgnorable); utf8.RuneCountInString(run) >= 6 {
		return len(run), true
	}
	return size, false
}

func leading(text string, is func(rune) bool) string {
	return text[:len(text)-len(strings.TrimLeftFunc(text, is))]
}

// isUnsafe is true of the controls that drive a terminal, which tabs, line ends and field
// separators do not. So it is of direction overrides, and of tags, which mirror ASCII unseen.
func isUnsafe(r rune) bool {
	return r <= 0x08 || 0x0E <= r && r <= 0x1B || 0x7F <= r && r <= 0x9F && r != 0x85 ||
		r == 0x202D || r == 0x202E || 0xE0000 <= r && r <= 0xE007F
}

func isSelector(r rune) bool { return unicode.Is(unicode.Variation_Selector, r) }

// isIgnorable is Unicode's derived property Default_Ignorable_Code_Point.
func isIgnorable(r rune) bool {
	return unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) &&
		!unicode.Is(unicode.Prepended_Concatenation_Mark, r) &&
		(r < 0xFFF9 || r > 0xFFFB) && (r < 0x13430 || r > 0x1343F)
}

// shortText is for an error or a progress message.
func shortText(text string) string {
	if utf8.RuneCountInString(text) > maxMessageChars {
		text = fmt.Sprintf("%.*s… (cut)", maxMessageChars, text)
	}
	return safeText(text)
}
