// Package redis keeps the store in Redis or Valkey. Each operation is one script, so a replica
// that stalls holds nothing.
package redis

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"example.com/server/internal/runtime/store"
)

//go:embed redis.lua
var statements string

const usersPerPurge = 200

type backend struct {
	*redis.Client
	base    string
	scripts map[string]*redis.Script
}

// Open is a store.Opener for redis:// and rediss://.
func Open(ctx context.Context, o store.Options) (store.Backend, error) {
	options, err := store.ParseURL(o.URL, redis.ParseURL)
	if err != nil {
		return nil, err
	}
	b := &backend{base: "mcp:" + o.Namespace, scripts: map[string]*redis.Script{}}
	sections := store.Statements(statements)
	for name, body := range sections {
		b.scripts[name] = redis.NewScript(sections["prelude"] + "\n" + body)
	}

	options.MaxRetries = -1 // Sent again after a lost reply, a commit would look like a conflict.
	options.DialerRetries = 1
	options.ContextTimeoutEnabled = true
	options.Protocol = 2
	options.DisableIdentity = true
	options.OnConnect = b.checkFormat
	redis.SetLogger(debugLogger{})
	b.Client = redis.NewClient(options)

	if err = b.Ping(ctx).Err(); err == nil && !o.AllowLoss {
		err = b.refuseLoss(ctx)
	}
	if err != nil {
		b.Close()
		return nil, fmt.Errorf("%s: %w", options.Addr, err)
	}
	return b, nil
}

type debugLogger struct{}

func (debugLogger) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...))
}

func (b *backend) checkFormat(ctx context.Context, conn *redis.Conn) error {
	found, err := conn.Get(ctx, b.base+":format").Int()
	if errors.Is(err, redis.Nil) {
		return conn.SetNX(ctx, b.base+":format", store.Format, 0).Err()
	} else if err != nil {
		return err
	}
	return store.CheckFormat(found)
}

// refuseLoss refuses a Redis that says it may forget a key, since a write would then run twice.
// Hosted services often forbid these commands, and then there is nothing to go by.
func (b *backend) refuseLoss(ctx context.Context) error {
	info, config := b.Info(ctx).Val(), b.ConfigGet(ctx, "*append*").Val()
	var needed []string
	if strings.Contains(info, "\naof_enabled:0") || config["appendonly"] == "no" {
		needed = append(needed, "appendonly yes")
	}
	if fsync := config["appendfsync"]; fsync != "" && fsync != "always" {
		needed = append(needed, "appendfsync always")
	}
	if config["no-appendfsync-on-rewrite"] == "yes" {
		needed = append(needed, "no-appendfsync-on-rewrite no")
	}
	// The volatile-* policies evict only keys with a Redis lifetime, and no record has one.
	if strings.Contains(info, "\nmaxmemory_policy:allkeys") {
		needed = append(needed, "maxmemory-policy noeviction")
	}
	if needed == nil {
		return nil
	}
	return fmt.Errorf("it can lose records, and a retried write would then run twice. Configure it with %s. "+
		"To accept that risk instead, set MCP_STORE_ALLOW_LOSS=true", strings.Join(needed, ", "))
}

// keys returns the namespace's purge index, and then the three Redis keys of each scope.
func (b *backend) keys(scopes ...string) []string {
	keys := []string{b.base + ":due"}
	for _, scope := range scopes {
		stem := b.base + ":{" + scope + "}:"
		keys = append(keys, stem+"records", stem+"order", stem+"expiry")
	}
	return keys
}

func (b *backend) Get(ctx context.Context, scope, key string) (store.Entry, error) {
	row, err := b.scripts["get"].Run(ctx, b.Client, b.keys(scope), key).StringSlice()
	if errors.Is(err, redis.Nil) {
		return store.Entry{}, nil
	} else if err != nil {
		return store.Entry{}, err
	}
	return store.Entry{Key: key, Version: row[0], Value: row[1]}, nil
}

func (b *backend) List(ctx context.Context, scope, from, to string, limit int) (entries []store.Entry, err error) {
	for bytesLeft := store.BatchBytes; ; {
		reply, err := b.scripts["list"].Run(ctx, b.Client, b.keys(scope), from, to, limit-len(entries), bytesLeft).Slice()
		if err != nil {
			return nil, err
		}
		for _, row := range reply[0].([]any) {
			row := row.([]any)
			entries = append(entries, store.Entry{Key: row[0].(string), Version: row[1].(string), Value: row[2].(string)})
			bytesLeft -= len(row[2].(string))
		}
		if len(reply) == 1 {
			return entries, nil
		}
		from = reply[1].(string) + " " // The script stopped short, in a long stretch of expired keys.
	}
}

func (b *backend) Commit(ctx context.Context, scope string, c store.Commit) (bool, error) {
	args := []any{c.Version, len(c.Checks), len(c.Ranges)}
	for _, check := range c.Checks {
		args = append(args, check.Key, check.Version)
	}
	for _, r := range c.Ranges {
		args = append(args, r.From, r.To, r.Count)
	}
	for _, w := range c.Writes {
		var ttl any = ""
		if w.TTLMs > 0 {
			ttl = w.TTLMs
		}
		args = append(args, w.Key, w.Value, ttl)
	}
	ok, err := b.scripts["commit"].Run(ctx, b.Client, b.keys(scope), args...).Bool()
	if err != nil && strings.Contains(err.Error(), "OOM ") {
		err = fmt.Errorf("%w: %w", store.ErrFull, err)
	}
	return ok, err
}

func (b *backend) Count(ctx context.Context, scope, name string, window time.Duration) (int, time.Duration, error) {
	key := b.base + ":{" + scope + "}:count:" + name + ":hits"
	reply, err := b.scripts["count"].Run(ctx, b.Client, []string{key}, window.Milliseconds()).Int64Slice()
	if err != nil {
		return 0, 0, err
	}
	return int(reply[0]), time.Duration(reply[1]) * time.Millisecond, nil
}

func (b *backend) Purge(ctx context.Context) (bool, error) {
	due, err := b.scripts["findDue"].Run(ctx, b.Client, b.keys(), usersPerPurge).StringSlice()
	if len(due) == 0 {
		return false, err
	}
	scopes := make([]string, len(due))
	for i, expiryKey := range due {
		scopes[i] = strings.TrimSuffix(strings.TrimPrefix(expiryKey, b.base+":{"), "}:expiry")
	}
	if err := b.scripts["purge"].Run(ctx, b.Client, b.keys(scopes...), store.PurgeBatch).Err(); !errors.Is(err, redis.Nil) {
		return false, err
	}
	return true, nil
}
