package store

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Format is the layout of stored data that this runtime reads and writes.
const Format = 1

// CheckFormat refuses a store that a newer runtime has written.
func CheckFormat(found int) error {
	if found <= Format {
		return nil
	}
	return fmt.Errorf("its data has format %d, from a newer version of this server, and this version reads format %d. "+
		"Nothing was changed. Run the newer version, or use another store", found, Format)
}

// A raw / ? or # in a password would make its first half look like the host, and show in errors.
var urlShape = regexp.MustCompile(`^\w+://([^/?#]*@)?[^/?#@]*(/[^?#@]*(\?[^#]*)?|\?[^#@]*)?$`)

// ParseURL calls a driver's parser, but never returns its error, which may quote the password.
func ParseURL[T any](url string, parse func(string) (T, error)) (T, error) {
	parsed, err := parse(url)
	if err != nil || !urlShape.MatchString(url) {
		return parsed, errors.New("the URL is not of the form scheme://user:password@host:port/database, or has a wrong option. " +
			"In a password, write / as %2F, ? as %3F, # as %23 and % as %25")
	}
	return parsed, nil
}

// Statements splits a file into the sections that begin with a line "-- name: NAME".
func Statements(file string) map[string]string {
	statements := map[string]string{}
	for _, section := range strings.Split(strings.ReplaceAll(file, "\r\n", "\n"), "\n-- name: ")[1:] {
		name, body, _ := strings.Cut(section, "\n")
		statements[name] = strings.TrimSpace(body)
	}
	return statements
}

// Fill puts values, which must be quoted already, in the {{places}} of a statement. It does not
// look for places in the values.
func Fill(statement string, values map[string]string) string {
	var filled strings.Builder
	for {
		before, rest, found := strings.Cut(statement, "{{")
		if filled.WriteString(before); !found {
			return filled.String()
		}
		var place string
		place, statement, _ = strings.Cut(rest, "}}")
		filled.WriteString(values[place])
	}
}
