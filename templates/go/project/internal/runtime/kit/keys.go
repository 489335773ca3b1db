package kit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/server/internal/runtime/jsonv"
	"example.com/server/internal/runtime/store"
)

const (
	keyLifetime = 24 * time.Hour
	// waitForFirst is how long a second call with a key waits for the first.
	waitForFirst = 5 * time.Second
)

// A keyRecord says what an idempotency key has been used for. Without a Result, its call has not ended.
type keyRecord struct {
	Fingerprint string          `json:"fingerprint"`       // Of the arguments, after FromText.
	Sent        string          `json:"sent,omitempty"`    // Of the arguments exactly as sent, if any text was converted.
	Meaning     string          `json:"meaning,omitempty"` // Of the arguments without those that count as absent.
	At          int64           `json:"at"`
	Forward     string          `json:"forward,omitempty"` // IdempotencyKey, unless that is the record's name.
	Result      json.RawMessage `json:"result,omitempty"`
	Task        string          `json:"task,omitempty"` // From a runtime that has long-running tools.

	stored store.Entry // What it was read from, if anything.
}

// runOnce runs a Rerunnable or Write call, or answers from the record that its key already has.
// The states of a key read from top to bottom.
func (c *call) runOnce(ctx context.Context) (answer, error) {
	name, err := c.recordName(ctx)
	if err != nil {
		return answer{}, err
	}
	giveUp := time.Now().Add(waitForFirst)
	for round := 0; ; round++ {
		var record *keyRecord
		// Most keys are new, so a call tries its claim first, and looks only if that fails.
		if round > 0 || c.invalid != nil {
			if record, err = c.readRecord(ctx, name); err != nil {
				return answer{}, err
			}
		}
		if record != nil {
			switch {
			case !c.isRetryOf(record):
				return answer{}, c.otherArguments(record)
			case record.Task != "":
				return answer{}, outcomeUnknown("The tool has changed since the first call with this key.")
			case record.Result != nil:
				return record.replay()
			}

			// Running: its lease is alive.
			if lease, err := c.scope.Get(ctx, "lease:"+name); err != nil {
				return answer{}, err
			} else if lease.Version != "" && time.Now().After(giveUp) {
				return answer{}, &refusal{"in_progress", "The first call with this idempotency_key is still running. Retry with the same key.", time.Second}
			} else if lease.Version != "" {
				time.Sleep(min(5*time.Millisecond<<min(round, 6), 200*time.Millisecond))
				continue
			}

			// Abandoned. A Write is never taken over, so that its late result can still land.
			if c.tool.Effect == Write {
				if again, err := c.scope.Get(ctx, "call:"+name); err != nil {
					return answer{}, err
				} else if again.Version != record.stored.Version {
					continue // It ended between the reads.
				}
				return answer{}, outcomeUnknown("The first call with this key left no result.")
			}
		}

		// Unused, or abandoned by a Rerunnable call.
		if c.invalid != nil {
			return answer{}, c.invalid
		}
		if record == nil {
			if record, err = c.newRecord(ctx, name); err != nil {
				return answer{}, err
			}
		}
		record.At = time.Now().UnixMilli()
		if result, err := c.claimAndRun(ctx, name, record); result != nil || err != nil {
			return answer{result: result}, err
		}
	}
}

func (c *call) readRecord(ctx context.Context, name string) (*keyRecord, error) {
	entry, err := c.scope.Get(ctx, "call:"+name)
	if err != nil || entry.Version == "" {
		return nil, err
	}
	record, err := jsonv.Unmarshal[keyRecord](entry.Value)
	record.stored = entry
	return &record, err
}

func (c *call) newRecord(ctx context.Context, name string) (*keyRecord, error) {
	record := &keyRecord{Fingerprint: jsonv.Digest(c.args)}
	if c.sent != record.Fingerprint {
		record.Sent = c.sent
	}
	if meant := c.tool.input.Meant(c.args); len(meant) != len(c.args) {
		record.Meaning = jsonv.Digest(meant)
	}
	forward, err := c.forwardedKey(ctx, c.peer.Caller.User, name, cmp.Or(record.Meaning, record.Fingerprint))
	if forward != name {
		record.Forward = forward
	}
	return record, err
}

// write returns the write of a record. One that was taken over keeps the fields that we do not know.
func (r keyRecord) write(key string, result *mcp.CallToolResult) (_ store.Write, err error) {
	if result != nil {
		if r.Result, err = jsonv.Marshal(result); err != nil {
			return store.Write{}, err
		}
	}
	text, err := jsonv.Marshal(r)
	if err == nil && r.stored.Value != "" {
		var fields map[string]json.RawMessage
		if err = errors.Join(json.Unmarshal([]byte(r.stored.Value), &fields), json.Unmarshal(text, &fields)); err == nil {
			text, err = jsonv.Marshal(fields)
		}
	}
	return store.Put(key, text, keyLifetime), err
}

func (r *keyRecord) replay() (answer, error) {
	result := new(mcp.CallToolResult)
	var raw struct{ StructuredContent json.RawMessage } // The SDK's struct would reorder it.
	if err := errors.Join(json.Unmarshal(r.Result, result), json.Unmarshal(r.Result, &raw)); err != nil {
		return answer{}, fmt.Errorf("reading a stored result: %w", err)
	}
	if raw.StructuredContent != nil {
		result.StructuredContent = raw.StructuredContent
	}
	return answer{result, time.UnixMilli(r.At)}, nil
}

func (c *call) isRetryOf(r *keyRecord) bool {
	// Which text is converted depends on the schema, and a deploy may have changed that.
	return cmp.Or(r.Sent, r.Fingerprint) == c.sent || c.sameArguments(r, c.args)
}

func (c *call) sameArguments(r *keyRecord, args map[string]any) bool {
	return r.Fingerprint == jsonv.Digest(args) || cmp.Or(r.Meaning, r.Fingerprint) == jsonv.Digest(c.tool.input.Meant(args))
}

// otherArguments tells the model that its first call counts, or it would make the operation again.
func (c *call) otherArguments(r *keyRecord) error {
	state := "already began, and may have happened"
	if r.Result != nil {
		state = "already happened"
	}
	first := fmt.Sprintf("The first call with this idempotency_key %s, at %s. This one did nothing", state, isoTime(time.UnixMilli(r.At)))

	var undeclared []string
	wrong, _ := c.invalid.(invalidArguments)
	for _, issue := range wrong.issues {
		if issue.Undeclared {
			deleteAt(c.args, issue.Path)
			undeclared = append(undeclared, strings.Join(issue.Path, "."))
		}
	}
	if undeclared != nil && c.sameArguments(r, c.args) {
		return refusef("key_reused", "%s, since it adds what the tool does not declare: %.500s. "+
			"Drop that and send the same key again, to get the first call's result.", first, strings.Join(undeclared, ", "))
	}
	return refusef("key_reused", "%s, since it has other arguments. Send the first ones again to get that call's result. "+
		"A new key would make a second operation, so use a new key only if that is what you want.", first)
}

func deleteAt(value any, path []string) {
	switch v := value.(type) {
	case []any:
		i, _ := strconv.Atoi(path[0])
		deleteAt(v[i], path[1:])
	case map[string]any:
		if len(path) == 1 {
			delete(v, path[0])
		} else {
			deleteAt(v[path[0]], path[1:])
		}
	}
}
