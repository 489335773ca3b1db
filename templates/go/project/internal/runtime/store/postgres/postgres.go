// Package postgres keeps the store in PostgreSQL.
package postgres

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/server/internal/runtime/store"
)

//go:embed postgres.sql
var statements string

const diskFull, tooManyConnections = "53100", "53300"

// places holds the values of a statement's {{places}}, quoted.
type places = map[string]string

type backend struct {
	pool  *pgxpool.Pool
	sql   map[string]string
	names places
}

// Open is a store.Opener for postgres:// and postgresql://.
func Open(ctx context.Context, o store.Options) (store.Backend, error) {
	config, err := store.ParseURL(o.URL, pgxpool.ParseConfig)
	if err != nil {
		return nil, err
	}
	config.MaxConns = int32(o.PoolSize)
	config.ConnConfig.ConnectTimeout = store.StartupTimeout
	config.ConnConfig.RuntimeParams["client_encoding"] = "UTF8"
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, err
	}

	// PostgreSQL cuts a name off at 63 bytes, which could give two servers the same tables.
	stem := o.Namespace
	if len(stem) > 40 {
		stem = fmt.Sprintf("%.27s_%.6x", stem, sha256.Sum256([]byte(stem)))
	}
	b := &backend{pool: pool, sql: store.Statements(statements)}
	b.names = places{"now": b.sql["now"]}
	for _, part := range []string{"format", "records", "counts", "commit"} {
		b.names[part] = fmt.Sprintf(`"mcp_%s_%s"`, stem, part)
	}
	if err := b.setUp(ctx); err != nil {
		pool.Close()
		return nil, err
	}
	return b, nil
}

func (b *backend) setUp(ctx context.Context) error {
	rows, err := b.run(ctx, "setUp", places{"timeoutMs": number(store.StartupTimeout.Milliseconds())})
	if err != nil {
		return err
	}
	if string(rows[0][1]) == "off" { // synchronous_commit
		for _, name := range []string{"commit", "commitWithRanges"} {
			b.sql[name] = b.sql["flushCommit"] + ";\n" + b.sql[name]
		}
	}
	version, _ := strconv.Atoi(string(rows[0][0]))
	return store.CheckFormat(version)
}

var escaper = strings.NewReplacer(`\`, `\\`, `'`, `''`)

// quote makes an escape string, which reads the same whatever standard_conforming_strings says.
func quote(text string) string { return "E'" + escaper.Replace(text) + "'" }

func number[N int | int64](n N) string { return strconv.FormatInt(int64(n), 10) }

func array[T any](items []T) string {
	text, _ := json.Marshal(append([]T{}, items...)) // They are plain structs.
	return quote(string(text))
}

// run sends one transaction as one message, and returns the rows of its last statement. The
// database runs it to its end with no further word from us, so a replica that freezes or dies
// holds no lock. That rules out bound parameters, which take several messages.
func (b *backend) run(ctx context.Context, name string, values places) ([][][]byte, error) {
	conn, err := b.pool.Acquire(ctx)
	for codeOf(err) == tooManyConnections && ctx.Err() == nil { // Wait for one of those that we have.
		time.Sleep(5*time.Millisecond + rand.N(20*time.Millisecond))
		conn, err = b.pool.Acquire(ctx)
	}
	if err != nil {
		return nil, err
	}
	defer conn.Release()

	all := places{"timeoutMs": number(store.Timeout.Milliseconds())}
	maps.Copy(all, b.names)
	maps.Copy(all, values)
	results, err := conn.Conn().PgConn().Exec(ctx, store.Fill(b.sql["begin"]+";\n"+b.sql[name], all)).ReadAll()
	if codeOf(err) == diskFull {
		return nil, fmt.Errorf("%w: %w", store.ErrFull, err)
	} else if err != nil {
		conn.Conn().Close(ctx) // It may lead to a primary that has been replaced.
		return nil, err
	}
	return results[len(results)-1].Rows, nil
}

func codeOf(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return ""
}

func (b *backend) Get(ctx context.Context, scope, key string) (store.Entry, error) {
	rows, err := b.run(ctx, "get", places{"scope": quote(scope), "key": quote(key)})
	if len(rows) == 0 {
		return store.Entry{}, err
	}
	return store.Entry{Key: key, Value: string(rows[0][0]), Version: string(rows[0][1])}, nil
}

func (b *backend) List(ctx context.Context, scope, from, to string, limit int) ([]store.Entry, error) {
	rows, err := b.run(ctx, "listFitting", places{
		"scope":    quote(scope),
		"from":     quote(from),
		"to":       quote(to),
		"limit":    number(limit),
		"maxBytes": number(store.BatchBytes),
	})
	entries := make([]store.Entry, len(rows))
	for i, row := range rows {
		entries[i] = store.Entry{Key: string(row[0]), Value: string(row[1]), Version: string(row[2])}
	}
	return entries, err
}

func (b *backend) Commit(ctx context.Context, scope string, c store.Commit) (bool, error) {
	name := "commit"
	if len(c.Ranges) > 0 {
		name = "commitWithRanges"
	}
	rows, err := b.run(ctx, name, places{
		"scope":   quote(scope),
		"version": quote(c.Version),
		"checks":  array(c.Checks),
		"ranges":  array(c.Ranges),
		"writes":  array(c.Writes),
	})
	return err == nil && string(rows[0][0]) == "t", err
}

func (b *backend) Count(ctx context.Context, scope, name string, window time.Duration) (int, time.Duration, error) {
	rows, err := b.run(ctx, "count", places{"scope": quote(scope), "key": quote(name), "windowMs": number(window.Milliseconds())})
	if err != nil {
		return 0, 0, err
	}
	hits, _ := strconv.Atoi(string(rows[0][0]))
	reset, err := time.ParseDuration(string(rows[0][1]) + "ms")
	return hits, reset, err
}

func (b *backend) Purge(ctx context.Context) (more bool, err error) {
	for _, table := range []string{"records", "counts"} {
		rows, err := b.run(ctx, "purge", places{"table": b.names[table], "limit": number(store.PurgeBatch)})
		if err != nil {
			return false, err
		}
		more = more || len(rows) == store.PurgeBatch
	}
	return more, nil
}

func (b *backend) Close() error {
	b.pool.Close()
	return nil
}
