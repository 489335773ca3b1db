// Package stdio serves one local client over standard input and output.
package stdio

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/server/internal/runtime/host"
	"example.com/server/internal/runtime/jsonv"
	"example.com/server/internal/runtime/kit"
	"example.com/server/internal/runtime/settings"
)

// Transport is a host.Transport.
func Transport(settings.Values) (func(context.Context, *kit.Engine) error, error) { return serve, nil }

func serve(ctx context.Context, engine *kit.Engine) error {
	c := &connection{engine: engine, out: host.Stdout, incoming: make(chan jsonrpc.Message), closed: make(chan struct{}), open: map[string]bool{}}
	defer c.Close()
	peer := &kit.Peer{Caller: &kit.Caller{User: kit.LocalUser, Trusted: true}}
	if _, err := engine.MCP.Connect(kit.WithPeer(context.WithoutCancel(ctx), peer), c, nil); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- c.readLines(os.Stdin) }()

	var err error
	select {
	case <-ctx.Done():
	case <-c.closed:
	case err = <-ended:
		c.waitForReplies(time.Second) // A script that pipes its requests in still wants the answers.
	}
	engine.StopAllButWrites()
	draining, cancel := context.WithTimeout(context.Background(), engine.Settings.Drain)
	defer cancel()
	engine.Drain(draining)
	c.waitForReplies(time.Second)
	return err
}

// A connection is an mcp.Transport and its mcp.Connection. Unlike the SDK's, it holds lines to our
// limits, survives one that is not JSON, and sends no response to a cancelled request.
type connection struct {
	engine    *kit.Engine
	incoming  chan jsonrpc.Message
	closed    chan struct{}
	closeOnce sync.Once

	writing sync.Mutex
	out     io.Writer

	mu   sync.Mutex
	open map[string]bool // For the id of each unanswered request: whether its response is wanted.
}

func (c *connection) readLines(in io.Reader) error {
	limit := c.engine.Settings.MaxBodyBytes
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, 4*limit)
	for lines.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")))
		if len(line) == 0 {
			continue
		}
		messages, refused := c.engine.Inspect(line)
		if len(line) > limit {
			refused = &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: fmt.Sprintf("The request is larger than %d bytes.", limit)}
		}
		if refused == nil {
			if decoded, err := jsonrpc.DecodeMessage(bytes.Clone(line)); err == nil {
				c.deliver(messages[0], decoded)
				continue
			}
			refused = &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "Send one JSON-RPC message on each line."}
		}
		c.engine.Log.Warn("message refused", "reason", refused.Message)
		if id := messages[0].ID; id != nil {
			c.writeLine(kit.ErrorResponse(id, refused))
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("reading a line of at most %d bytes from stdin: %w", 4*limit, err)
	}
	return nil
}

func (c *connection) deliver(m kit.Message, decoded jsonrpc.Message) {
	c.mu.Lock()
	if request, ok := decoded.(*jsonrpc.Request); ok && request.IsCall() {
		c.open[keyOf(request.ID)] = true
	} else if key := string(jsonv.Encode(m.Params["requestId"])); m.Method == "notifications/cancelled" && c.open[key] {
		c.open[key] = false
	}
	c.mu.Unlock()
	select {
	case c.incoming <- decoded:
	case <-c.closed:
	}
}

func keyOf(id jsonrpc.ID) string {
	if text, ok := id.Raw().(string); ok {
		return string(jsonv.Encode(text))
	}
	return fmt.Sprint(id.Raw())
}

func (c *connection) waitForReplies(patience time.Duration) {
	for giveUp := time.Now().Add(patience); time.Now().Before(giveUp); time.Sleep(5 * time.Millisecond) {
		c.mu.Lock()
		open := len(c.open)
		c.mu.Unlock()
		if open == 0 {
			return
		}
	}
}

func (c *connection) writeLine(line []byte) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err := c.out.Write(append(line, '\n'))
	return err
}

func (c *connection) Connect(context.Context) (mcp.Connection, error) { return c, nil }

func (c *connection) SessionID() string { return "" }

func (c *connection) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-c.incoming:
		return message, nil
	case <-c.closed:
		return nil, io.EOF
	}
}

func (c *connection) Write(_ context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		key := keyOf(response.ID)
		c.mu.Lock()
		wanted, known := c.open[key]
		c.mu.Unlock()
		defer func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			delete(c.open, key)
		}()
		if known && !wanted {
			return nil
		}
	}
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return c.writeLine(line)
}

func (c *connection) Close() error {
	c.closeOnce.Do(func() { close(c.closed) })
	return nil
}
