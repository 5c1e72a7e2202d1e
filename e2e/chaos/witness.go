package main

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"valet/demo"
	"valet/demo/demotest"
)

const (
	writeTool    = "add_note"
	writeCommand = "/call add_note investor=Kestrel note="
	readCommand  = "/call echo tag="
	echoPrefix   = "echo for "
	// echoTime keeps a read running for long enough that a second turn of its user would meet it.
	echoTime = 20 * time.Millisecond

	faultRate = 0.03
	watched   = "watched"
)

func echoed(person, tag string) string { return echoPrefix + person + " of " + tag + "." }

// witness is the strict sample server, failing at random and noting what its ledger does not: times and tokens.
type witness struct {
	*demotest.Server

	mu        sync.Mutex
	random    *rand.Rand // Nil once calm.
	heldUntil time.Time
	faults    int
	refreshes []refresh
	echoes    []echo
	bearers   map[string]bool
}

func newWitness(c crowd) *witness {
	w := &witness{
		Server: demotest.New(demotest.TokenLifetime(c.tokenLife), demotest.Grace(c.grace)),
		random: rand.New(rand.NewPCG(c.seed, 0)), bearers: map[string]bool{},
	}
	w.SetTool(demo.Checked(demo.Tool{
		Name: "echo", Description: "Say who asked for a tag.", ReadOnly: true,
		Schema: `{"type": "object", "properties": {"tag": {"type": "string"}}, "required": ["tag"]}`,
	}, w.echo))
	w.giveNotesAStatus()
	// Watched requests get their faults here, where it is known which one struck.
	w.Inject(demotest.Refresh, demotest.Always, demotest.Fault{Name: watched, Serve: w.watchRefresh})
	w.Inject("tools/call", demotest.Always, demotest.Fault{Name: watched, Serve: w.watchCall})
	w.Shake(c.seed, faultRate)
	return w
}

// giveNotesAStatus makes each write answer with a record whose own status sounds like an outcome.
func (w *witness) giveNotesAStatus() {
	statuses := []string{"Needs Review", "Failed", "excluded", "no_write", "draft"}
	var written atomic.Int64
	tool, _ := w.Tool(writeTool)
	save := tool.Run
	tool.Run = func(call *demo.Call) (demo.Result, error) {
		result, err := save(call)
		var saved struct{ StructuredContent map[string]string }
		if err != nil || json.Unmarshal(result, &saved) != nil {
			return result, err
		}
		saved.StructuredContent["status"] = statuses[written.Add(1)%int64(len(statuses))]
		return demo.Structured(saved.StructuredContent), nil
	}
	w.SetTool(tool)
}

// Settings gives no status a meaning.
func (w *witness) Settings() string {
	var settings map[string]json.RawMessage
	_ = json.Unmarshal([]byte(w.Server.Settings()), &settings) // It is JSON.
	delete(settings, "status")
	encoded, _ := json.Marshal(settings)
	return string(encoded)
}

func (w *witness) calm() {
	w.Shake(0, 0)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.random = nil
}

// withhold keeps back the answers to refreshes for a while, so that what happens meanwhile falls inside rotations.
func (w *witness) withhold(d time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.heldUntil = time.Now().Add(d)
}

func (w *witness) withheld() time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	return time.Until(w.heldUntil)
}

// draw returns no fault, one of those that any request can meet, or one of more.
func (w *witness) draw(more ...demotest.Fault) demotest.Fault {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.random == nil || w.random.Float64() >= faultRate {
		return demotest.Delay(0)
	}
	w.faults++
	faults := []demotest.Fault{
		demotest.Status(http.StatusInternalServerError + w.random.IntN(2)*3), demotest.HangUpBefore(), demotest.HangUpAfter(),
		demotest.Delay(time.Duration(w.random.IntN(500)) * time.Millisecond),
	}
	faults = append(faults, more...)
	return faults[w.random.IntN(len(faults))]
}

func (w *witness) watchCall(out http.ResponseWriter, r *http.Request, next http.Handler) {
	w.mu.Lock()
	w.bearers[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")] = true
	w.mu.Unlock()
	w.draw(demotest.TimeoutInside(), demotest.LostSession(func() {})).Serve(out, r, next)
}

func (w *witness) watchRefresh(out http.ResponseWriter, r *http.Request, next http.Handler) {
	fault := w.draw()
	seen := refresh{Arrived: time.Now(), HungUp: fault.Name == demotest.HangUpAfter().Name}
	fault.Serve(out, r, http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		answer := w.rotate(seen, r, next)
		sleep(r.Context(), w.withheld())
		maps.Copy(out.Header(), answer.Header())
		out.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(out) // Fails only if the client has left.
	}))
}

// rotate runs one refresh at a time, so that the ledger's new entry is this request's.
func (w *witness) rotate(seen refresh, r *http.Request, issuer http.Handler) *httptest.ResponseRecorder {
	w.mu.Lock()
	defer w.mu.Unlock()
	answer, before := httptest.NewRecorder(), w.Ledger()
	issuer.ServeHTTP(answer, r)
	after := w.Ledger()

	var tokens struct {
		Access string `json:"access_token"`
	}
	_ = json.Unmarshal(answer.Body.Bytes(), &tokens) // A refusal has none.
	seen.Presented, seen.Access, seen.Ended = r.PostFormValue("refresh_token"), tokens.Access, time.Now()
	if rotated := after.Refreshes[len(before.Refreshes):]; len(rotated) > 0 {
		seen.Person = rotated[0].Person
	} else if reused := after.RotatedTokensReused[len(before.RotatedTokensReused):]; len(reused) > 0 {
		seen.Person, seen.Reused = reused[0], true
	}
	w.refreshes = append(w.refreshes, seen)
	return answer
}

func (w *witness) echo(call *demo.Call, arguments struct{ Tag string }) demo.Result {
	run := echo{Person: call.Person, Tag: arguments.Tag, Began: time.Now()}
	time.Sleep(echoTime)
	run.Ended, run.Abandoned = time.Now(), call.Context.Err() != nil
	w.mu.Lock()
	defer w.mu.Unlock()
	w.echoes = append(w.echoes, run)
	return demo.Text(echoed(call.Person, arguments.Tag))
}

// testify closes the server and adds what it saw to the evidence.
func (w *witness) testify(e *evidence) {
	w.Close()
	e.Ledger, e.Refreshes, e.Echoes, e.bearers, e.Faults = w.Ledger(), w.refreshes, w.echoes, w.bearers, w.faults
	for injection, n := range w.Injected() {
		if injection.Fault != watched {
			e.Faults += n
		}
	}
}
