package settings

import (
	"strings"
	"testing"
)

func TestParseFile(t *testing.T) {
	for text, want := range map[string]string{
		"A=café # note":        "café",
		"A=\"café\" # it's\r":  "café",
		"A='a#b' #note":        "a#b",
		`A="a\"#b"`:            `a"#b`,
		"# B=a#b\n  #C\nA=a$b": "a$b",
	} {
		if values, err := parseFile(text); err != nil || values["A"] != want {
			t.Errorf("%q gave %q, %v", text, values, err)
		}
	}
	for text, want := range map[string]string{
		"\nA=pa#ss":                     "cut line 2",
		"A=1\nB\x00=\x001\x00":          "UTF-16",
		"MCP_AUTH=none\nmcp_auth=token": "two values",
		`NOTES_DIR="C:\notes"`:          "single quotes",
		"set MCP_AUTH=token":            "line 1",
	} {
		if _, err := parseFile(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestIsRelativePath(t *testing.T) {
	for setting, want := range map[string]bool{
		"NOTES_DIR=notes": true, "dbFile=a.db": true, "ROOT=a": true, "ACCOUNT=../a": true,
		"NOTES_DIR=": false, "NOTES_DIR=/a": false, "NOTES_DIR=~/a": false, "DB_PATH=s3://a": false, "PROFILE=a": false,
	} {
		if name, value, _ := strings.Cut(setting, "="); IsRelativePath(name, value) != want {
			t.Errorf("%s: want %v", setting, want)
		}
	}
}
