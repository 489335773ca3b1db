package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/go-envparse"
)

var (
	// beforeComment matches a line up to its first # outside quotes.
	beforeComment = regexp.MustCompile(`^((?:[^#'"]|'[^']*'|"(?:[^"\\]|\\.)*")*)#`)
	// cutByHash matches a # that looks like part of a value without quotes, as in a password.
	cutByHash = regexp.MustCompile(`^[^#'"]*[^\s#'"]#\S`)

	pathName = regexp.MustCompile(`(?i:(^|_)(dir|directory|folder|path|file|root))$|[a-z\d](Dir|Directory|Folder|Path|File|Root)$`)
	dotPath  = regexp.MustCompile(`^\.\.?([\\/]|$)`)
	// notRelative matches what is absolute, in a home folder, or a URL.
	notRelative = regexp.MustCompile(`^[\\/~]|:`)
)

// IsRelativePath reports whether a setting names a place that depends on the working directory. A
// bare "notes" counts if the name says that it is a path, as NOTES_DIR does.
func IsRelativePath(name, value string) bool {
	return dotPath.MatchString(value) || value != "" && pathName.MatchString(name) && !notRelative.MatchString(value)
}

// LoadFile adds the settings of a .env file, if there is one, to the environment. What is set
// there already wins.
func LoadFile(path string) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	values, err := parseFile(string(text))
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", path, err)
	}
	// Whoever typed mcp_auth=token meant MCP_AUTH.
	for _, spell := range []func(string) string{strings.Clone, strings.ToUpper} {
		for name, value := range values {
			if os.Getenv(spell(name)) == "" {
				os.Setenv(spell(name), value)
			}
		}
	}
	return nil
}

// parseFile refuses what would be read otherwise than its writer meant. No error repeats a value.
func parseFile(text string) (map[string]string, error) {
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return nil, errors.New("save all of it as UTF-8. Windows PowerShell's > and >> write UTF-16")
	}
	lines := strings.Split(strings.TrimPrefix(text, "\uFEFF"), "\n")
	for i, line := range lines {
		if cutByHash.MatchString(line) {
			return nil, fmt.Errorf("a # would cut line %d short. Put the value in single quotes, or a space before a comment", i+1)
		}
		// Before a comment, envparse would drop the last byte of a value such as café.
		if match := beforeComment.FindStringSubmatch(line); match != nil {
			lines[i] = match[1]
		}
	}
	values, err := envparse.Parse(strings.NewReader(strings.Join(lines, "\n")))
	for name, value := range values {
		upper := strings.ToUpper(name)
		if strings.HasPrefix(upper, "MCP_") && value != "" && values[upper] != "" && values[upper] != value {
			return nil, fmt.Errorf("%s and %s are one setting with two values. Delete one of them", name, upper)
		}
		if pathName.MatchString(name) && strings.ContainsAny(value, "\b\f\n\r\t") {
			return nil, fmt.Errorf(`in double quotes, a \ in the path of %s starts an escape. Put it in single quotes`, name)
		}
	}
	return values, err
}
