package assistant

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"valet/conversation/assistant/llm"
	"valet/conversation/assistant/modeltest"
	"valet/conversation/interpret"
	"valet/internal/config"
)

// refuse makes the model answer with reply, unless objection has something to say to the request.
func (r *rig) refuse(status int, reply modeltest.Step, objection func(modeltest.Request) string) {
	r.model.Otherwise = func(request modeltest.Request) modeltest.Response {
		if message := objection(request); message != "" {
			return modeltest.Fail(status, "", message)(request)
		}
		return reply(request)
	}
}

func when(condition bool, message string) string {
	if condition {
		return message
	}
	return ""
}

// wantRequests asks a question, which must be answered after so many requests.
func (r *rig) wantRequests(question string, want int) Stop {
	r.Helper()
	before := len(r.model.Requests())
	stop, err := r.ask(question)
	if got := len(r.model.Requests()) - before; err != nil || got != want {
		r.Fatalf("%q took %d requests, want %d; %v", question, got, want, err)
	}
	return stop
}

func (r *rig) problems() string { return fmt.Sprint(r.health.Reports()) }

func TestAFieldThatIsDemandedIsAddedAndRemembered(t *testing.T) {
	for field, value := range map[string]string{
		"reasoning_effort": `"none"`, "reasoning_content": `""`, "thought_signature": `"skip_`,
	} {
		r := newRig(t, listNotes)
		r.chat("The first")
		r.refuse(400, done, func(q modeltest.Request) string {
			return when(!strings.Contains(q.Body, field+`":`+value), "Give "+field)
		})
		r.wantRequests("The second", 2)
		r.wantRequests("The third", 1)
		r.wantIn(r.sent().Body, "The first")
	}
}

func TestARefusedToolIsLeftToTheSearch(t *testing.T) {
	for message, othersStay := range map[string]bool{
		"tools.0.input_schema is invalid": true, "Invalid function 'crm__add_note'": true, "No grammar": false,
	} {
		r := newRig(t)
		r.chat("The first")
		r.refuse(400, done, func(q modeltest.Request) string { return when(q.Offered("add_note") != "", message) })
		r.wantRequests("The second", 3) // The last has only the tools that were left out.
		r.wantRequests("The third", 1)
		r.wantIn(r.sent().Body, "The first", searchTools+`\nadd_note`)
		r.wantIn(r.problems(), "model_tool_refused", "crm__add_note", message)
		if stayed := r.sent().Offered("list_notes") != ""; stayed != othersStay {
			t.Errorf("after %q, the other tool is offered: %v", message, stayed)
		}
		r.now = r.now.Add(2 * quirksLast)
		r.chat("Mended")
		if r.wantNotIn(r.problems(), "model"); r.sent().Offered("add_note") == "" {
			t.Error("the tool is withheld for good")
		}
	}
}

func TestRefusedReasoningCostsNoMessage(t *testing.T) {
	r := newRig(t, modeltest.Raw(`{"choices":[{"message":{"content":"One.","reasoning":"stale"}}]}`))
	r.refuse(400, done, func(q modeltest.Request) string { return when(strings.Contains(q.Body, "stale"), "Bad signature") })
	r.wantRequests("The first", 1)
	r.wantRequests("The second", 2)
	r.wantRequests("The third", 1)
	r.wantIn(r.sent().Body, "One.", "crm__add_note")
}

func TestAToolIsNotWithheldForAFaultInAPastCall(t *testing.T) {
	r := newRig(t, listNotes)
	r.chat("The first")
	r.refuse(400, done, func(q modeltest.Request) string {
		return when(strings.Contains(q.Body, "tool_calls"), "The call of crm__list_notes is out of order")
	})
	r.wantRequests("The second", 5)
	if r.wantNotIn(r.problems(), "model"); r.sent().Offered("list_notes") == "" {
		t.Error("the tool was withheld")
	}
}

func TestARefusedPhotoIsLeftOut(t *testing.T) {
	r := newRig(t)
	r.config.Model.Images = true
	r.refuse(400, done, func(q modeltest.Request) string { return when(strings.Contains(q.Body, "heic"), "Bad image") })
	r.history.Ask(Request{Text: "Look", At: r.now, Image: &llm.Image{MIME: "image/heic", Data: []byte("x")}})
	r.wantAnswer("Done.")(r.resume())
	r.wantIn(r.sent().Body, "If you cannot see it", "crm__add_note")
}

