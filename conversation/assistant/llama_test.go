//go:build integration

package assistant

import (
	"bytes"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"testing"

	"valet/e2e/servers"
)

// lastReply is a transport that keeps the last body that came back.
type lastReply struct{ body []byte }

func (l *lastReply) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := new(http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	l.body, err = io.ReadAll(response.Body)
	response.Body = io.NopCloser(bytes.NewReader(l.body))
	return response, err
}

func TestOneConversationOnEveryAPIOfARealServer(t *testing.T) {
	baseURL := servers.Llama(t, "crm__add_note", `{"text": "Met"}`, "Saved it.")
	cached := regexp.MustCompile(`"(?:cached_tokens|cache_read_input_tokens)":(\d+)`)
	r, last := newRig(t), &lastReply{}
	r.options.HTTP = func(string) *http.Client { return &http.Client{Transport: last} }
	// As it stands, each argument but the first would make this server refuse every request.
	r.servers[0].Catalog.Tools[1].Schema = []byte(`{"required":["text"],"properties":{"text":{"type":"string"},
		"a":{"type":"string","pattern":"a"},"b":{"type":"array","items":true},"c":{"$ref":"#"},"d":{"type":"text"}}}`)
	for _, api := range []string{"chat_completions", "responses", "messages", "responses", "chat_completions"} {
		model := *r.config.Model
		model.API, model.BaseURL = api, baseURL
		r.config.Model = &model
		stop, err := r.ask("Note that we met")
		if err != nil || len(stop.Writes) != 1 || stop.DroppedPast {
			t.Fatalf("%s stopped with %+v, %v", api, stop, err)
		}
		r.wantIn(string(stop.Writes[0].Arguments), `"Met"`)
		r.history.Resolve(stop.Writes[0].ID, WriteReport{Summary: "Saved."})
		r.wantAnswer("Saved it.")(r.resume())
		r.wantNotIn(r.problems(), "model")
		// A token of this model is about a byte.
		if tokens, _ := strconv.Atoi(string(cached.FindSubmatch(last.body)[1])); tokens < len(rules) {
			t.Errorf("%s missed the cache: %s", api, last.body)
		}
	}
}
