package assistant

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"valet/conversation/assistant/llm"
	"valet/conversation/assistant/modeltest"
	"valet/internal/config"
)

func TestEachFailureHasItsKindAndSpoilsNothing(t *testing.T) {
	once := func(step modeltest.Step) []modeltest.Step { return []modeltest.Step{step} }
	always := func(step modeltest.Step) []modeltest.Step { return modeltest.Times(modeltest.Attempts, step) }
	listed := func(modeltest.Request) modeltest.Response {
		return modeltest.Response{Status: 400, Body: `[{"error":{"code":400,"message":"Please pass a valid API key"}}]`}
	}
	for name, c := range map[string]struct {
		steps   []modeltest.Step
		want    llm.Kind
		problem string
	}{
		"rate limit":         {always(modeltest.RateLimited()), llm.RateLimited, ""},
		"outage":             {always(modeltest.Unavailable()), llm.Unavailable, ""},
		"quota":              {once(modeltest.OutOfCredit()), llm.OutOfCredit, "model_out_of_credit"},
		"credit as 400":      {once(modeltest.Fail(400, "", "Your credit balance is too low")), llm.OutOfCredit, "model_out_of_credit"},
		"credit as 200":      {once(modeltest.Raw(`{"error":{"code":402,"message":"Add more"}}`)), llm.OutOfCredit, "model_out_of_credit"},
		"error as text":      {always(modeltest.Raw(`{"error":"Down"}`)), llm.Unavailable, ""},
		"key":                {once(modeltest.BadKey()), llm.BadKey, "model_bad_key"},
		"key as 400":         {once(listed), llm.BadKey, "model_bad_key"},
		"unknown model":      {once(modeltest.Fail(404, "", "Nothing for "+testKey)), llm.Rejected, "model_not_found"},
		"too long":           {append(modeltest.Times(2, modeltest.TooLong()), done), llm.TooLong, ""},
		"refusal":            {once(modeltest.Refused()), llm.Refused, ""},
		"filter as 400":      {once(modeltest.Fail(400, "content_filter", "Filtered")), llm.Refused, ""},
		"moderation":         {once(modeltest.Fail(403, "", "Your input was flagged")), llm.Refused, ""},
		"cut off":            {modeltest.Times(2, modeltest.Truncated("Half a")), llm.Truncated, ""},
		"web page":           {once(modeltest.Raw("<html>")), llm.Malformed, ""},
		"empty":              {always(modeltest.Empty()), llm.Malformed, ""},
		"no choices":         {always(modeltest.Raw("{}")), llm.Malformed, ""},
		"broken arguments":   {always(modeltest.Call("add_note", `{"a":`)), llm.Malformed, ""},
		"never stops asking": {modeltest.Times(maxSteps, listNotes), llm.TooManySteps, ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.steps...)
			_, err := r.ask("Go")
			if kindOf(err) != c.want {
				t.Fatalf("got %v, want %v", err, c.want)
			}
			r.wantNotIn(err.Error(), testKey)
			var codes []string
			for _, report := range r.health.Reports() {
				codes = append(codes, report.Code)
			}
			problem := strings.Join(codes, "")
			if r.chat("Again"); problem != c.problem || len(r.health.Reports()) > 0 {
				t.Errorf("reported %q, want %q; left %v", problem, c.problem, r.health.Reports())
			}
		})
	}
}

func TestPassingFailuresAreRetried(t *testing.T) {
	cutCall := modeltest.Raw(`{"choices":[{"finish_reason":"length","message":{"tool_calls":[{"id":"a","function":{"name":"crm__add_note","arguments":"{}"}}]}}]}`)
	r := newRig(t, modeltest.RateLimited(), modeltest.Unavailable(), modeltest.Empty(), cutCall, done)
	r.wantAnswer("Done.")(r.ask("Go"))
}

// inProcess serves requests without a socket, so that time can be simulated.
type inProcess struct{ http.Handler }

func (p inProcess) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	p.ServeHTTP(recorder, request)
	return recorder.Result(), nil
}

