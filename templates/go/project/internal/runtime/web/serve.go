// Package web serves MCP over HTTP, with auth, Host and Origin checks, limits and draining.
package web

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"example.com/server/internal/runtime/kit"
	"example.com/server/internal/runtime/settings"
)

// Transport is a host.Transport.
func Transport(values settings.Values) (func(context.Context, *kit.Engine) error, error) {
	s := new(Settings)
	if err := values.Parse(s); err != nil {
		return nil, err
	}
	return s.serve, s.check()
}

func (s *Settings) serve(ctx context.Context, engine *kit.Engine) error {
	log := engine.Log
	listener, err := net.Listen("tcp", net.JoinHostPort(s.Host, strconv.Itoa(int(s.Port))))
	if err != nil {
		return fmt.Errorf("cannot listen where PORT and MCP_HOST say: %w", err)
	}
	port := listener.Addr().(*net.TCPAddr).Port
	routes := newRoutes(engine, s, s.publicURL(port))
	server := &http.Server{
		Handler:        routes,
		ReadTimeout:    s.Receive,
		MaxHeaderBytes: 32 << 10,
		// Longer than proxies keep theirs, so that they never reuse a connection that we are closing.
		IdleTimeout: 65 * time.Second,
		ErrorLog:    slog.NewLogLogger(log.Handler(), slog.LevelError),
	}
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()

	if !isLoopback(s.Host) && engine.Identity.Machine != "" {
		log.Warn("The memory store is lost at a restart and not shared, so a retry may run twice.")
	}
	if !isLoopback(s.Host) && s.PublicURL.URL == nil {
		log.Warn("Set MCP_PUBLIC_URL, or requests for your host name get 403.")
	}
	log.Info("listening", "url", routes.publicURL.String(), "port", port, "auth", s.Auth)
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	log.Info("draining", "cause", context.Cause(ctx))
	routes.draining.Store(true)
	if !strings.Contains(context.Cause(ctx).Error(), "interrupt") { // Nobody balances load at a terminal.
		time.Sleep(s.DrainDelay)
	}
	draining, cancel := context.WithTimeout(context.Background(), engine.Settings.Drain)
	defer cancel()
	server.Shutdown(draining)
	engine.Drain(draining)
	// The replies of the calls that were stopped get a moment to leave.
	leaving, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	server.Shutdown(leaving)
	return nil
}
