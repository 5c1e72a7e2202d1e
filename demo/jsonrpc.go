package demo

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
)

// JSON-RPC error codes.
const (
	invalidRequest   = -32600
	methodNotFound   = -32601
	invalidParams    = -32602
	internalError    = -32603
	resourceNotFound = -32002
)

// Error is a JSON-RPC error.
type Error struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// message is anything that a client posts: a request, a notification or a response.
type message struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Method  string          `json:"method"`
	Params  params          `json:"params"`
	Result  json.RawMessage `json:"result"`
	Error   *Error          `json:"error"`
}

// params has the parameters of every method that is served.
type params struct {
	ProtocolVersion string `json:"protocolVersion"`
	Capabilities    struct {
		Elicitation *struct{} `json:"elicitation"`
	} `json:"capabilities"`
	Cursor    string          `json:"cursor"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
	URI       string          `json:"uri"`
	RequestID json.RawMessage `json:"requestId"`
	Meta      struct {
		ProgressToken json.RawMessage `json:"progressToken"`
	} `json:"_meta"`
}

// refuse answers a message that was not let through to its method.
func refuse(w http.ResponseWriter, status int, reason string) {
	writeJSON(w, status, object{"jsonrpc": "2.0", "id": nil, "error": Error{Code: invalidRequest, Message: reason}})
}

// reply is the HTTP response to one request. It is plain JSON unless something precedes the result.
type reply struct {
	w  http.ResponseWriter
	id json.RawMessage

	mu     sync.Mutex
	stream bool
}

func replyTo(w http.ResponseWriter, m message) *reply { return &reply{w: w, id: m.ID} }

// send puts a notification or a request of the server's before the result.
func (r *reply) send(body object) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stream = true
	body["jsonrpc"] = "2.0"
	r.write("%s", encode(body))
	_ = http.NewResponseController(r.w).Flush() // Fails only if the client has left.
}

// finish writes a result as it stands, so that a large one is not encoded again.
func (r *reply) finish(result json.RawMessage, failure *Error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	field := "result"
	if failure != nil {
		field, result = "error", encode(failure)
	}
	r.write(`{"jsonrpc":"2.0","id":%s,%q:%s}`, r.id, field, result)
}

func (r *reply) write(format string, values ...any) {
	contentType := "application/json"
	if r.stream {
		contentType, format = "text/event-stream", "event: message\ndata: "+format+"\n\n"
	}
	r.w.Header().Set("Content-Type", contentType)
	fmt.Fprintf(r.w, format, values...)
}
