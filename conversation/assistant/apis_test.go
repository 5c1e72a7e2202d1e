package assistant

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"valet/conversation/assistant/llm"
	"valet/conversation/assistant/modeltest"
	"valet/internal/config"
)

// speak moves the rig to another API, which gives these replies. The result has the last request: head, then body.
func (r *rig) speak(api string, replies ...string) *string {
	sent := new(string)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var text strings.Builder
		_ = request.Header.Write(&text)
		_, _ = io.Copy(&text, request.Body)
		*sent = request.URL.Path + "\n" + text.String()
		_, _ = io.WriteString(w, replies[0])
		replies = replies[1:]
	}))
	r.Cleanup(server.Close)
	model := *r.config.Model
	model.API, model.BaseURL, model.Images = api, server.URL+"/v1/chat/completions", true
	r.config.Model = &model
	return sent
}

func TestAConversationMovesThroughEveryAPI(t *testing.T) {
	const (
		oddID     = "functions.list:0"
		reasoning = `{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"sealed"}`
		thinking  = `{"type":"thinking","thinking":"","signature":"signed"}`
		redacted  = `{"type":"redacted_thinking","data":"hidden"}`
		mark      = `"cache_control":{"type":"ephemeral"}`
	)
	r := newRig(t, modeltest.Raw(`{"choices":[{"message":{"reasoning_content":"Hm.","tool_calls":[
		{"id":"`+oddID+`","function":{"name":"crm__list_notes","arguments":"{}"}}]}}]}`), modeltest.Say("One."))
	first, id := r.config.Model, llm.PortableID(oddID)
	r.wantAnswer("One.")(r.ask("First"))
	askWithPhoto := func(want string, tokens int) {
		r.history.Ask(Request{Text: "Look", At: r.now, Image: &llm.Image{MIME: "image/png", Data: []byte("png")}})
		before := r.budget
		if r.wantAnswer(want)(r.resume()); before-r.budget != tokens {
			t.Errorf("spent %d tokens, want %d", before-r.budget, tokens)
		}
	}

	const usage = `"error":null,"usage":{"input_tokens":30,"input_tokens_details":{"cached_tokens":20},"output_tokens":1}`
	sent := r.speak(config.Responses,
		`{"output":[`+reasoning+`,{"type":"function_call","call_id":"b","name":"crm__list_notes","arguments":"{\"n\":2}"}],`+usage+`}`,
		`{"output":[{"type":"message","content":[{"type":"output_text","text":"Two."}]}],`+usage+`}`)
	askWithPhoto("Two.", 2*13)
	r.wantIn(*sent, "/v1/responses\n", "Bearer "+testKey, `"store":false`, `"strict":false`, `"prompt_cache_key":"`, `"instructions":"You are`,
		`{"type":"function_call_output","call_id":"`+id+`","output":"`, `{"type":"output_text","text":"One."}`,
		reasoning+`,{"type":"function_call","call_id":"b","name":"crm__list_notes","arguments":"{\"n\":2}"}`,
		`{"type":"input_image","image_url":"data:image/png;base64,cG5n","detail":"auto"}`)
	r.wantNotIn(*sent, "Hm.", oddID)

	const cached = `"usage":{"input_tokens":1,"cache_read_input_tokens":20,"cache_creation_input_tokens":300,"output_tokens":4000}`
	const reply = thinking + `,{"type":"text","text":"Wait."},{"type":"tool_use","id":"c","name":"crm__list_notes","input":{"n":3}},` +
		redacted + `,{"type":"tool_use","id":"d","name":"crm__list_notes","input":{"n":3}}`
	sent = r.speak(config.Messages, `{"content":[`+reply+`],`+cached+`}`, `{"content":[{"type":"text","text":"Three."}],`+cached+`}`)
	r.config.Model.Parameters = map[string]json.RawMessage{"max_tokens": []byte("99")}
	askWithPhoto("Three.", 2*4303)
	r.wantIn(*sent, "/v1/messages\n", "X-Api-Key: "+testKey, "Anthropic-Version: 2023-06-01", `"max_tokens":99,`,
		`{"type":"tool_use","id":"`+id+`"`, `"input":{"n":2}`, "Two.", `{"type":"base64","media_type":"image/png","data":"cG5n"}`,
		reply+`]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"c"`, `"},{"type":"tool_result","tool_use_id":"d"`)
	r.wantNotIn(*sent, "Bearer", "sealed", "Hm.")
	if strings.Count(*sent, mark) != 3 || !strings.HasSuffix(*sent, mark+"}]}]}") {
		t.Errorf("want cache marks on the tools, the system prompt and the last block: %s", *sent)
	}

	r.config.Model = first
	r.chat("Last")
	r.wantIn(r.sent().Body, "Hm.", oddID, "One.", `{\"n\":2}`, "Two.", `{\"n\":3}`, "Three.")
	r.wantNotIn(r.sent().Body, "sealed", "signed")
}

func TestReasoningThatOnlyRefersToAStoredItemIsNotSentBack(t *testing.T) {
	r := newRig(t)
	const reply = `{"output":[{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":null},
		{"type":"message","content":[{"type":"output_text","text":"One."}]}]}`
	sent := r.speak(config.Responses, reply, reply)
	r.wantAnswer("One.")(r.ask("First"))
	r.wantAnswer("One.")(r.ask("Second"))
	r.wantNotIn(*sent, "rs_1")
}

func TestEachAPISaysWhyAReplyEnded(t *testing.T) {
	for _, c := range []struct {
		api, reply string
		want       llm.Kind
	}{
		{config.Responses, `{"incomplete_details":{"reason":"max_output_tokens"}}`, llm.Truncated},
		{config.Responses, `{"incomplete_details":{"reason":"content_filter"}}`, llm.Refused},
		{config.Responses, `{"output":[{"type":"message","content":[{"type":"refusal","refusal":"No."}]}]}`, llm.Refused},
		{config.Messages, `{"stop_reason":"max_tokens"}`, llm.Truncated},
		{config.Messages, `{"stop_reason":"refusal"}`, llm.Refused},
	} {
		r := newRig(t)
		r.speak(c.api, c.reply, c.reply)
		if _, err := r.ask("Go"); kindOf(err) != c.want {
			t.Errorf("%s gave %v", c.reply, err)
		}
	}
}

func TestReasoningStaysOutOfTheAnswer(t *testing.T) {
	r := newRig(t, modeltest.Say("<think>Never closed"), modeltest.Say("Never opened.\n</think>\n\n1 < 2"))
	r.wantAnswer("1 < 2")(r.ask("Go"))
}

func TestReasoningIsTakenOutWhereverItStands(t *testing.T) {
	for text, want := range map[string]string{
		"<think>a</think>One. <think>b</think>Two.": "One. Two.",
		"One. <think>a</think>Two.":                 "One. Two.",
		"a</think>One.\n<think>b":                   "One.",
		"The tag is <think>, in lower case.":        "The tag is <think>, in lower case.",
	} {
		r := newRig(t, modeltest.Say(text))
		if stop, _ := r.ask("Go"); stop.Answer.Markdown != want {
			t.Errorf("%q gave %q", text, stop.Answer.Markdown)
		}
	}
}
