package mcpclient

import (
	"bytes"
	"encoding/json"

	"valet/internal/loose"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const (
	byteOrderMark = "\ufeff"
	// maxMessageDepth is well above loose.MaxDepth, so that one schema that nests too deep does not cost its whole list.
	maxMessageDepth = 1000
	// maxNonResultBytes bounds what is not a result: an error, or a request or notification from the server.
	maxNonResultBytes = 1 << 20
)

// message is a JSON-RPC message as a server wrote it. Its members stay raw, so that one of an
// unusual type can still be read, and the "jsonrpc" member is not asked for.
type message struct{ ID, Method, Params, Result, Error json.RawMessage }

// encodeRequest encodes the parameters in place, since they may hold a file.
func encodeRequest(id jsonrpc.ID, method string, p params) ([]byte, error) {
	number, _ := id.Raw().(int64)
	return json.Marshal(struct {
		Version string `json:"jsonrpc"`
		ID      int64  `json:"id"`
		Method  string `json:"method"`
		Params  params `json:"params"`
	}{"2.0", number, method, p})
}

// decodeMessages reads one message, or a batch. What it returns points into data.
func decodeMessages(data []byte) ([]message, *Error) {
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte(byteOrderMark)))
	if loose.DeeperThan(maxMessageDepth, data) {
		return nil, tooDeep()
	}
	parts := []json.RawMessage{data}
	if !loose.IsObject(data) {
		parts = loose.AsList(data)
	}
	batch := make([]message, len(parts))
	for i, part := range parts {
		if loose.Decode(part, &batch[i]) != nil {
			return nil, malformed(AnswerNotMCP)
		}
	}
	if len(batch) == 0 {
		return nil, malformed(AnswerNotMCP)
	}
	return batch, nil
}

// idOf returns the zero ID for anything but a string or a number.
func idOf(raw json.RawMessage) (id jsonrpc.ID) {
	switch text, ok := loose.Scalar(raw); {
	case ok && raw[0] == '"':
		id, _ = jsonrpc.MakeID(text)
	case ok:
		id, _ = jsonrpc.MakeID(json.Number(text))
	}
	return id
}

// hasID also recognises our 7 as "7" and 7.0.
func (m message) hasID(id jsonrpc.ID) bool {
	ours, _ := id.Raw().(int64)
	theirs, ok := loose.Integer(m.ID)
	return ok && id.IsValid() && theirs == ours
}

// rpcError is nil if the message reports none. An error that is only a text has the code zero.
func (m message) rpcError() *jsonrpc.Error {
	if !loose.IsSet(m.Error) {
		return nil
	}
	if len(m.Error) > maxNonResultBytes {
		return &jsonrpc.Error{Message: "The server's error is too long to show."}
	}
	if text, ok := loose.Scalar(m.Error); ok {
		return &jsonrpc.Error{Message: text}
	}
	var parts struct{ Code, Message, Data json.RawMessage }
	_ = loose.Decode(m.Error, &parts) // In any other shape it is an error that says nothing.
	code, _ := loose.Integer(parts.Code)
	return &jsonrpc.Error{Code: code, Message: loose.String(parts.Message), Data: parts.Data}
}
