package mcpclient

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"valet/internal/loose"

	"valet/internal/budget"
	"valet/internal/costtest"
)

// inShare makes a call as a piece of work that never ends, and returns its context.
func inShare(t *testing.T, memory *budget.Budget, r *rig, call Call) (context.Context, *Result) {
	t.Helper()
	ctx, _ := memory.Share(t.Context())
	result, err := r.Call(ctx, call)
	if err != nil {
		t.Fatal(err)
	}
	return ctx, result
}

func TestLargeResultsWaitOnlyForEachOther(t *testing.T) {
	text := strings.Repeat("x", 17<<20) // Over half of the budget.
	large := `{"content":[{"type":"text","text":"` + text + `"}]}`
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		memory := budget.New(t.TempDir())
		r.server.Timeout = 5 * time.Second
		s.always("large", stream("data: "+answerWith(large)+"\n\n"))
		s.always("stuck", func(w http.ResponseWriter, request *http.Request, a arrival) {
			_, _ = io.WriteString(w, large)
			stall(w, request, a)
		})
		stuck, _ := memory.Share(t.Context())
		go func() { _, _ = r.Call(stuck, Call{Tool: "stuck"}) }()
		synctest.Wait()

		start := time.Now()
		first, _ := inShare(t, memory, r, Call{Tool: "large"})
		inShare(t, memory, r, read)
		equal(t, "wait behind a download that hangs", time.Since(start), 0)

		go func() {
			time.Sleep(7 * time.Second) // Longer than the server may be silent.
			_, _ = r.Call(first, read)
		}()
		_, second := inShare(t, memory, r, Call{Tool: "large"})
		equal(t, "wait for the first one's next request", time.Since(start), 7*time.Second)
		equal(t, "whole", second.Content[0].Text == text, true)
		time.Sleep(time.Second)
	})
}

// Decoded into values, each of these would take a hundred times its size.
func TestCrowdedJSONCostsLittleMoreThanItsSize(t *testing.T) {
	const entries = 5 * loose.MaxEntries
	crowd := func(entry string) string { return "[" + strings.Repeat(entry+",", entries) + entry + "]" }
	parsed := func(result string) func() {
		return func() {
			if a, fault := parseAnswer([]byte(result)); fault == nil {
				_, _ = a.result()
			}
		}
	}
	for name, walk := range map[string]func(){
		"a batch of messages": func() { _, _ = decodeMessages([]byte(crowd("{}"))) },
		"a batch of records":  parsed(`{"structuredContent":{"results":` + crowd("{}") + `}}`),
		"a repeat as text":    parsed(`{"structuredContent":{"b":` + crowd("{}") + `,"a":1},"content":[{"type":"text","text":"{\"a\":1,\"b\":` + crowd("{}") + `}"}]}`),
		"a schema":            func() { _, _ = findParamHeaders([]byte(`{"x-mcp-header":"A","anyOf":` + crowd("{}") + `}`)) },
		"a prompt":            func() { parsePrompt([]byte(`{"name":"p","arguments":` + crowd("{}") + `}`)) },
	} {
		t.Run(name, func(t *testing.T) { costtest.Within(t, 10*3*entries, walk) })
	}
}

func FuzzAnswer(f *testing.F) {
	f.Add(`{"id":"1","result":{"structuredContent":{"results":[{"status":"ok"}]},"content":[{"type":"text","text":"[1]"}]}}`)
	f.Add(`[{"id":1.0,"error":{"code":"-1"}},{"result":{"properties":{"a":{"type":"string","x-mcp-header":"A"}}}}]`)
	f.Fuzz(func(t *testing.T, body string) {
		costtest.Within(t, 1<<20+2000*len(body), func() {
			messages, _ := decodeMessages([]byte(body))
			for _, m := range messages {
				_ = m.rpcError()
				idOf(m.ID)
				_, _ = findParamHeaders(m.Result)
				if a, fault := parseAnswer(m.Result); fault == nil {
					_, _ = a.result()
				}
			}
		})
	})
}
