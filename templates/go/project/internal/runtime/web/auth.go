package web

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"example.com/server/internal/runtime/kit"
)

// proxyHeader matches what reverse proxies and tunnels add to the requests that they pass on.
var proxyHeader = regexp.MustCompile(`(?i)^(forwarded|via|x-forwarded-.*|x-real-ip|x-original-forwarded-for|` +
	`cf-connecting-ip|true-client-ip|fly-client-ip|x-envoy-external-address)$`)

// auth identifies callers in the way that MCP_AUTH names.
type auth struct {
	engine   *kit.Engine
	settings *Settings
	// callers are looked up by a token's digest, so the time that this takes says nothing about a token.
	callers map[[sha256.Size]byte]*kit.Caller
	oauth   *oauth
}

func newAuth(engine *kit.Engine, s *Settings, publicURL *url.URL) *auth {
	a := &auth{engine: engine, settings: s, callers: map[[sha256.Size]byte]*kit.Caller{}}
	for token, user := range s.Tokens {
		a.callers[sha256.Sum256([]byte(token))] = &kit.Caller{User: user, Scopes: s.withImplied(s.TokenScopes[user])}
	}
	if s.Auth == "oauth" {
		a.oauth = newOAuth(engine.Name, s, publicURL)
	}
	return a
}

// withImplied returns scopes and all that they imply, through any number of steps.
func (s *Settings) withImplied(granted []string) []string {
	scopes := slices.Clone(granted)
	for i := 0; i < len(scopes); i++ {
		for _, implied := range s.ScopeImplies[scopes[i]] {
			if !slices.Contains(scopes, implied) {
				scopes = append(scopes, implied)
			}
		}
	}
	return scopes
}

// A denial is the reply that turns a request away.
type denial struct {
	status             int
	message, challenge string
}

func (d *denial) write(w http.ResponseWriter) {
	if d.challenge != "" {
		w.Header().Set("WWW-Authenticate", d.challenge)
	}
	refuse(w, d.status, d.message)
}

// challenge returns a 401 or 403 that tells a client which scopes to ask for, and where.
func (a *auth) challenge(status int, code, reason string, scopes []string) *denial {
	header := fmt.Sprintf("Bearer error=%q, error_description=%q", code, reason)
	if len(scopes) > 0 {
		header += fmt.Sprintf(", scope=%q", strings.Join(scopes, " "))
	}
	if a.oauth != nil {
		header += fmt.Sprintf(", resource_metadata=%q", a.oauth.metadataURL)
	}
	return &denial{status, reason, header}
}

func (a *auth) unauthorised(reason string) *denial {
	return a.challenge(http.StatusUnauthorized, "invalid_token", reason, a.settings.Scopes)
}

func (a *auth) identify(r *http.Request) (*kit.Caller, *denial) {
	if a.settings.Auth == "none" {
		return a.withoutAuth(r)
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if token = strings.TrimSpace(token); token == "" || !strings.EqualFold(scheme, "Bearer") {
		return nil, a.unauthorised("Missing token")
	}
	if a.oauth == nil {
		if caller := a.callers[sha256.Sum256([]byte(token))]; caller != nil {
			return caller, nil
		}
		return nil, a.unauthorised("Unknown token")
	}

	caller, err := a.oauth.verify(token)
	if bad, ok := err.(badToken); ok {
		a.engine.Log.Warn("token refused", "reason", string(bad), "expected_audience", a.oauth.audiences)
		return nil, a.unauthorised(string(bad))
	} else if err != nil {
		// A 401 would send the user to sign in again, at the very server that is down.
		a.engine.Log.Error("issuer unavailable", "error", err)
		return nil, &denial{status: http.StatusServiceUnavailable, message: "The authorization server cannot be reached. Retry in a moment."}
	}
	return caller, nil
}

// withoutAuth has only loopback for a guard, and a proxy or a tunnel goes around that.
func (a *auth) withoutAuth(r *http.Request) (*kit.Caller, *denial) {
	for name := range r.Header {
		if !a.settings.AllowUnauthenticated && proxyHeader.MatchString(name) {
			const message = "This server has no auth, so it refuses requests that came through a proxy. " +
				"Set MCP_AUTH, or MCP_ALLOW_UNAUTHENTICATED=true if the proxy authenticates."
			a.engine.Log.Warn(message, "header", name)
			return nil, &denial{status: http.StatusForbidden, message: message}
		}
	}
	return &kit.Caller{User: kit.LocalUser}, nil
}
