// The tools of ../README.md. The test copies this file to a generated project's internal/tools.
package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"time"

	"my-server/internal/runtime/kit"
)

func init() {
	kit.AddTool(catalog, kit.Tool{Name: "pay", Description: "A fixture.", Effect: kit.Write}, (*Services).pay)
	kit.AddTool(catalog, kit.Tool{Name: "book", Description: "A fixture.", Effect: kit.Rerunnable}, (*Services).book)
	kit.AddTool(catalog, kit.Tool{Name: "ledger", Description: "A fixture.", Effect: kit.Read}, (*Services).ledger)
}

type payment struct {
	ID      string  `json:"id"`
	Account string  `json:"account"`
	Ms      float64 `json:"ms"`
}

type receipt struct {
	Receipt string `json:"receipt"`
}

// pay ignores its context on purpose: the guarantees must not depend on a tool's manners.
func (*Services) pay(ctx context.Context, in payment) (receipt, error) {
	body, _ := json.Marshal(map[string]any{"id": in.ID, "key": kit.IdempotencyKey(ctx), "pid": os.Getpid()})
	response, err := http.Post(os.Getenv("PROVIDER_URL"), "application/json", bytes.NewReader(body))
	if err != nil {
		return receipt{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	time.Sleep(time.Duration(in.Ms * float64(time.Millisecond)))
	return receipt{string(text)}, err
}

func (s *Services) book(ctx context.Context, in payment) (receipt, error) {
	paid, err := s.pay(ctx, in)
	if err == nil {
		_, err = kit.Update(ctx, "entry/"+in.ID, func(all *[]string) error { *all = append(*all, paid.Receipt); return nil })
	}
	if err == nil {
		_, err = kit.Update(ctx, "total/"+in.Account, func(total *int) error { *total++; return nil })
	}
	return paid, err
}

type ledgerInput struct {
	Cursor string `json:"cursor,omitempty"`
}

type ledgerPage struct {
	Entries []map[string]any `json:"entries"`
	Cursor  string           `json:"cursor,omitempty"`
}

func (*Services) ledger(ctx context.Context, in ledgerInput) (ledgerPage, error) {
	page, err := kit.List(ctx, kit.Query[any]{Cursor: in.Cursor})
	out := ledgerPage{Cursor: page.Cursor}
	for i, key := range page.Keys {
		out.Entries = append(out.Entries, map[string]any{"key": key, "value": page.Values[i]})
	}
	return out, err
}
