package web

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	sdkauth "github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/sync/singleflight"

	"example.com/server/internal/runtime/kit"
)

const (
	metadataPath   = "/.well-known/oauth-protected-resource"
	clockTolerance = 5 * time.Second
	// Keys are fetched again when they are this old, so that a revoked one stops working.
	keysLifetime = 10 * time.Minute
	// A token with an unknown key makes us fetch them too, at most this often.
	keysCooldown = time.Second
)

// Public-key algorithms only: with a shared secret, whoever can verify can also sign.
var algorithms = []jose.SignatureAlgorithm{
	jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512, jose.ES256, jose.ES384, jose.ES512, jose.EdDSA,
}

var issuerClient = &http.Client{
	Timeout:       3 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// A badToken says why a token is refused. Any other error means that the issuer cannot be reached.
type badToken string

func (e badToken) Error() string { return string(e) }

// oauth makes this server a resource server, for JWT access tokens from one issuer.
type oauth struct {
	settings    *Settings
	audiences   []string
	metadata    http.Handler
	metadataURL string
	issuer      atomic.Pointer[issuer]
	fetching    singleflight.Group
}

type issuer struct {
	id      string // As its own metadata spells it.
	keys    []jose.JSONWebKey
	fetched time.Time
}

func newOAuth(name string, s *Settings, publicURL *url.URL) *oauth {
	resource := publicURL.String()
	o := &oauth{settings: s, metadataURL: originOf(publicURL) + metadataPath + publicURL.EscapedPath()}
	o.audiences = append([]string{resource, resource + "/"}, s.Audiences...)
	o.metadata = sdkauth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{
		Resource:               resource,
		ResourceName:           name,
		AuthorizationServers:   []string{s.Issuer.String()},
		BearerMethodsSupported: []string{"header"},
		ScopesSupported:        s.Scopes,
	})
	return o
}

func (o *oauth) verify(token string) (*kit.Caller, error) {
	parsed, err := jwt.ParseSigned(token, algorithms)
	if err != nil { // What is no JWT is refused without asking the issuer.
		return nil, badToken("The token is not a JWT with a public-key signature")
	}
	keyID := parsed.Headers[0].KeyID
	fits := func(key jose.JSONWebKey) bool { return keyID == "" || key.KeyID == keyID }
	from, err := o.issuerWithin(keysLifetime)
	if err == nil && !slices.ContainsFunc(from.keys, fits) {
		from, err = o.issuerWithin(keysCooldown)
	}
	if err != nil {
		return nil, err
	}

	var standard jwt.Claims
	var claims claims
	if !slices.ContainsFunc(from.keys, func(key jose.JSONWebKey) bool {
		return fits(key) && parsed.Claims(key, &standard, &claims) == nil
	}) {
		return nil, badToken("The token is not signed by the issuer")
	}
	// Some issuers name only the client. That counts where the audiences have been set by hand.
	if client, ok := claims["client_id"].(string); ok && len(standard.Audience) == 0 && len(o.settings.Audiences) > 0 {
		standard.Audience = jwt.Audience{client}
	}
	if standard.Expiry == nil {
		return nil, badToken("The token lacks the claim exp")
	}
	if err := standard.ValidateWithLeeway(jwt.Expected{Issuer: from.id, AnyAudience: o.audiences}, clockTolerance); err != nil {
		return nil, badToken(strings.TrimPrefix(err.Error(), "go-jose/go-jose/jwt: "))
	}
	if headerType, _ := parsed.Headers[0].ExtraHeaders[jose.HeaderType].(string); !claims.isAccessToken(headerType, o.audiences) {
		return nil, badToken("This is not an access token. An ID token cannot stand in for one")
	}
	subject := claims.subject(strings.TrimSpace(o.settings.UserClaim))
	if subject == "" {
		return nil, badToken("The token lacks the claim that MCP_OAUTH_USER_CLAIM names")
	}
	scopes := o.settings.withImplied(claims.scopes(o.settings.ScopeClaims))
	return &kit.Caller{User: from.id + "#" + subject, Scopes: scopes, Claims: claims}, nil
}

// issuerWithin returns the issuer and its keys, as they were at most age ago.
func (o *oauth) issuerWithin(age time.Duration) (*issuer, error) {
	if known := o.issuer.Load(); known != nil && time.Since(known.fetched) <= age {
		return known, nil
	}
	fetched, err, _ := o.fetching.Do("", func() (any, error) { return o.fetchIssuer() })
	return fetched.(*issuer), err
}

// fetchIssuer tries RFC 8414 and then OpenID Connect, in the order that the MCP specification gives.
func (o *oauth) fetchIssuer() (*issuer, error) {
	configured := o.settings.Issuer.URL
	origin, path := originOf(configured), strings.TrimSuffix(configured.EscapedPath(), "/")
	var err error
	for _, place := range []string{
		origin + "/.well-known/oauth-authorization-server" + path,
		origin + "/.well-known/openid-configuration" + path,
		origin + path + "/.well-known/openid-configuration",
	} {
		var found struct {
			Issuer  string `json:"issuer"`
			KeysURL webURL `json:"jwks_uri"`
		}
		if err = getJSON(place, &found); err != nil || found.KeysURL.URL == nil {
			continue
		}
		if strings.TrimSuffix(found.Issuer, "/") != strings.TrimSuffix(configured.String(), "/") || !isSecure(found.KeysURL.URL) {
			return nil, fmt.Errorf("%s names the issuer %s, with keys at %s", place, found.Issuer, found.KeysURL)
		}
		var set struct{ Keys []json.RawMessage }
		if err := getJSON(found.KeysURL.String(), &set); err != nil {
			return nil, err
		}
		fetched := &issuer{id: found.Issuer, fetched: time.Now()}
		for _, text := range set.Keys {
			var key jose.JSONWebKey // One key of an unknown type must not spoil the others.
			if key.UnmarshalJSON(text) == nil && key.IsPublic() && key.Use != "enc" {
				fetched.keys = append(fetched.keys, key)
			}
		}
		o.issuer.Store(fetched)
		return fetched, nil
	}
	return nil, fmt.Errorf("no metadata with a jwks_uri for %s (last error: %v)", configured, err)
}

func getJSON(address string, target any) error {
	response, err := issuerClient.Get(address)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", address, response.Status)
	}
	return json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(target)
}
