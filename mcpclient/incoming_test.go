package mcpclient

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

const (
	formSchema   = `{"properties":{"seats":{"type":"integer"},"account":{"type":"integer","default":9007199254740993}}}`
	formQuestion = `{"jsonrpc":"2.0","id":"q","method":"elicitation/create","params":{"message":"How many?","requestedSchema":` + formSchema + `}}`
	progressNote = `{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":"$TOKEN","progress":1,"total":4,"message":"Working"}}`
)

// asking sends a request on the call's stream, and ends the call once it has the response.
func asking(s *scripted, request string) reply {
	responded := make(chan struct{}, 1)
	s.always("response", func(w http.ResponseWriter, _ *http.Request, _ arrival) {
		w.WriteHeader(http.StatusAccepted)
		responded <- struct{}{}
	})
	return func(w http.ResponseWriter, _ *http.Request, a arrival) {
		emit(w, a, request)
		<-responded
		emit(w, a, answerWith("{}"))
	}
}

func answering(answer Answer, err error) func(context.Context, Elicitation) (Answer, error) {
	return func(context.Context, Elicitation) (Answer, error) { return answer, err }
}

func TestEveryServerRequestIsAnswered(t *testing.T) {
	request := func(method, params string) string {
		return `{"jsonrpc":"2.0","id":5,"method":"` + method + `","params":` + params + `}`
	}
	accept := answering(Answer{Action: Accept, Content: []byte(`{"seats":12345678901234567890}`)}, nil)
	for name, c := range map[string]struct {
		request string
		elicit  func(context.Context, Elicitation) (Answer, error)
		want    string
	}{
		"ping":      {request("ping", "{}"), nil, `{}`},
		"sampling":  {request("sampling/createMessage", "{}"), nil, `{"code":-32601,`},
		"form":      {formQuestion, accept, `{"action":"accept","content":{"account":9007199254740993,"seats":12345678901234567890}}`},
		"nobody":    {formQuestion, nil, `{"action":"decline"}`},
		"gave up":   {formQuestion, answering(Answer{Action: Accept}, errors.New("timed out")), `{"action":"cancel"}`},
		"URL":       {request(methodElicit, `{"mode":"url","url":"https://crm.test/pay"}`), accept, `{"action":"accept"}`},
		"script":    {request(methodElicit, `{"mode":"url","url":"javascript:x"}`), accept, `{"code":-32602,`},
		"odd mode":  {request(methodElicit, `{"mode":"voice"}`), accept, `{"code":-32602,`},
		"no params": {request(methodElicit, `7`), accept, `{"code":-32602,`},
	} {
		withScripted(t, func(t *testing.T, s *scripted, r *rig) {
			s.next("save", asking(s, c.request))
			r.mustCall(t, Call{Tool: "save", Elicit: c.elicit})
			response := s.arrivals("response")[0]
			if got := string(response.Result) + string(response.Error); !strings.HasPrefix(got, c.want) {
				t.Errorf("%s: got %s, want %s", name, got, c.want)
			}
		})
	}
}

func TestWaitingForTheUserIsNotSilence(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		s.next("save", asking(s, formQuestion))
		r.mustCall(t, Call{Tool: "save", Elicit: func(_ context.Context, asked Elicitation) (Answer, error) {
			equal(t, "question", asked.Message+string(asked.Schema), "How many?"+formSchema)
			time.Sleep(3 * r.server.Timeout)
			r.grant.renewals.Add(1)
			return Answer{Action: Decline}, nil
		}})
		equal(t, "token", s.arrivals("response")[0].header.Get("Authorization"), "Bearer access-token-1")
	})
}

func TestQuestionEndsWhenTheServerMovesOn(t *testing.T) {
	for message, responses := range map[string]int{
		`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"q"}}`: 0,
		answerWith("{}"): 1,
	} {
		withScripted(t, func(t *testing.T, s *scripted, r *rig) {
			ended := make(chan struct{})
			s.next("save", func(w http.ResponseWriter, _ *http.Request, a arrival) {
				emit(w, a, formQuestion)
				time.Sleep(time.Second)
				emit(w, a, message)
				<-ended
				emit(w, a, answerWith("{}"))
			})
			r.mustCall(t, Call{Tool: "save", Elicit: func(ctx context.Context, _ Elicitation) (Answer, error) {
				defer close(ended)
				<-ctx.Done()
				return Answer{}, ctx.Err()
			}})
			synctest.Wait()
			equal(t, "responses", s.count("response"), responses)
		})
	}
}

