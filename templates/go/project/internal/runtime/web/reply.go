package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// heartbeat keeps proxies from closing the connection of a slow call.
	heartbeat = 15 * time.Second
	// Clients that stop reading may hold this many bytes of replies, each for this long.
	unsentBudget, sendTimeout = 64 << 20, time.Minute
	largeReply                = 64 << 10
)

// A reply is the http.ResponseWriter that the SDK writes its JSON to. It sends that as it is, or
// turns into an event stream when a notification or a heartbeat is due first.
type reply struct {
	w                      http.ResponseWriter
	takesJSON, takesStream bool
	unsent                 *atomic.Int64

	// What the SDK has written.
	header http.Header
	status int
	body   bytes.Buffer

	mu               sync.Mutex
	streaming, ended bool
	denied           *denial
}

func newReply(w http.ResponseWriter, accept []string, unsent *atomic.Int64) *reply {
	r := &reply{w: w, unsent: unsent, header: http.Header{}}
	for item := range strings.SplitSeq(strings.ToLower(cmp.Or(strings.Join(accept, ","), "*/*")), ",") {
		mediaType, params, _ := strings.Cut(item, ";")
		if _, weight, ok := strings.Cut(params, "q="); ok {
			if q, err := strconv.ParseFloat(strings.TrimSpace(weight), 64); err == nil && q == 0 {
				continue
			}
		}
		switch strings.TrimSpace(mediaType) {
		case "application/json", "application/*", "*/*": // Whoever says */* may not expect a stream.
			r.takesJSON = true
		case "text/event-stream", "text/*":
			r.takesStream = true
		}
	}
	return r
}

func (r *reply) Header() http.Header         { return r.header }
func (r *reply) WriteHeader(status int)      { r.status = status }
func (r *reply) Write(p []byte) (int, error) { return r.body.Write(p) }

func (r *reply) deny(d *denial) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.denied = d
}

func (r *reply) progress(params *mcp.ProgressNotificationParams) {
	if text, err := json.Marshal(params); err == nil {
		r.sendAhead(event(fmt.Appendf(nil, `{"jsonrpc":"2.0","method":"notifications/progress","params":%s}`, text)))
	}
}

func (r *reply) keepAlive() (stop func()) {
	var beat func()
	beat = func() {
		if r.sendAhead([]byte(": keep-alive\n\n")) {
			time.AfterFunc(heartbeat, beat)
		}
	}
	first := time.AfterFunc(heartbeat, beat)
	return func() {
		first.Stop()
		r.mu.Lock()
		defer r.mu.Unlock()
		r.ended = true
	}
}

func event(message []byte) []byte { return fmt.Appendf(nil, "event: message\ndata: %s\n\n", message) }

// sendAhead sends an event ahead of the response, and reports whether it could.
func (r *reply) sendAhead(event []byte) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.takesStream && !r.ended && r.stream(event) == nil
}

func (r *reply) stream(event []byte) error {
	if !r.streaming {
		r.streaming = true
		r.w.Header().Set("Content-Type", "text/event-stream")
		r.w.Header().Set("Cache-Control", "no-cache, no-transform")
		r.w.Header().Set("X-Accel-Buffering", "no")
	}
	control := http.NewResponseController(r.w)
	control.SetWriteDeadline(time.Now().Add(sendTimeout))
	r.w.Write(event)
	return control.Flush()
}

// finish sends what the SDK wrote. A cancelled request gets no response.
func (r *reply) finish(cancelled bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ended = true
	status, body := cmp.Or(r.status, http.StatusOK), r.body.Bytes()
	if size := int64(len(body)); size > largeReply {
		defer r.unsent.Add(-size)
		if r.unsent.Add(size) > unsentBudget {
			panic(http.ErrAbortHandler) // It closes the connection, without a line in the log.
		}
	}
	http.NewResponseController(r.w).SetWriteDeadline(time.Now().Add(sendTimeout))

	switch isJSON := r.header.Get("Content-Type") == "application/json"; {
	case cancelled && r.takesStream:
		r.stream(nil)
	case r.denied != nil && !r.streaming:
		r.denied.write(r.w)
	case r.streaming, status == http.StatusOK && !r.takesJSON:
		r.stream(event(body))
	case cancelled, len(body) == 0:
		r.w.WriteHeader(http.StatusAccepted)
	case isJSON:
		writeJSON(r.w, status, body)
	default: // The SDK refuses some requests in plain text, and quotes them.
		refuse(r.w, status, fmt.Sprintf("%.500s", bytes.TrimSpace(body)))
	}
}
