package host

import (
	"net/url"
	"strings"
	"testing"
)

func TestLogHidesSecrets(t *testing.T) {
	const secret = `hidden"and\long+enough`
	for _, text := range []string{secret, "/v1/" + url.QueryEscape(secret), "https://hidden@example.com/"} {
		var out strings.Builder
		log, _ := newLogger(&out, "info", map[string]string{"API_KEY": secret})
		log.Error("failed", "error", text)
		if line := out.String(); strings.Contains(line, "hidden") || !strings.Contains(line, "***") {
			t.Error(line)
		}
	}
}

func TestLogKnowsSecretsByName(t *testing.T) {
	for _, name := range []string{"DB_PASS", "DB_PASSWD", "MYSQL_PWD", "GITHUB_PAT", "ACCESSKEY", "SITE_COOKIE"} {
		var out strings.Builder
		log, _ := newLogger(&out, "info", map[string]string{name: "hidden-and-long-enough"})
		log.Error("failed", "error", "hidden-and-long-enough")
		if strings.Contains(out.String(), "hidden") {
			t.Error(name, out.String())
		}
	}
}
