package mcpclient

import (
	"bytes"
	"encoding/json"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const (
	byteOrderMark = "\ufeff"
	// maxMessageDepth is well above maxDepth, so that one schema that nests too deep does not cost its whole list.
	maxMessageDepth = 1000
)

// message is a JSON-RPC message as a server wrote it. Its members stay raw, so that one of an
// unusual type can still be read, and the "jsonrpc" member is not asked for.
type message struct{ ID, Method, Params, Result, Error json.RawMessage }

func notMCP() *Error { return malformed("the answer is not MCP") }

// decodeMessages reads one message, or a batch. What it returns points into data.
func decodeMessages(data []byte) ([]message, *Error) {
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte(byteOrderMark)))
	if nestsDeeperThan(maxMessageDepth, data) {
		return nil, tooDeep()
	}
	batch := make([]message, 1)
	var err error
	if isObject(data) {
		err = decodeInPlace(data, &batch[0])
	} else {
		err = decodeInPlace(data, &batch)
	}
	if err != nil {
		return nil, notMCP()
	}
	return batch, nil
}

// hasID also recognises our 7 as "7" and 7.0.
func (m message) hasID(id jsonrpc.ID) bool {
	ours, _ := id.Raw().(int64)
	theirs, ok := integerOf(m.ID)
	return ok && id.IsValid() && theirs == ours
}

// rpcError is nil if the message reports none. An error that is only a text has the code zero.
func (m message) rpcError() *jsonrpc.Error {
	if !isSet(m.Error) {
		return nil
	}
	if text, ok := scalarText(m.Error); ok {
		return &jsonrpc.Error{Message: text}
	}
	var parts struct{ Code, Message, Data json.RawMessage }
	_ = decodeInPlace(m.Error, &parts) // In any other shape it is an error that says nothing.
	code, _ := integerOf(parts.Code)
	return &jsonrpc.Error{Code: code, Message: stringOf(parts.Message), Data: parts.Data}
}

// integerOf reads a whole number, quoted or not.
func integerOf(raw json.RawMessage) (int64, bool) {
	text, _ := scalarText(raw)
	number, err := strconv.ParseFloat(text, 64)
	return int64(number), err == nil && number == float64(int64(number))
}
