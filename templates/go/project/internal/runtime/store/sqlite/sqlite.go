// Package sqlite keeps the store in one file, which the processes of one machine can share.
package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"example.com/server/internal/runtime/store"
)

//go:embed sqlite.sql
var statements string

type backend struct {
	*queue
	sql map[string]string
}

// Open is a store.Opener for sqlite: and sqlite:PATH.
func Open(ctx context.Context, o store.Options) (store.Backend, error) {
	path, err := pathOf(o)
	if err != nil {
		return nil, err
	}
	// The file holds users' data, so only its owner may read it.
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		file.Close()
	}
	// The journal stays SQLite's default, never WAL, as the store format says.
	dsn := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "_txlock=exclusive&_pragma=busy_timeout(5)",
	}
	db, err := sql.Open("sqlite", dsn.String())
	if err != nil {
		return nil, err
	}

	names := map[string]string{}
	for _, part := range []string{"format", "records", "expiry"} {
		names[part] = fmt.Sprintf(`"mcp_%s_%s"`, o.Namespace, part)
	}
	b := &backend{newQueue(db), store.Statements(store.Fill(statements, names))}
	if err := b.setUp(ctx, names["format"]); err != nil {
		b.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return b, nil
}

func pathOf(o store.Options) (string, error) {
	if path := strings.TrimPrefix(o.URL[len("sqlite:"):], "//"); filepath.IsAbs(path) {
		return path, nil
	} else if path != "" {
		return filepath.Abs(filepath.Join(o.Root, path))
	}
	home, err := os.UserHomeDir()
	folder := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
	switch runtime.GOOS {
	case "windows":
		folder = cmp.Or(os.Getenv("LOCALAPPDATA"), filepath.Join(home, "AppData", "Local"))
	case "darwin":
		folder = filepath.Join(home, "Library", "Application Support")
	}
	if err != nil && !filepath.IsAbs(folder) {
		return "", fmt.Errorf("%w, so name a file: sqlite:PATH", err)
	}
	name := o.Namespace
	if o.ProjectID != "" {
		name += "-" + o.ProjectID
	}
	return filepath.Abs(filepath.Join(folder, "mcp-servers", name+".sqlite"))
}

// setUp creates the tables unless they are there. A file that has them opens without a write.
func (b *backend) setUp(ctx context.Context, formatTable string) error {
	readFormat := func(tx *sql.Tx) error {
		var version int
		if err := tx.QueryRow(b.sql["hasFormat"], formatTable).Scan(new(int)); err != nil {
			return err
		}
		if err := tx.QueryRow(b.sql["readFormat"]).Scan(&version); err != nil {
			return err
		}
		return store.CheckFormat(version)
	}
	if err := b.do(ctx, reads, readFormat); !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	return b.do(ctx, writes, func(tx *sql.Tx) error {
		err := readFormat(tx)
		if errors.Is(err, sql.ErrNoRows) {
			_, err = tx.Exec(b.sql["createFormat"] + ";" + b.sql["createRecords"])
		}
		return err
	})
}

func now() int64 { return time.Now().UnixMilli() }

func (b *backend) get(tx *sql.Tx, scope, key string) (store.Entry, error) {
	entry := store.Entry{Key: key}
	err := tx.QueryRow(b.sql["get"], scope, now(), key).Scan(&entry.Value, &entry.Version)
	if errors.Is(err, sql.ErrNoRows) {
		return store.Entry{}, nil
	}
	return entry, err
}

func (b *backend) Get(ctx context.Context, scope, key string) (store.Entry, error) {
	return query(ctx, b.queue, reads, func(tx *sql.Tx) (store.Entry, error) { return b.get(tx, scope, key) })
}

func (b *backend) List(ctx context.Context, scope, from, to string, limit int) ([]store.Entry, error) {
	return query(ctx, b.queue, reads, func(tx *sql.Tx) (entries []store.Entry, err error) {
		rows, err := tx.Query(b.sql["list"], scope, now(), from, to, limit)
		if err != nil {
			return nil, err
		}
		defer rows.Close()
		for size := 0; size < store.BatchBytes && rows.Next(); {
			var entry store.Entry
			if err := rows.Scan(&entry.Key, &entry.Value, &entry.Version); err != nil {
				return nil, err
			}
			entries = append(entries, entry)
			size += len(entry.Value)
		}
		return entries, rows.Err()
	})
}

func (b *backend) Commit(ctx context.Context, scope string, c store.Commit) (bool, error) {
	return query(ctx, b.queue, mode(len(c.Writes) > 0), func(tx *sql.Tx) (ok bool, err error) {
		for _, check := range c.Checks {
			if entry, err := b.get(tx, scope, check.Key); err != nil || entry.Version != check.Version {
				return false, err
			}
		}
		for _, r := range c.Ranges {
			var count int
			err := tx.QueryRow(b.sql["countRange"], scope, now(), r.From, r.To, r.Count+1).Scan(&count)
			if err != nil || count != r.Count {
				return false, err
			}
		}
		for _, w := range c.Writes {
			if w.Value == "" {
				_, err = tx.Exec(b.sql["remove"], scope, w.Key)
			} else {
				expires := sql.NullInt64{Int64: now() + w.TTLMs, Valid: w.TTLMs > 0}
				_, err = tx.Exec(b.sql["put"], scope, w.Key, w.Value, c.Version, expires)
			}
			if err != nil {
				return false, err
			}
		}
		return true, nil
	})
}

func (b *backend) Purge(ctx context.Context) (bool, error) {
	return query(ctx, b.queue, writes, func(tx *sql.Tx) (bool, error) {
		result, err := tx.Exec(b.sql["purge"], now(), store.PurgeBatch)
		if err != nil {
			return false, err
		}
		purged, err := result.RowsAffected()
		return purged == store.PurgeBatch, err
	})
}
