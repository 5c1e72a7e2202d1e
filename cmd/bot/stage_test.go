package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"valet/channel/cloudapi/cloudapitest"
	"valet/channel/telegram/telegramtest"
	"valet/conversation/assistant/modeltest"
	"valet/demo/demotest"
)

// stage is what one script has started.
type stage struct {
	test   *testing.T
	sample *demotest.Server
	bot    *process

	mu    sync.Mutex
	heard []string
}

type stageKey struct{}

func stageOf(ts *testscript.TestScript) *stage { return ts.Value(stageKey{}).(*stage) }

// sample [studio] starts the sample server, and sets $URL and $SETTINGS.
func startSample(ts *testscript.TestScript, _ bool, args []string) {
	var options []demotest.Option
	if len(args) > 0 {
		options = append(options, demotest.Studio())
	}
	server := demotest.New(options...)
	ts.Defer(server.Close)
	stageOf(ts).sample = server
	ts.Setenv("URL", server.URL())
	ts.Setenv("SETTINGS", server.Settings())
}

// ledger prints what the sample server has seen.
func printLedger(ts *testscript.TestScript, _ bool, _ []string) {
	seen := stageOf(ts).sample.Ledger()
	fmt.Fprintf(ts.Stdout(), "clients=%d links=%d revoked=%v\n", len(seen.Clients), seen.ConsentViews, seen.Revocations)
}

// stranger starts a server whose clock is an hour ahead, that knows no path, and sets $STRANGER.
func startStranger(ts *testscript.TestScript, _ bool, _ []string) {
	s := stageOf(ts)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.heard = append(s.heard, fmt.Sprintf("%s %s authorization=%q", r.Method, r.URL, r.Header.Get("Authorization")))
		w.Header().Set("Date", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat))
		http.NotFound(w, r)
	}))
	ts.Defer(server.Close)
	ts.Setenv("STRANGER", server.URL)
}

// heard prints the requests that the stranger got.
func printHeard(ts *testscript.TestScript, _ bool, _ []string) {
	s := stageOf(ts)
	s.mu.Lock()
	defer s.mu.Unlock()
	fmt.Fprintln(ts.Stdout(), strings.Join(s.heard, "\n"))
}

// providers [unsubscribed] starts a model, Telegram and the Cloud API, and sets a variable for each address and credential.
func startProviders(ts *testscript.TestScript, _ bool, args []string) {
	model := httptest.NewServer(&modeltest.Model{Otherwise: modeltest.Say("Yes.")})
	ts.Defer(model.Close)
	ts.Setenv("MODEL", model.URL)
	telegram := httptest.NewServer(telegramtest.New())
	ts.Defer(telegram.Close)
	ts.Setenv("TELEGRAM", telegram.URL)
	ts.Setenv("TELEGRAM_TOKEN", telegramtest.Token)
	meta := cloudapitest.Start(stageOf(ts).test)
	if len(args) > 0 {
		meta.Unsubscribe()
	}
	ts.Setenv("META", meta.Config().BaseURL)
	ts.Setenv("META_NUMBER", cloudapitest.PhoneNumberID)
	ts.Setenv("META_TOKEN", cloudapitest.AccessToken)
}

// expand FROM TO copies a file with the script's variables filled in.
func expand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
}
