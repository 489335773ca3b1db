package kit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"example.com/server/internal/runtime/jsonv"
	"example.com/server/internal/runtime/store"
)

// A Handle is a type of state that lives between calls, such as a basket. The model holds only an
// id. To anyone but its owner, that id looks like one that never existed.
type Handle[T any] struct{ handleType }

type handleType struct {
	name, createdBy string
	idle            time.Duration
}

var handleTypes []handleType

// NewHandle declares a type of handle, which expires after idle without use. createdBy names the
// tool that makes one. Call it for a package-level variable: it panics if the declaration is wrong.
func NewHandle[T any](name, createdBy string, idle time.Duration) Handle[T] {
	for _, other := range handleTypes {
		if other.name == name {
			panic(fmt.Sprintf("kit: the handle %q is declared twice", name))
		}
	}
	if !validName.MatchString(name) || idle < time.Second {
		panic(fmt.Sprintf("kit: the handle %q needs a plain name, and a second or more to live", name))
	}
	h := handleType{name, createdBy, idle}
	handleTypes = append(handleTypes, h)
	return Handle[T]{h}
}

func lifetimesOfHandlesFrom(tool string) (sentences string) {
	for _, h := range handleTypes {
		if h.createdBy != tool {
			continue
		}
		size, unit := time.Second, "seconds"
		if h.idle%time.Hour == 0 {
			size, unit = time.Hour, "hours"
		} else if h.idle%time.Minute == 0 {
			size, unit = time.Minute, "minutes"
		}
		if h.idle == size {
			unit = strings.TrimSuffix(unit, "s")
		}
		sentences += fmt.Sprintf(" The %s expires after %d %s without use.", h.name, int64(h.idle/size), unit)
	}
	return sentences
}

type handleRecord struct {
	Value     json.RawMessage `json:"value"`
	TouchedAt int64           `json:"touchedAt"`
}

func (h handleType) key(id string) string {
	if !validName.MatchString(id) {
		id = ""
	}
	return "handle:" + h.name + ":" + id
}

// A read prolongs a handle's life only once per hundredth of its idle time, or readers would
// starve writers. So the record lives that much longer.
func (h handleType) lifetime() time.Duration { return h.idle + h.idle/100 }

func (h Handle[T]) load(ctx context.Context, tx *store.Tx, id string) (value T, stale bool, err error) {
	text, err := tx.Get(ctx, h.key(id))
	if err != nil {
		return value, false, err
	} else if text == "" {
		return value, false, midwayf("Unknown or expired %s. Make a new one with %s.", h.name, h.createdBy)
	}
	record, err := jsonv.Unmarshal[handleRecord](text)
	if err == nil {
		value, err = jsonv.Unmarshal[T](string(record.Value))
	}
	return value, time.Since(time.UnixMilli(record.TouchedAt)) > h.idle/100, err
}

// save keeps the record's other fields, and its value too if that is nil.
func (h handleType) save(ctx context.Context, tx *store.Tx, id string, value []byte, isNew bool) error {
	fields := map[string]json.RawMessage{}
	if !isNew {
		text, err := tx.Get(ctx, h.key(id)) // The transaction has read it already.
		if err = errors.Join(err, json.Unmarshal([]byte(text), &fields)); err != nil {
			return err
		}
	}
	if value != nil {
		fields["value"] = value
	}
	fields["touchedAt"] = fmt.Append(nil, time.Now().UnixMilli())
	text, err := jsonv.Marshal(fields)
	if err != nil {
		return err
	}
	return frameOf(ctx).save(tx, h.key(id), text, h.lifetime())
}

// Create stores a value for the caller, and returns its new id.
func (h Handle[T]) Create(ctx context.Context, value T) (string, error) {
	text, err := encode(value)
	if err != nil {
		return "", err
	}
	id := store.NewID()
	return id, frameOf(ctx).change(ctx, h.key(id), func(tx *store.Tx) error { return h.save(ctx, tx, id, text, true) })
}

// Get returns the value of an id. For an unknown one, the error tells the model what to do.
func (h Handle[T]) Get(ctx context.Context, id string) (T, error) {
	f := frameOf(ctx)
	unlock, err := f.txKeys.lock(ctx, h.key(id))
	if err != nil {
		var none T
		return none, err
	}
	defer unlock()
	tx := f.reader()
	value, stale, err := h.load(ctx, tx, id)
	if err == nil && stale {
		if err = h.save(ctx, tx, id, nil, false); err == nil && tx != f.tx {
			// After a conflict, another call has prolonged it. And if the store is full or
			// read-only, what was read is still good.
			tx.Commit(ctx, store.Commit{})
		}
	}
	return value, err
}

// Update changes the value of an id, and returns the new one. No concurrent change is lost, so
// change may be called more than once.
func (h Handle[T]) Update(ctx context.Context, id string, change func(*T) error) (T, error) {
	var value T
	err := frameOf(ctx).change(ctx, h.key(id), func(tx *store.Tx) (err error) {
		if value, _, err = h.load(ctx, tx, id); err != nil {
			return err
		}
		if err := change(&value); err != nil {
			return err
		}
		text, err := encode(value)
		if err != nil {
			return err
		}
		return h.save(ctx, tx, id, text, false)
	})
	return value, err
}

// Take returns the value of an id and deletes it, so that only one call gets it.
func (h Handle[T]) Take(ctx context.Context, id string) (T, error) {
	var value T
	err := frameOf(ctx).change(ctx, h.key(id), func(tx *store.Tx) (err error) {
		if value, _, err = h.load(ctx, tx, id); err != nil {
			return err
		}
		return tx.Write(store.Write{Key: h.key(id)})
	})
	return value, err
}
