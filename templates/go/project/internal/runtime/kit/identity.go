package kit

import (
	"context"

	"example.com/server/internal/runtime/jsonv"
	"example.com/server/internal/runtime/store"
)

// Identity tells this server from others that run the same code. Every install has the user
// "local", and models pick the same keys again and again, so their calls must be kept apart.
type Identity struct {
	ProjectID string
	// Personal is set for a server that someone runs for themselves.
	Personal bool
	// Configuration is the digest of the author's settings that were given to a personal server, if any.
	Configuration string
	// Machine names the machine and its user, if the store does not outlive the process.
	Machine string
}

func (id Identity) isLocal(user string) bool { return id.Personal && user == LocalUser }

// recordName names the record of this call's key. It is unique to server, user, tool and key.
func (c *call) recordName(ctx context.Context) (string, error) {
	parts := []any{c.Settings.Namespace, c.scope.ID, c.tool.Name, c.sentKey}
	shared := jsonv.Digest(parts)
	if !c.Identity.isLocal(c.peer.Caller.User) || c.Identity.Configuration == "" {
		return shared, nil
	}
	// Version 0.1 knew no configurations. Its records have no Forward, and a retry must find them.
	own := jsonv.Digest(append(parts, c.Identity.Configuration))
	if old, err := c.readRecord(ctx, shared); err != nil || old == nil || old.Forward != "" {
		return own, err
	}
	if record, err := c.readRecord(ctx, own); err != nil || record != nil {
		return own, err
	}
	return shared, nil
}

// forwardedKey is IdempotencyKey for a new call. Another install may forward its own to the same API.
func (e *Engine) forwardedKey(ctx context.Context, user, name, meaning string) (string, error) {
	switch id := e.Identity; {
	case !id.isLocal(user) && id.ProjectID == "":
		return name, nil
	case id.Machine == "":
		install, err := e.install(ctx)
		return jsonv.Digest([]any{name, install}), err
	case id.isLocal(user):
		return jsonv.Digest([]any{name, id.Machine, meaning}), nil
	default:
		return jsonv.Digest([]any{name, id.ProjectID, meaning}), nil
	}
}

// install returns the store's own random id, which the first replica that needs it makes.
func (e *Engine) install(ctx context.Context) (string, error) {
	const key = "install"
	for e.installID.Load() == nil {
		scope := store.ServerScope(e.Store)
		entry, err := scope.Get(ctx, key)
		if err == nil && entry.Version == "" {
			write := store.Put(key, jsonv.Canonical(store.NewID()), 0)
			_, err = scope.Commit(ctx, store.Commit{Checks: []store.Check{{Key: key}}, Writes: []store.Write{write}})
		} else if err == nil {
			var id string
			if id, err = jsonv.Unmarshal[string](entry.Value); err == nil {
				e.installID.Store(&id)
			}
		}
		if err != nil {
			return "", err
		}
	}
	return *e.installID.Load(), nil
}