func TestPastTurnsAreDroppedOnlyIfThatHelps(t *testing.T) {
	for status, requests := range map[int]int{400: 3, 429: 2} { // A plain refusal is first tried without tools.
		r := newRig(t)
		r.chat("The first")
		unacceptable := "The second"
		r.refuse(status, done, func(q modeltest.Request) string {
			return when(strings.Contains(q.Body, unacceptable), "Request too large")
		})
		if _, err := r.ask("The second"); !llm.Is(err, llm.Rejected, llm.TooLong) {
			t.Fatalf("got %v", err)
		}
		r.wantNotIn(r.problems(), "model")
		kept := r.wantRequests("The third", 1)
		r.wantIn(r.sent().Body, "The first")
		unacceptable = "The first"
		if dropped := r.wantRequests("The fourth", requests); kept.DroppedPast || !dropped.DroppedPast {
			t.Errorf("stopped with %+v, then %+v", kept, dropped)
		}
		r.wantRequests("The fifth", 1)
		r.wantIn(r.sent().Body, "The fourth", "crm__add_note")
	}
}

func TestALastingRefusalIsQuotedWithoutTheUsersWords(t *testing.T) {
	r := newRig(t)
	r.refuse(400, done, func(q modeltest.Request) string {
		return when(len(q.Tools) > 0, "No tools here: "+q.Last().Text())
	})
	if _, err := r.ask("A private matter"); kindOf(err) != llm.Rejected {
		t.Fatalf("got %v", err)
	}
	r.wantIn(r.problems(), "model_rejected", "No tools here")
	r.wantNotIn(r.problems(), "private")
	r.chat("Mended")
	r.wantNotIn(r.problems(), "model")
}

func TestTheFallbackAnswersDuringAnOutage(t *testing.T) {
	r := newRig(t)
	r.config.Model.Fallback = &config.Provider{Endpoint: config.Endpoint{BaseURL: r.config.Model.BaseURL, Name: "spare"}}
	r.chat("The first")
	r.refuse(503, done, func(q modeltest.Request) string { return when(q.Model != "spare", "Down") })
	r.wantRequests("The second", modeltest.Attempts+1)
	r.wantRequests("The third", 1)
	if r.wantIn(r.sent().Body, "The first"); r.sent().Key != "" {
		t.Error("the fallback was sent the other model's key")
	}
	r.now = r.now.Add(outageLast + time.Second)
	r.chat("The fourth")
	r.wantIn(r.sent().Body, `"model":"scripted"`, "The third")
}

func TestAToolsNameDoesNotDecideTheKindOfARefusal(t *testing.T) {
	for _, name := range []string{"list_flagged", "set_content_filter", "get_content_policy", "get_context_length"} {
		r := newRig(t)
		r.servers[0].Catalog.Tools[1].Name = name
		r.refuse(400, done, func(q modeltest.Request) string {
			return when(q.Offered(name) != "", "Invalid schema for function 'crm__"+name+"': in ('properties', 'flagged')")
		})
		if _, err := r.ask("Go"); err != nil || !strings.Contains(r.problems(), "model_tool_refused") {
			t.Errorf("%s gave %v, and the problems %s", name, err, r.problems())
		}
	}
}

func TestARefusalIsReadThroughAGateway(t *testing.T) {
	r := newRig(t)
	r.model.Otherwise = func(q modeltest.Request) modeltest.Response {
		if q.Offered("add_note") == "" {
			return done(q)
		}
		return modeltest.Response{Status: 400, Body: `{"error":{"message":"Provider returned error","code":400,
			"metadata":{"raw":"{\"error\":{\"message\":\"Bad keys\",\"param\":\"tools[0].function\"}}"}}}`}
	}
	r.wantAnswer("Done.")(r.ask("Go"))
	r.wantIn(r.problems(), "Bad keys")
	r.wantNotIn(r.problems(), "list_notes")
}

func TestOneUsersRequestWithholdsNoToolFromOthers(t *testing.T) {
	r := newRig(t)
	r.refuse(400, done, func(q modeltest.Request) string { // Too long, in words that the bot does not know.
		return when(strings.Contains(q.Body, "private") && q.Offered("add_note") != "", "No room for: "+q.Last().Text())
	})
	r.wantAnswer("Done.")(r.ask("A private matter"))
	r.wantNotIn(r.problems(), "model", "private")
	r.history = History{}
	if r.chat("Hello"); r.sent().Offered("add_note") == "" {
		t.Error("the tool was withheld")
	}
}