func TestProgressExtendsTheTimeoutWithinABound(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		s.next("save", func(w http.ResponseWriter, request *http.Request, a arrival) {
			for request.Context().Err() == nil {
				emit(w, a, progressNote)
				_ = pause(request.Context(), 70*time.Second)
			}
		})
		start, notes := time.Now(), 0
		_, err := r.Call(t.Context(), Call{Tool: "save", Progress: func(p Progress) {
			equal(t, "progress", p, Progress{1, 4, "Working"})
			notes++
		}})
		wantError(t, err, Timeout, true)
		equal(t, "time", time.Since(start), maxCallTime)
		equal(t, "notes", notes, 26)
	})
}

func TestStandaloneStreamCarriesQuestionsAndClosesWhenIdle(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		events, closed := make(chan string), make(chan time.Time, 2)
		s.always(http.MethodGet, func(w http.ResponseWriter, request *http.Request, a arrival) {
			emit(w, a, "")
			for {
				select {
				case event := <-events:
					emit(w, a, event)
				case <-request.Context().Done():
					closed <- time.Now()
					return
				}
			}
		})
		s.next("save", func(w http.ResponseWriter, request *http.Request, a arrival) {
			time.Sleep(45 * time.Second)
			events <- formQuestion
			time.Sleep(time.Second)
			result("{}")(w, request, a)
		})
		start := time.Now()
		r.mustCall(t, Call{Tool: "save", Elicit: answering(Answer{Action: Accept}, nil)})
		equal(t, "answer", string(s.arrivals("response")[0].Result), `{"action":"accept","content":{"account":9007199254740993}}`)
		equal(t, "closed after", (<-closed).Sub(start), 2*listenerIdle)

		r.mustCall(t, read)
		r.mustCall(t, read)
		synctest.Wait()
		equal(t, "streams", s.count(http.MethodGet), 2)
	})
}

func TestServerWithoutAStreamIsAskedOnce(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		r.mustCall(t, read)
		r.mustCall(t, read)
		synctest.Wait()
		equal(t, "streams", s.count(http.MethodGet), 1)
	})
}

func TestCallThatNeedsAVisitIsSentAgainOnlyAfterOne(t *testing.T) {
	for action, want := range map[Action]string{Accept: `{"status":"applied"}`, Decline: ""} {
		withScripted(t, func(t *testing.T, s *scripted, r *rig) {
			s.next("save", status(200, `{"jsonrpc":"2.0","id":$ID,"error":{"code":-32042,"message":"Link your calendar",
				"data":{"elicitations":[{"mode":"url","url":"https://crm.test/link","message":"Link it"}]}}}`))
			got := r.mustCall(t, Call{Tool: "save", Elicit: func(_ context.Context, asked Elicitation) (Answer, error) {
				equal(t, "URL", asked.URL, "https://crm.test/link")
				return Answer{Action: action}, nil
			}})
			equal(t, "result", string(got.Structured), want)
			equal(t, "isError", got.IsError, action == Decline)
		})
	}
}

func TestPanicInACallbackReachesTheCallerAndEndsTheRequest(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		hungUp := make(chan struct{})
		s.next("save", func(w http.ResponseWriter, request *http.Request, a arrival) {
			defer close(hungUp)
			emit(w, a, formQuestion)
			stall(w, request, a)
		})
		defer func() {
			equal(t, "panic", strings.HasPrefix(fmt.Sprint(recover()), "panic: bug\ngoroutine"), true)
			<-hungUp
			r.mustCall(t, read)
		}()
		r.mustCall(t, Call{Tool: "save", Elicit: func(context.Context, Elicitation) (Answer, error) { panic("bug") }})
	})
}
