package web

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/server/internal/runtime/settings"
)

// Settings are those of HTTP. Durations are given in seconds, and lists with commas.
type Settings struct {
	Port uint16 `env:"PORT" envDefault:"3000"` // 0 takes any free port.
	Host string `env:"MCP_HOST" envDefault:"127.0.0.1"`
	// PublicURL is the URL that clients use: the source of the allowed host, and the OAuth resource.
	PublicURL      webURL   `env:"MCP_PUBLIC_URL"`
	AllowedHosts   []string `env:"MCP_ALLOWED_HOSTS"`
	AllowedOrigins []string `env:"MCP_ALLOWED_ORIGINS"` // CORS is off for all others.

	Auth string `env:"MCP_AUTH,required" oneOf:"token oauth none"`
	// AllowUnauthenticated allows MCP_AUTH=none beyond loopback, as behind a gateway that authenticates.
	AllowUnauthenticated bool    `env:"MCP_ALLOW_UNAUTHENTICATED"`
	Tokens               tokens  `env:"MCP_AUTH_TOKENS"`   // ann:TOKEN,bo:TOKEN
	TokenScopes          wordMap `env:"MCP_TOKEN_SCOPES"`  // ann=orders:read orders:write,bo=admin
	ScopeImplies         wordMap `env:"MCP_SCOPE_IMPLIES"` // admin=orders:write,orders:write=orders:read

	Issuer      webURL `env:"MCP_OAUTH_ISSUER"`
	Audiences   words  `env:"MCP_OAUTH_AUDIENCE"`     // Accepted beside PublicURL.
	Scopes      words  `env:"MCP_OAUTH_SCOPES"`       // What a first sign-in asks for.
	ScopeClaims words  `env:"MCP_OAUTH_SCOPE_CLAIMS"` // More claims that grant scopes, such as roles.
	// UserClaim holds the user's id. Changing it makes every user a new one.
	UserClaim string `env:"MCP_OAUTH_USER_CLAIM" envDefault:"sub"`

	// Receive is how long a client may take to send its request.
	Receive time.Duration `env:"MCP_RECEIVE_SECONDS" envDefault:"10" min:"0.1"`
	// DrainDelay is how long after SIGTERM requests are still taken, while /readyz turns traffic away.
	DrainDelay time.Duration `env:"MCP_DRAIN_DELAY_SECONDS" envDefault:"1"`
}

const minTokenChars = 16

type webURL struct{ *url.URL }

func (u *webURL) UnmarshalText(text []byte) (err error) {
	if u.URL, err = url.Parse(strings.TrimSpace(string(text))); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return settings.Hint("must be an http:// or https:// URL")
	}
	return nil
}

type words []string

