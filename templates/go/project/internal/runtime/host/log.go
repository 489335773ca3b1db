package host

import (
	"bytes"
	"io"
	"log/slog"
	"regexp"
	"strings"

	"example.com/server/internal/runtime/settings"
)

var levels = map[string]slog.Level{
	"trace": slog.LevelDebug, "debug": slog.LevelDebug, "info": slog.LevelInfo,
	"warn": slog.LevelWarn, "warning": slog.LevelWarn, "error": slog.LevelError,
	"fatal": slog.LevelError + 1, "silent": slog.LevelError + 1,
}

func newLogger(w io.Writer, level string, values settings.Values) *slog.Logger {
	return slog.New(slog.NewJSONHandler(newMask(w, values), &slog.HandlerOptions{Level: levels[level]}))
}

// Drivers and libraries quote whole URLs and headers in their errors. A line that lacks a
// pattern's clue is spared the search.
var secretPatterns = []struct {
	clue, replacement string
	pattern           *regexp.Regexp
}{
	{"@", "${1}***@", regexp.MustCompile(`(://[^\s/:@"]*:)[^\s/"]+@`)},
	{"=", "${1}***", regexp.MustCompile(`([?&#][\w.%\[\]-]+=)[^\s&"'\\]+`)},
	{"Bearer ", "${1}***", regexp.MustCompile(`\b(Bearer )[\w.~+/=-]{16,}`)},
	{"Basic ", "${1}***", regexp.MustCompile(`\b(Basic )[\w.~+/=-]{16,}`)},
}

var secretName = regexp.MustCompile(`(?i)TOKEN|SECRET|PASSWORD|PASSPHRASE|CREDENTIAL|(^|_)(API)?KEYS?$|WEBHOOK|DSN`)

// A shorter value may be an ordinary word, and hiding that would damage the text around it.
const minSecretChars = 12

// A mask hides, in each line that is written to it, what looks like a secret or is one.
type mask struct {
	w       io.Writer
	secrets *strings.Replacer
}

func newMask(w io.Writer, values settings.Values) mask {
	var pairs []string
	for name, value := range values {
		if !secretName.MatchString(name) {
			continue
		}
		for item := range strings.SplitSeq(value, ",") {
			for _, secret := range []string{item, item[strings.LastIndex(item, ":")+1:]} {
				if secret = strings.TrimSpace(secret); len(secret) >= minSecretChars && secret[0] != '.' && secret[0] != '/' {
					pairs = append(pairs, secret, "***")
				}
			}
		}
	}
	return mask{w, strings.NewReplacer(pairs...)}
}

func (m mask) Write(line []byte) (int, error) {
	masked := line
	for _, p := range secretPatterns {
		if bytes.Contains(masked, []byte(p.clue)) {
			masked = p.pattern.ReplaceAll(masked, []byte(p.replacement))
		}
	}
	_, err := io.WriteString(m.w, m.secrets.Replace(string(masked)))
	return len(line), err
}