func TestWaitsAreAsAskedWithinABound(t *testing.T) {
	for asked, want := range map[string]time.Duration{
		"": 2500 * time.Millisecond, "7": 14 * time.Second, "60": 0, "Sat, 01 Jan 2000 00:00:05 GMT": 5 * time.Second,
	} {
		synctest.Test(t, func(t *testing.T) {
			model := &modeltest.Model{Otherwise: func(modeltest.Request) modeltest.Response {
				return modeltest.Response{Status: http.StatusTooManyRequests, RetryAfter: asked}
			}}
			a := New(Options{
				HTTP: func(string) *http.Client { return &http.Client{Transport: inProcess{model}} },
				Config: func() *config.Config {
					return &config.Config{Transcription: &config.Endpoint{BaseURL: "http://127.0.0.1/v1"}}
				},
			})
			start := time.Now()
			if _, err := a.Transcribe(t.Context(), "audio/ogg", []byte("sound")); kindOf(err) != llm.RateLimited || time.Since(start) != want {
				t.Errorf("asked for %q, it gave %v after %v; want %v", asked, err, time.Since(start), want)
			}
		})
	}
}

func TestTranscribe(t *testing.T) {
	r := newRig(t, modeltest.Unavailable(), modeltest.Transcript(" Call Sam. "))
	heard, err := r.Transcribe(t.Context(), "audio/ogg; codecs=opus", []byte("sound"))
	if sent := r.sent(); err != nil || heard.Words != "Call Sam." || sent.FileName != "voice.ogg" || string(sent.Audio) != "sound" || sent.Key != testKey {
		t.Errorf("got %+v, %v from %+v", heard, err, sent)
	}
	if _, err := r.Transcribe(t.Context(), "audio/ogg", make([]byte, maxAudioBytes+1)); kindOf(err) != llm.TooLong {
		t.Errorf("a long recording gave %v", err)
	}
}

func TestATranscriptionIsCountedInTokens(t *testing.T) {
	for usage, want := range map[string]llm.Usage{
		`{"type":"tokens","input_tokens":14,"output_tokens":45}`: {Input: 14, Output: 45},
		`{"type":"duration","seconds":8.5}`:                      {Input: 85, Output: 2},
		`{"input_tokens":-5,"output_tokens":-5,"seconds":-1}`:    {Input: 31, Output: 2},
		`null`: {Input: 31, Output: 2},
	} {
		r := newRig(t, modeltest.Raw(`{"text":"Call Sam.","usage":`+usage+`}`))
		if heard, err := r.Transcribe(t.Context(), "audio/ogg", make([]byte, 6000)); err != nil || heard.Usage != want {
			t.Errorf("%s counts as %+v, %v; want %+v", usage, heard.Usage, err, want)
		}
	}
}

func TestAnEmptyReplyIsNotAskedForAgainUnchanged(t *testing.T) {
	r := newRig(t)
	r.history.Resolve(r.propose().ID, WriteReport{Summary: "Saved."})
	r.model.Otherwise = func(q modeltest.Request) modeltest.Response {
		return modeltest.Say(when(q.Last().Role != "tool", "Done."))(q)
	}
	r.wantAnswer("Done.")(r.resume())
}

func TestAnUnfinishedReplyIsNoAnswer(t *testing.T) {
	for reason, want := range map[string]llm.Kind{
		"model_length": llm.Truncated, "error": llm.Truncated, "insufficient_system_resource": llm.Truncated,
		"model_context_window_exceeded": llm.Truncated, "content_filter: PROHIBITED_CONTENT": llm.Refused,
	} {
		r := newRig(t)
		r.model.Otherwise = modeltest.Raw(`{"choices":[{"finish_reason":"` + reason + `","message":{"content":"You owe 1"}}]}`)
		if stop, err := r.ask("Go"); kindOf(err) != want {
			t.Errorf("%s gave %q, %v", reason, stop.Answer.Markdown, err)
		}
	}
}
