// The probe tools of ../README.md. The test copies this file to a generated project's internal/tools.
package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"my-server/internal/runtime/kit"
)

func init() {
	for _, tool := range []kit.Tool{
		{Name: "probe_read", Effect: kit.Read},
		{Name: "probe_idempotent", Effect: kit.Idempotent},
		{Name: "probe_rerunnable", Effect: kit.Rerunnable},
		{Name: "probe_write", Effect: kit.Write},
		{Name: "probe_brief", Effect: kit.Write, Timeout: 500 * time.Millisecond},
		{Name: "probe_scoped", Effect: kit.Read, Scopes: []string{"probe:use"}},
		{Name: "probe_limited", Effect: kit.Read, RateLimit: 4},
	} {
		tool.Description = "A probe."
		kit.AddTool(catalog, tool, (*Services).obey)
	}
	kit.AddTool(catalog, kit.Tool{Name: "probe_text", Description: "A probe.", Effect: kit.Read},
		func(s *Services, ctx context.Context, in probeInput) (string, error) {
			out, err := s.obey(ctx, in)
			return out.Text, err
		})
	kit.AddTool(catalog, kit.Tool{Name: "probe_media", Description: "A probe.", Effect: kit.Write, Media: true},
		func(s *Services, ctx context.Context, in probeInput) (probeOutput, error) {
			kit.Attach(ctx, &mcp.ImageContent{Data: []byte("png"), MIMEType: "image/png"})
			return s.obey(ctx, in)
		})
}

type probeInput struct {
	ID     string `json:"id"`
	Amount *int   `json:"amount,omitempty"`
	Note   string `json:"note,omitempty"`
	Lines  []struct {
		Quantity int `json:"quantity"`
	} `json:"lines,omitempty"`
}

type probeOutput struct {
	N    int    `json:"n"`
	Text string `json:"text,omitempty"`
}

type probeOrder struct {
	Run, Do, Key, Text string
	Number             int
}

func report(fields map[string]any) (order probeOrder, err error) {
	body, _ := json.Marshal(fields)
	response, err := http.Post(os.Getenv("PROBE_URL"), "application/json", bytes.NewReader(body))
	if err != nil {
		return order, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&order)
	return order, err
}

func (*Services) obey(ctx context.Context, in probeInput) (probeOutput, error) {
	order, err := report(map[string]any{"input": in, "user": kit.User(ctx), "key": kit.IdempotencyKey(ctx)})
	for err == nil {
		var value any
		switch order.Do {
		case "get":
			if value, err = kit.Get[int](ctx, order.Key); errors.Is(err, kit.ErrNotFound) {
				value, err = nil, nil
			}
		case "set":
			err = kit.Set(ctx, order.Key, order.Number)
		case "add":
			value, err = kit.Update(ctx, order.Key, func(n *int) error { *n++; return nil })
		case "list":
			var page kit.Page[int]
			page, err = kit.List(ctx, kit.Query[int]{Prefix: order.Key})
			value = page.Keys
		case "progress":
			kit.Progress(ctx, float64(order.Number), 0, "")
		case "print":
			fmt.Println(order.Text)
		case "stopped":
			value = ctx.Err() != nil
		case "refuse":
			return probeOutput{}, kit.Errorf("%s", order.Text)
		case "crash":
			panic(order.Text)
		default:
			return probeOutput{order.Number, order.Text}, nil
		}
		if err == nil {
			order, err = report(map[string]any{"run": order.Run, "value": value})
		}
	}
	return probeOutput{}, err
}
