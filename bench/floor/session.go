package main

import (
	"bytes"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"
	fastjson "github.com/segmentio/encoding/json"
)

const protocolVersion = "2025-11-25"

// session is one MCP session, which all senders share.
type session struct {
	client *http.Client
	url    string
	header http.Header
	serial atomic.Int64
}

type request struct {
	JSONRPC string `json:"jsonrpc"`
	ID      int64  `json:"id,omitzero"`
	Method  string `json:"method"`
	Params  params `json:"params,omitzero"`
}

type params struct {
	ProtocolVersion string            `json:"protocolVersion,omitzero"`
	Name            string            `json:"name,omitzero"`
	Arguments       map[string]string `json:"arguments,omitzero"`
}

func openSession(url, token string) *session {
	s := &session{client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 4096}}, url: url, header: http.Header{
		"Authorization":        {"Bearer " + token},
		"Accept":               {"application/json, text/event-stream"},
		"Content-Type":         {"application/json"},
		"Mcp-Protocol-Version": {protocolVersion},
	}}
	header, _ := s.post(request{ID: s.serial.Add(1), Method: "initialize", Params: params{ProtocolVersion: protocolVersion}})
	s.header.Set("Mcp-Session-Id", header.Get("Mcp-Session-Id"))
	s.post(request{Method: "notifications/initialized"})
	return s
}

// call returns the text of a tool's result. It decodes as mcpclient does: in place with fastjson, and
// the text with jsontext.
func (s *session) call(tool string, arguments map[string]string) string {
	_, body := s.post(request{ID: s.serial.Add(1), Method: "tools/call", Params: params{Name: tool, Arguments: arguments}})
	var reply struct {
		Result struct {
			Content []struct{ Text json.RawMessage }
		}
	}
	_, err := fastjson.Parse(body, &reply, fastjson.DontCopyRawMessage)
	if err != nil || len(reply.Result.Content) == 0 {
		log.Fatalf("floor: no result in %.200q", body)
	}
	quoted := reply.Result.Content[0].Text
	text, err := jsontext.AppendUnquote(make([]byte, 0, len(quoted)), quoted)
	check(err)
	return string(text)
}

func (s *session) post(r request) (http.Header, []byte) {
	r.JSONRPC = "2.0"
	body, err := json.Marshal(r)
	check(err)
	post, err := http.NewRequest(http.MethodPost, s.url, bytes.NewReader(body))
	check(err)
	post.Header = s.header
	response, err := s.client.Do(post)
	check(err)
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	check(err)
	return response.Header, body
}
