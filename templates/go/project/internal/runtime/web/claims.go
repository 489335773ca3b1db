package web

import (
	"cmp"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// claims are those of a token whose signature has been checked.
type claims map[string]any

var (
	accessUse  = regexp.MustCompile(`(?i)^access(_token)?$`)
	otherKind  = regexp.MustCompile(`(?i)^(id|refresh|offline|logout)$`)
	headerKind = regexp.MustCompile(`(?i)^(?:application/)?(.+)\+jwt$`)
)

func (c claims) text(name string) string {
	text, _ := c[name].(string)
	return text
}

// at finds a claim by its whole name, which at Auth0 is a URL, or by a path, as Keycloak's
// realm_access.roles.
func (c claims) at(name string) any {
	if value, ok := c[name]; ok {
		return value
	}
	var value any = map[string]any(c)
	for key := range strings.SplitSeq(name, ".") {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}

// subject returns the user's id from the named claim, or "". No other claim stands in for it: with
// client_id, all of a client's users would become one.
func (c claims) subject(name string) string {
	switch id := c.at(name).(type) {
	case string:
		return id
	case float64:
		if id == math.Trunc(id) && math.Abs(id) < 1<<53 {
			return strconv.FormatInt(int64(id), 10)
		}
	}
	return ""
}

// scopes returns what scope or scp grants, and the claims that MCP_OAUTH_SCOPE_CLAIMS names.
func (c claims) scopes(moreClaims []string) []string {
	granted := c["scope"]
	if granted == nil {
		granted = c["scp"]
	}
	scopes := strings.Fields(strings.Join(textsIn(granted), " "))
	for _, name := range moreClaims {
		if text, ok := c.at(name).(string); ok {
			scopes = append(scopes, strings.Fields(text)...)
		} else {
			// An item of a list stays whole: the group "former admin" does not grant "admin".
			scopes = append(scopes, textsIn(c.at(name))...)
		}
	}
	return scopes
}

// textsIn returns the strings of a claim that is one string or a list.
func textsIn(claim any) (texts []string) {
	items, isList := claim.([]any)
	if !isList {
		items = []any{claim}
	}
	for _, item := range items {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// isAccessToken tells an access token from an ID token. An issuer signs both with the same keys, and
// an ID token's audience is a client id, which can be just what MCP_OAUTH_AUDIENCE holds. Issuers
// share no one mark of the two kinds.
func (c claims) isAccessToken(headerType string, accepted []string) bool {
	switch kind := headerKind.FindStringSubmatch(headerType); {
	case c.text("token_use") != "": // Cognito
		return accessUse.MatchString(c.text("token_use"))
	case otherKind.MatchString(c.text("typ")): // Keycloak
		return false
	case strings.EqualFold(c.text("typ"), "bearer"):
		return true
	case kind != nil:
		return strings.EqualFold(kind[1], "at")
	// All of Google's JWTs are ID tokens, even those whose azp is another client.
	case c.text("at_hash") != "", c.text("c_hash") != "", c.text("iss") == "https://accounts.google.com":
		return false
	case c["scope"] != nil, c["scp"] != nil:
		return true
	case c["nonce"] != nil:
		return false
	}
	audiences := textsIn(c["aud"])
	for _, audience := range audiences {
		// A URI, such as api://shop, names an API and not a client.
		if uri, err := url.Parse(audience); err == nil && uri.IsAbs() && slices.Contains(accepted, audience) {
			return true
		}
	}
	// What is left is a token without scopes, such as Entra gives to a daemon (azpacr). An ID token's
	// audience always holds the client that asked for it.
	client := cmp.Or(c.text("azp"), c.text("client_id"), c.text("cid"), c.text("appid"))
	return c["azpacr"] != nil || client != "" && !slices.Contains(audiences, client)
}