func TestARefusalOfWhicheverToolIsFirstTakesFewRequests(t *testing.T) {
	r := newRig(t)
	r.servers[0].Catalog.Tools = manyTools(50)
	r.refuse(400, done, func(modeltest.Request) string { return "tools[0].type is not supported" })
	if _, err := r.ask("Go"); kindOf(err) != llm.Rejected || len(r.model.Requests()) > 12 {
		t.Errorf("got %v after %d requests", err, len(r.model.Requests()))
	}
}

func TestAFallbackThatRefusesAnothersCallIDsGoesOnWithTheTurn(t *testing.T) {
	r := newRig(t)
	r.chat("The first")
	r.history.Resolve(r.propose().ID, WriteReport{Summary: "Saved."})
	r.config.Model.Fallback = &config.Provider{Endpoint: config.Endpoint{BaseURL: r.config.Model.BaseURL, Name: "spare"}}
	r.model.Script(modeltest.Times(modeltest.Attempts, modeltest.Unavailable())...)
	r.refuse(400, done, func(q modeltest.Request) string {
		id := q.Last().ToolCallID
		return when(len(id) != 9 || strings.Contains(id, "_"), "An id must be 9 letters or digits")
	})
	r.wantAnswer("Done.")(r.resume())
	r.wantIn(r.sent().Body, "The first", "Saved.")
}

func TestReasoningGoesBeforeThePastThatItIsSignedOver(t *testing.T) {
	r := newRig(t)
	r.chat("The first")
	r.model.Script(modeltest.Raw(`{"choices":[{"message":{"reasoning":"signed","tool_calls":[
		{"id":"a","function":{"name":"crm__list_notes"}}]}}]}`))
	r.refuse(400, done, func(q modeltest.Request) string {
		if strings.Contains(q.Body, "The first") {
			return "prompt is too long"
		}
		return when(strings.Contains(q.Body, "signed"), "Bad signature")
	})
	r.wantAnswer("Done.")(r.ask("The second"))
}

func TestATurnsOwnResultsAreCutIfNothingElseHelps(t *testing.T) {
	r := newRig(t, modeltest.Calls(slices.Repeat([]modeltest.Use{{Tool: "list_notes", Arguments: "{}"}}, 8)...))
	r.returns("Met on Friday" + strings.Repeat(".", 15<<10))
	r.refuse(429, done, func(q modeltest.Request) string { return when(len(q.Body) > 24<<10, "Request too large") })
	r.wantAnswer("Done.")(r.ask("Go"))
	r.wantIn(r.sent().Last().Text(), "<data>\nMet on Friday", ".\n</data>\n"+cutToFit)
}

func TestAPastMessageThatIsFilteredDoesNotStopEveryQuestion(t *testing.T) {
	for _, filter := range []modeltest.Step{modeltest.Refused(), modeltest.Fail(400, "content_filter", "Filtered")} {
		r := newRig(t)
		r.chat("The first")
		r.model.Otherwise = func(q modeltest.Request) modeltest.Response {
			if strings.Contains(q.Body, "Rude") {
				return filter(q)
			}
			return done(q)
		}
		for range 2 {
			if stop, err := r.ask("Rude"); kindOf(err) != llm.Refused || stop.DroppedPast {
				t.Fatalf("stopped with %+v, %v", stop, err)
			}
		}
		r.wantRequests("The second", 1)
		r.wantIn(r.sent().Body, "The first")

		shown := Shown{Server: "crm", Tool: "list_notes", Result: &interpret.Result{}}
		shown.Result.Structured = []byte(`"Rude"`)
		r.history.Ask(Request{Text: "Sum it up", At: r.now, Shown: []Shown{shown}})
		if _, err := r.resume(); kindOf(err) != llm.Refused {
			t.Fatalf("got %v", err)
		}
		if stop := r.wantRequests("The third", 2); !stop.DroppedPast {
			t.Errorf("stopped with %+v", stop)
		}
		r.wantRequests("The fourth", 1)
	}
}

func TestTheAdminHearsIfEveryRequestIsTooLong(t *testing.T) {
	r := newRig(t)
	r.refuse(400, done, func(modeltest.Request) string { return "max_tokens is above the context length" })
	if _, err := r.ask("Hi"); kindOf(err) != llm.TooLong {
		t.Fatalf("got %v", err)
	}
	r.wantIn(r.problems(), "model_rejected", "max_tokens is above")
}
