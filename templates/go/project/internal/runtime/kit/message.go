package kit

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"example.com/server/internal/runtime/jsonv"
)

// Every reply repeats the id, and URIs are matched against templates by regular expressions.
const maxIDChars, maxURIChars = 256, 2048

// A Message is what a transport needs to know of a JSON-RPC message before the SDK gets it.
type Message struct {
	ID     any // A string or a json.Number, or nil if there is none that is safe to repeat.
	Method string
	Params map[string]any // Without arguments and _meta.
}

// Inspect holds a request's body to the limits, and returns its messages. Only a legacy client
// may send several.
func (e *Engine) Inspect(body []byte) ([]Message, *jsonrpc.Error) {
	budget := jsonv.Budget{Max: e.Settings.MaxElements, Skip: []string{"arguments", "_meta"}}
	parsed, err := budget.Parse(string(body), 0)
	if errors.Is(err, jsonv.ErrSyntax) {
		return []Message{{}}, &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: "Parse error: the request is not JSON."}
	}
	batch, _ := parsed.([]any)
	if len(batch) == 0 {
		batch = []any{parsed}
	}
	messages := make([]Message, len(batch))
	for i, item := range batch {
		m := &messages[i]
		fields, _ := item.(map[string]any)
		m.Method, _ = fields["method"].(string)
		m.Params, _ = fields["params"].(map[string]any)
		if m.ID = RequestID(fields["id"]); m.ID == nil && fields["id"] != nil {
			err = jsonv.LimitError(fmt.Sprintf("An id is a number, or a string of at most %d characters.", maxIDChars))
		}
		if uri, _ := m.Params["uri"].(string); len(uri) > maxURIChars {
			err = jsonv.LimitError(fmt.Sprintf("A URI has at most %d characters.", maxURIChars))
		} else if len(m.Method) > maxIDChars {
			err = jsonv.LimitError("There is no such method.")
		} else if fields["jsonrpc"] != "2.0" && err == nil {
			err = jsonv.LimitError("This is not a JSON-RPC 2.0 message.")
		}
	}
	if err != nil {
		return messages, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: err.Error()}
	}
	return messages, nil
}

// RequestID returns value if it can be the id of a request, and otherwise nil.
func RequestID(value any) any {
	if text, ok := value.(string); ok && len(text) <= maxIDChars {
		return value
	} else if number, ok := value.(json.Number); ok && len(number) <= maxIDChars {
		return value
	}
	return nil
}

// ErrorResponse returns the JSON-RPC response that refuses the request with this id, which may be nil.
func ErrorResponse(id any, err *jsonrpc.Error) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, jsonv.Encode(id), err.Code, jsonv.Canonical(err.Message))
}
