package host

import (
	"bytes"
	"io"
	"log/slog"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/server/internal/runtime/jsonv"
	"example.com/server/internal/runtime/settings"
)

var levels = map[string]slog.Level{
	"trace": slog.LevelDebug, "debug": slog.LevelDebug, "info": slog.LevelInfo,
	"warn": slog.LevelWarn, "warning": slog.LevelWarn, "error": slog.LevelError,
	"fatal": slog.LevelError + 1, "silent": slog.LevelError + 1,
}

// newLogger returns a logger of JSON lines. Call flush before the process ends.
func newLogger(w io.Writer, level string, values settings.Values) (log *slog.Logger, flush func()) {
	b := &batch{w: w}
	return slog.New(slog.NewJSONHandler(newMask(b, values), &slog.HandlerOptions{Level: levels[level]})), b.flush
}

const batchFor, batchBytes = 20 * time.Millisecond, 32 << 10

// A batch holds the routine line of each call back for a moment, so that a busy server does not
// make a system call for each. Any other line leaves at once, and takes those along.
type batch struct {
	w     io.Writer
	mu    sync.Mutex
	lines []byte
}

func (b *batch) Write(line []byte) (int, error) {
	b.mu.Lock()
	b.lines = append(b.lines, line...)
	size := len(b.lines)
	b.mu.Unlock()
	if size > batchBytes || !bytes.Contains(line, []byte(`"level":"INFO","msg":"call"`)) {
		b.flush()
	} else if size == len(line) {
		time.AfterFunc(batchFor, b.flush)
	}
	return len(line), nil
}

func (b *batch) flush() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.lines) > 0 {
		b.w.Write(b.lines)
		b.lines = b.lines[:0]
	}
}

// Drivers and libraries quote whole URLs and headers in their errors. A line that lacks a
// pattern's clue is spared the search.
var secretPatterns = []struct {
	clue, replacement string
	pattern           *regexp.Regexp
}{
	{"@", "${1}***@", regexp.MustCompile(`(://[^\s/:@"]*:)[^\s/"]+@`)},
	{"@", "${1}***@", regexp.MustCompile(`(https?://)[\w.~%-]+@`)},
	{"=", "${1}***", regexp.MustCompile(`([?&#][\w.%\[\]-]+=)[^\s&"'\\]+`)},
	{"Bearer ", "${1}***", regexp.MustCompile(`\b(Bearer )[\w.~+/=-]{16,}`)},
	{"Basic ", "${1}***", regexp.MustCompile(`\b(Basic )[\w.~+/=-]{16,}`)},
}

var secretName = regexp.MustCompile(`(?i)TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|WEBHOOK|DSN|COOKIE|AUTHORIZATION|` +
	`(API|ACCESS|PRIVATE).?KEY|(^|_)(KEYS?|PAT|PASS|AUTH)$|_PWD$`)

// A shorter value may be an ordinary word, and hiding that would damage the text around it.
const minSecretChars = 12

// A mask hides, in each line that is written to it, what looks like a secret or is one.
type mask struct {
	w       io.Writer
	secrets [][]byte
}

func newMask(w io.Writer, values settings.Values) mask {
	m := mask{w: w}
	for name, value := range values {
		if !secretName.MatchString(name) {
			continue
		}
		for item := range strings.SplitSeq(value, ",") {
			for _, secret := range []string{item, item[strings.LastIndex(item, ":")+1:]} {
				if secret = strings.TrimSpace(secret); len(secret) >= minSecretChars && secret[0] != '.' && secret[0] != '/' {
					// A line is JSON, and it may quote a URL.
					quoted := string(jsonv.Encode(secret))
					spellings := []string{quoted[1 : len(quoted)-1], secret, url.QueryEscape(secret), url.PathEscape(secret)}
					for _, spelling := range slices.Compact(spellings) {
						m.secrets = append(m.secrets, []byte(spelling))
					}
				}
			}
		}
	}
	return m
}

func (m mask) Write(line []byte) (int, error) {
	masked := line
	for _, p := range secretPatterns {
		if bytes.Contains(masked, []byte(p.clue)) {
			masked = p.pattern.ReplaceAll(masked, []byte(p.replacement))
		}
	}
	for _, secret := range m.secrets {
		if bytes.Contains(masked, secret) {
			masked = bytes.ReplaceAll(masked, secret, []byte("***"))
		}
	}
	_, err := m.w.Write(masked)
	return len(line), err
}
