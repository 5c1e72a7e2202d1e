package mcpclient

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"valet/internal/config"
)

// onLoopback serves fixed answers to some steps, and returns a client for them.
func onLoopback(b *testing.B, contentType string, answers map[string]string) (*Client, *httptest.Server) {
	s := newScripted()
	for step, value := range answers {
		head, tail, _ := strings.Cut(answerWith(value), "$ID")
		if contentType == "text/event-stream" {
			head, tail = "data: "+head, tail+"\n\n"
		}
		s.always(step, func(w http.ResponseWriter, _ *http.Request, a arrival) {
			s.mu.Lock()
			s.seen = s.seen[:0]
			s.mu.Unlock()
			w.Header().Set("Content-Type", contentType)
			_, _ = io.WriteString(w, head+string(a.ID))
			_, _ = io.WriteString(w, tail)
		})
	}
	web := httptest.NewServer(s)
	b.Cleanup(web.Close)
	settings, err := config.Parse(fmt.Appendf(nil, `servers: {crm: {url: %q}}`, web.URL))
	if err != nil {
		b.Fatal(err)
	}
	pool := NewPool(Options{Config: func() *config.Config { return settings }, HTTP: func(string) *http.Client { return web.Client() }})
	b.Cleanup(pool.Close)
	return pool.Client(Owner{Grant: "alice"}, settings.Servers["crm"], &grant{}), web
}

// records is a result of about size bytes, half structured and half the same as text.
func records(size int) string {
	const record = `{"id":12345,"name":"Kestrel Capital","stage":"seed","note":"Met on Friday; wants the deck."},`
	structured := `{"investors":[` + strings.TrimSuffix(strings.Repeat(record, size/2/len(record)), ",") + `]}`
	return "{" + textBlocks(strings.ReplaceAll(structured, `":`, `": `)) + `,"structuredContent":` + structured + "}"
}

// BenchmarkCall times a call beside its floor: a bare POST whose answer is read and validated.
func BenchmarkCall(b *testing.B) {
	for _, size := range []int{200, 1 << 20, 10 << 20} {
		answers := map[string]string{"find": records(size)}
		b.Run(fmt.Sprint(size, "B/floor"), func(b *testing.B) {
			_, web := onLoopback(b, "application/json", answers)
			b.ReportAllocs()
			for b.Loop() {
				const request = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"find","arguments":{}}}`
				response, err := web.Client().Post(web.URL, "application/json", strings.NewReader(request))
				if err != nil {
					b.Fatal(err)
				}
				body, _ := io.ReadAll(response.Body)
				if _ = response.Body.Close(); !json.Valid(body) {
					b.Fatal("invalid answer")
				}
			}
		})
		for _, contentType := range []string{"application/json", "text/event-stream"} {
			b.Run(fmt.Sprint(size, "B/", contentType), func(b *testing.B) {
				client, _ := onLoopback(b, contentType, answers)
				b.ReportAllocs()
				for b.Loop() {
					if got, err := callTool(b.Context(), client, read); err != nil || len(got.Content) != 0 {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

// BenchmarkSession times opening and listing, and reports what each open session then holds.
func BenchmarkSession(b *testing.B) {
	for _, size := range []int{100, 1000} {
		b.Run(fmt.Sprint(size, "tools"), func(b *testing.B) {
			tools := make([]string, size)
			for i := range tools {
				tools[i] = fmt.Sprintf(`{"name":"tool_%d","description":"Finds investors by name.","inputSchema":%s}`, i, formSchema)
			}
			first, _ := onLoopback(b, "application/json", map[string]string{"tools/list": `{"tools":[` + strings.Join(tools, ",") + `]}`})
			open := func(key string) {
				if _, err := first.pool.Client(Owner{Grant: key}, first.server, first.tokens).Catalog(b.Context()); err != nil {
					b.Fatal(err)
				}
			}
			open("first")
			before, users := liveHeap(), 0
			for b.Loop() {
				users++
				open(fmt.Sprint(users))
			}
			b.ReportMetric((liveHeap()-before)/float64(min(users, maxSessions)), "B/session")
		})
	}
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // The second one empties sync.Pools.
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