func (w *words) UnmarshalText(text []byte) error {
	if *w = strings.Fields(strings.ReplaceAll(string(text), ",", " ")); strings.ContainsAny(string(text), `"\`) {
		return settings.Hint("write words, separated by spaces or commas")
	}
	return nil
}

// eachPair calls add for each item of "name<separator>value,…", and reports whether all have that form.
func eachPair(text []byte, separator string, add func(name, value string)) bool {
	for item := range strings.SplitSeq(string(text), ",") {
		name, value, _ := strings.Cut(item, separator)
		if name, value = strings.TrimSpace(name), strings.TrimSpace(value); name != "" && value != "" {
			add(name, value)
		} else if strings.TrimSpace(item) != "" {
			return false
		}
	}
	return true
}

type wordMap map[string][]string

func (m *wordMap) UnmarshalText(text []byte) error {
	*m = wordMap{}
	if !eachPair(text, "=", func(name, value string) { (*m)[name] = append((*m)[name], strings.Fields(value)...) }) {
		return settings.Hint("write name=a b,other=c")
	}
	return nil
}

// tokens maps each token to its user.
type tokens map[string]string

func (t *tokens) UnmarshalText(text []byte) (err error) {
	*t = tokens{}
	wellFormed := eachPair(text, ":", func(user, token string) {
		if (*t)[token] != "" {
			err = settings.Hint("a token is listed twice")
		}
		(*t)[token] = user
	})
	if !wellFormed {
		return settings.Hint("write user:token,user:token")
	}
	return err
}

func isLoopback(host string) bool {
	address, _ := netip.ParseAddr(host)
	return address.IsLoopback() || strings.EqualFold(host, "localhost")
}

// originOf spells a URL's origin as a browser does.
func originOf(u *url.URL) string {
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPort)
}

func hostname(hostAndPort string) string {
	return strings.ToLower((&url.URL{Host: hostAndPort}).Hostname())
}

// check normalises the lists, and refuses settings that are wrong or would leave the server open.
func (s *Settings) check() error {
	var errs []error
	refuseIf := func(wrong bool, message string) {
		if wrong {
			errs = append(errs, errors.New(message))
		}
	}
	isBlank := func(item string) bool { return strings.TrimSpace(item) == "" }
	s.AllowedHosts, s.AllowedOrigins = slices.DeleteFunc(s.AllowedHosts, isBlank), slices.DeleteFunc(s.AllowedOrigins, isBlank)
	exposed := !isLoopback(s.Host) || s.PublicURL.URL != nil && !isLoopback(s.PublicURL.Hostname())
	reachable := exposed
	for i, host := range s.AllowedHosts {
		refuseIf(strings.ContainsAny(host, "/*@"), "MCP_ALLOWED_HOSTS: write each as a host name, such as shop.internal")
		s.AllowedHosts[i] = hostname(strings.TrimSpace(host))
		reachable = reachable || !isLoopback(s.AllowedHosts[i])
	}
	for i, origin := range s.AllowedOrigins {
		if u, err := url.Parse(strings.TrimSpace(origin)); err == nil && u.Host != "" && !strings.Contains(origin, "*") {
			s.AllowedOrigins[i] = originOf(u)
		} else {
			refuseIf(true, "MCP_ALLOWED_ORIGINS: write each as scheme://host")
		}
	}

	switch s.Auth {
	case "none":
		refuseIf(reachable && !s.AllowUnauthenticated,
			"MCP_AUTH: is none, yet others can reach this server. Choose token or oauth, or set MCP_ALLOW_UNAUTHENTICATED=true")
	case "token":
		refuseIf(len(s.Tokens) == 0, "MCP_AUTH_TOKENS: is needed with MCP_AUTH=token: user:token,user:token")
		for token := range s.Tokens {
			refuseIf(len(token) < minTokenChars, fmt.Sprintf(
				"MCP_AUTH_TOKENS: a token has under %d characters, and could be guessed. Make one with: openssl rand -hex 24", minTokenChars))
		}
	case "oauth":
		refuseIf(s.Issuer.URL == nil, "MCP_OAUTH_ISSUER: is needed with MCP_AUTH=oauth: your authorization server's URL")
		refuseIf(s.Issuer.URL != nil && !isSecure(s.Issuer.URL), "MCP_OAUTH_ISSUER: must use https")
		refuseIf(exposed && s.PublicURL.URL == nil, "MCP_PUBLIC_URL: is needed with MCP_AUTH=oauth: tokens must name it as their audience")
	}
	return errors.Join(errs...)
}

func isSecure(u *url.URL) bool { return u.Scheme == "https" || isLoopback(u.Hostname()) }

// publicURL is MCP_PUBLIC_URL, with /mcp if that names no path, or else the address that we listen on.
func (s *Settings) publicURL(port int) *url.URL {
	given := s.PublicURL.URL
	if given == nil {
		host := s.Host
		if address, _ := netip.ParseAddr(host); address.IsUnspecified() {
			host = "127.0.0.1"
		}
		given = &url.URL{Scheme: "http", Host: net.JoinHostPort(host, strconv.Itoa(port))}
	}
	host := strings.TrimPrefix(originOf(given), given.Scheme+"://")
	return &url.URL{Scheme: given.Scheme, Host: host, Path: cmp.Or(strings.TrimRight(given.Path, "/"), "/mcp")}
}
