// Package vectors reads spec/vectors. The test copies these folders to a project's internal/runtime.
package vectors

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

// A Case has the fields of every file that a Go runtime must pass.
type Case struct {
	Name, Feature                                         string
	ValueJSON, UserJSON, KeyJSON, SentJSON, RequestIDJSON string
	Canonical, Digest, Scope, Text, Safe, Stored, Cursor  string
	Fingerprint, Meaning, Namespace, User, Tool, Record   string
	ProjectID, Machine, RecordName, Install, Forwarded    string
	SessionID, Effect, Body, Says                         string
	Configuration                                         *string
	Refused                                               bool
	Declared                                              []string
	Environment                                           map[string]string
	Arguments                                             json.RawMessage
	Before                                                map[string]json.RawMessage
	After                                                 map[string]any
	Schema                                                map[string]any // The file's.
}

// Each runs check for every case of a file, but those of features that Go lacks.
func Each(t *testing.T, name string, check func(*testing.T, Case)) {
	var file struct {
		Schema map[string]any
		Cases  []Case
	}
	text, err := os.ReadFile(filepath.Join(os.Getenv("VECTORS"), name+".json"))
	if err != nil || json.Unmarshal(text, &file) != nil || len(file.Cases) == 0 {
		t.Fatalf("no cases in %s: %v", name, err)
	}
	for _, c := range file.Cases {
		if c.Schema = file.Schema; c.Feature != "tasks" && c.Feature != "confirm" {
			t.Run(name+"/"+c.Name, func(t *testing.T) { check(t, c) })
		}
	}
}

// Equal fails the test if got is not want.
func Equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}
