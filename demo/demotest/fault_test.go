package demotest_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"valet/demo/demotest"
)

const hungUp = 0

// post returns the status of a request, or hungUp.
func post(url, body string) int {
	response, err := http.Post(url, "application/json", strings.NewReader(body))
	if err != nil {
		return hungUp
	}
	defer response.Body.Close()
	return response.StatusCode
}

func register(s *demotest.Server) int {
	return post(s.Origin+"/mcp/register", `{"redirect_uris":["http://localhost/"]}`)
}

func TestPlannedFaultsStrikeInOrder(t *testing.T) {
	s := demotest.Start(t)
	s.Inject(demotest.Registration, 2, demotest.Status(503))
	s.Inject(demotest.Registration, 1, demotest.HangUpBefore())
	s.Inject(demotest.Registration, 1, demotest.HangUpAfter())
	for n, want := range [][2]int{{503, 0}, {503, 0}, {hungUp, 0}, {hungUp, 1}, {201, 2}} {
		if got := [2]int{register(s), len(s.Ledger().Clients)}; got != want {
			t.Errorf("request %d: status and runs are %v, want %v", n, got, want)
		}
	}
	if got := s.Injected()[demotest.Injection{Target: demotest.Registration, Fault: "status 503"}]; got != 2 {
		t.Errorf("counted %d, want 2", got)
	}
}

func TestTargets(t *testing.T) {
	s := demotest.Start(t)
	s.Inject("add_note", demotest.Always, demotest.Status(501))
	s.Inject("tools/call", demotest.Always, demotest.Status(502))
	s.Inject(demotest.Refresh, demotest.Always, demotest.Status(503))
	s.Inject(demotest.TokenEndpoint, demotest.Always, demotest.Status(504))
	const addNote = `{"method":"tools/call","params":{"name":"add_note"}}`
	got := []int{
		post(s.URL(), addNote),
		post(s.URL(), `{"method":"tools/call","params":{"name":"get_note"}}`),
		post(s.URL(), `{"method":"tools/list"}`),
		post(s.Origin+"/mcp/token", "grant_type=refresh_token"),
		post(s.Origin+"/mcp/token", "grant_type=authorization_code"),
	}
	s.Heal()
	got = append(got, post(s.URL(), addNote))
	if want := []int{501, 502, 401, 503, 504, 401}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestGateHoldsARequest(t *testing.T) {
	for runs, side := range []func(*demotest.Gate) demotest.Fault{(*demotest.Gate).Before, (*demotest.Gate).After} {
		s, gate, status := demotest.Start(t), demotest.NewGate(), make(chan int)
		s.Inject(demotest.Registration, 1, side(gate))
		go func() { status <- register(s) }()
		<-gate.Reached()
		if got := len(s.Ledger().Clients); got != runs {
			t.Errorf("at the gate it had run %d times, want %d", got, runs)
		}
		gate.Release()
		if got := <-status; got != http.StatusCreated {
			t.Errorf("after the gate it answered %d", got)
		}
	}
}

func TestCloseHangsUpOnAHeldRequest(t *testing.T) {
	s, gate, status := demotest.Start(t), demotest.NewGate(), make(chan int)
	s.Inject(demotest.Registration, 1, gate.Before())
	go func() { status <- register(s) }()
	<-gate.Reached()
	s.Close()
	if got := <-status; got != hungUp {
		t.Errorf("it answered %d", got)
	}
}

func TestShakeFollowsItsSeed(t *testing.T) {
	run := func(seed uint64) (statuses []int) {
		s := demotest.Start(t)
		s.Shake(seed, 0.4)
		for range 12 {
			statuses = append(statuses, register(s))
		}
		return statuses
	}
	if first, again, other := run(1), run(1), run(2); !slices.Equal(first, again) || slices.Equal(first, other) {
		t.Errorf("seed 1 gave %v and %v, seed 2 %v", first, again, other)
	}
}
