package kit

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"time"

	"example.com/server/internal/runtime/jsonv"
	"example.com/server/internal/runtime/store"
)

// The functions in this file reach the caller's own records, and nobody else's. Values are kept as
// JSON, and a key is any text of at most 200 characters.

const (
	dataPrefix  = "data:"
	maxKeyChars = 200
	maxPage     = 1000
)

// Get returns the value of a key, or [ErrNotFound].
func Get[T any](ctx context.Context, key string) (value T, err error) {
	stored, err := encodeKey(key)
	if err != nil {
		return value, err
	}
	text, err := frameOf(ctx).reader().Get(ctx, stored)
	if text == "" {
		return value, cmp.Or(err, ErrNotFound)
	}
	return jsonv.Unmarshal[T](text)
}

// A WriteOption changes how a value is stored.
type WriteOption func(ttl *time.Duration)

// TTL makes a value expire. A later write without it keeps the value for good.
func TTL(d time.Duration) WriteOption {
	return func(ttl *time.Duration) { *ttl = max(d, time.Millisecond) }
}

// Set stores a value under a key.
func Set(ctx context.Context, key string, value any, options ...WriteOption) error {
	return put(ctx, key, options, func(*store.Tx, string) (any, error) { return value, nil })
}

// Update changes the value of a key, which starts as the zero value, and returns the new one. No
// concurrent change is lost, so change may be called more than once.
func Update[T any](ctx context.Context, key string, change func(*T) error, options ...WriteOption) (T, error) {
	var value T
	err := put(ctx, key, options, func(tx *store.Tx, stored string) (any, error) {
		text, err := tx.Get(ctx, stored)
		if err != nil {
			return nil, err
		}
		if value, err = jsonv.Unmarshal[T](cmp.Or(text, "null")); err == nil {
			err = change(&value)
		}
		return value, err
	})
	return value, err
}

func put(ctx context.Context, key string, options []WriteOption, produce func(*store.Tx, string) (any, error)) error {
	stored, err := encodeKey(key)
	if err != nil {
		return err
	}
	var ttl time.Duration
	for _, option := range options {
		option(&ttl)
	}
	f := frameOf(ctx)
	return f.change(ctx, stored, func(tx *store.Tx) error {
		value, err := produce(tx, stored)
		if err != nil {
			return err
		}
		text, err := encode(value)
		if err != nil {
			return err
		}
		return f.save(tx, stored, text, ttl)
	})
}

// Delete removes a key, if it is there.
func Delete(ctx context.Context, key string) error {
	stored, err := encodeKey(key)
	if err != nil {
		return err
	}
	return frameOf(ctx).change(ctx, stored, func(tx *store.Tx) error { return tx.Write(store.Write{Key: stored}) })
}

// A Query selects a page of records.
type Query[T any] struct {
	Prefix string
	Where  func(T) bool // Optional.
	Cursor string       // From the page before.
	Limit  int          // At most 1,000. The default is 100.
}

// A Page holds records in the order of their keys.
type Page[T any] struct {
	Keys   []string
	Values []T
	Cursor string // Empty on the last page.
}

// List returns one page of records. A page that is larger than four of the largest records is an error.
func List[T any](ctx context.Context, q Query[T]) (page Page[T], err error) {
	limit := cmp.Or(q.Limit, 100)
	if limit < 1 || limit > maxPage {
		return page, fmt.Errorf("a list's limit is from 1 to %d, not %d", maxPage, limit)
	}
	prefix, err := encodeKey(q.Prefix)
	if err != nil {
		return page, err
	}
	after, err := keyOfCursor(q.Cursor)
	if err != nil {
		return page, err
	}

	f := frameOf(ctx)
	chars, maxChars := 0, largestRecords*f.Settings.MaxRecordChars
	var lastKept string
	// One record more than the page holds tells whether another page follows.
	for batch := limit + 1; ctx.Err() == nil; batch = min(4*batch, maxPage) {
		entries, last, err := f.reader().List(ctx, prefix, after, batch)
		if err != nil {
			return Page[T]{}, err
		}
		for _, entry := range entries {
			value, err := jsonv.Unmarshal[T](entry.Value)
			if err != nil {
				return Page[T]{}, fmt.Errorf("reading %q: %w", decodeKey(entry.Key), err)
			}
			if q.Where != nil && !q.Where(value) {
				continue
			}
			if len(page.Keys) == limit {
				page.Cursor = cursorAfter(lastKept)
				return page, nil
			}
			// A shorter page would look whole to a caller who expects few records and ignores the cursor.
			if chars += jsonv.Len(entry.Value); chars > maxChars {
				return Page[T]{}, midwayf("That is too much to list: a page holds at most %d characters, "+
					"and only %d of these records fit. Ask for fewer.", maxChars, len(page.Keys))
			}
			page.Keys, page.Values = append(page.Keys, decodeKey(entry.Key)), append(page.Values, value)
			lastKept = entry.Key
		}
		if last == "" {
			return page, nil
		}
		after = last
	}
	return Page[T]{}, context.Cause(ctx)
}

// encodeKey spells any text as printable ASCII, keeping its order and its prefixes.
func encodeKey(key string) (string, error) {
	if jsonv.Len(key) > maxKeyChars {
		return "", fmt.Errorf("a store key has at most %d characters", maxKeyChars)
	}
	stored := []byte(dataPrefix)
	for unit := range jsonv.Units(key) {
		switch {
		case unit < '!':
			stored = fmt.Appendf(stored, " %04x", unit)
		case unit > '}':
			stored = fmt.Appendf(stored, "~%04x", unit)
		default:
			stored = append(stored, byte(unit))
		}
	}
	return string(stored), nil
}

func decodeKey(stored string) string {
	var key []byte
	for rest := strings.TrimPrefix(stored, dataPrefix); rest != ""; {
		if (rest[0] == ' ' || rest[0] == '~') && len(rest) >= 5 {
			unit, _ := strconv.ParseUint(rest[1:5], 16, 16)
			key, rest = jsonv.AppendUnit(key, uint16(unit)), rest[5:]
		} else {
			key, rest = append(key, rest[0]), rest[1:]
		}
	}
	return string(key)
}

func cursorAfter(stored string) string { return base64.RawURLEncoding.EncodeToString([]byte(stored)) }

// keyOfCursor reads a cursor. It comes back from the model, so a wrong one is the model's to correct.
func keyOfCursor(cursor string) (string, error) {
	decoded, err := base64.RawURLEncoding.DecodeString(cursor)
	key := string(decoded)
	isOdd := func(r rune) bool { return r < ' ' || r > '~' }
	if cursor != "" && (err != nil || !strings.HasPrefix(key, dataPrefix) || len(key) > 1024 || strings.ContainsFunc(key, isOdd)) {
		return "", midwayf("That cursor is not valid. Pass one from an earlier page, or leave it out.")
	}
	return key, nil
}
