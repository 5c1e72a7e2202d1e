package monitor_test

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"valet/daemon/monitor"
	"valet/internal/config"
	"valet/internal/health"
	"valet/storage"
	"valet/storage/storagetest"
)

const twoServers = `
alert_url: https://hooks.example/a
servers:
  crm: {url: "https://crm.example/mcp", sign_in: {client_id: bot, client_secret: first-secret}}
  wiki: {url: "https://wiki.example/mcp"}`

// watched is Servers on a fake clock, with people connected to crm.
type watched struct {
	*testing.T
	*monitor.Servers
	alerts   *hook
	db       *storage.DB
	settings atomic.Pointer[config.Config]
	answer   atomic.Int32 // The status that a probe gets. Zero is no connection.
	probes   atomic.Int32
	stop     func() error
}

func watch(t *testing.T, people int, test func(*watched)) {
	synctest.Test(t, func(t *testing.T) {
		w := &watched{T: t, db: storagetest.OpenWith(t, storage.Options{DataDir: t.TempDir()})}
		for i := range people {
			user := storagetest.AddUser(t, w.db, fmt.Sprint("console:", i))
			storagetest.Write(t, w.db, func(tx *storage.Tx) error {
				return tx.AddConnection(storage.Connection{ID: user.String(), User: user, Server: "crm"})
			})
		}
		w.settings.Store(parse(t, twoServers)())
		w.answer.Store(http.StatusUnauthorized)
		w.start()
		defer func() { _ = w.stop() }()
		test(w)
	})
}

func (w *watched) start() {
	w.Servers, w.alerts = &monitor.Servers{}, newHook(w.T, twoServers)
	w.stop = w.Start(w.Context(), monitor.Surroundings{
		DB: w.db, Config: w.settings.Load, Health: &w.alerts.Tracker, Log: slog.New(slog.DiscardHandler),
		HTTP: func(string) *http.Client { return &http.Client{Transport: w} },
	})
}

func (w *watched) restart() {
	_ = w.stop()
	w.start()
}

func (w *watched) RoundTrip(r *http.Request) (*http.Response, error) {
	if w.probes.Add(1); len(r.Header) > 0 || r.Method != http.MethodGet {
		w.Errorf("the probe is a %s with %v", r.Method, r.Header)
	}
	if status := int(w.answer.Load()); status != 0 {
		return &http.Response{StatusCode: status, Body: http.NoBody}, nil
	}
	return nil, errors.New("connection refused")
}

// play notes an attempt at crm for each word: a user, then + or - for a call, x for one that is forbidden,
// or o for a handshake that works.
func (w *watched) play(part health.Part, script string) {
	for word := range strings.FieldsSeq(script) {
		attempt := health.Attempt{Server: "crm", Part: part, URL: "https://crm.example/mcp", User: word[:1]}
		if attempt.Opening = word[1] == 'o'; word[1] == '-' {
			attempt.Failure = "HTTP 500"
		} else if word[1] == 'x' {
			attempt.Failure, attempt.Personal = "HTTP 403", true
		}
		w.Note(attempt)
		synctest.Wait()
	}
}

func (w *watched) want(codes ...string) {
	w.Helper()
	synctest.Wait()
	var got []string
	for _, report := range w.Health.Reports() {
		got = append(got, report.Code)
	}
	if !slices.Equal(got, codes) {
		w.Errorf("the problems are %q, want %q", got, codes)
	}
}

func TestWhoseTroubleItIs(t *testing.T) {
	for name, c := range map[string]struct {
		people, probe int
		script        string
		problem       bool
	}{
		"a blip":                        {3, 503, "a- b-", false},
		"one of several people":         {3, 401, "b+ a- a- a- a- a-", false},
		"a probe's method is unknown":   {3, 501, "a- a- a-", false},
		"two, while a third is served":  {3, 401, "a- b- c+ a- b-", false},
		"two people":                    {3, 401, "a- a- b-", true},
		"the only user":                 {1, 401, "a- a- a-", true},
		"one person, and a probe's 503": {3, 503, "a- a- a-", true},
		"one person, and no connection": {3, 0, "a- a- a-", true},
		"only handshakes work":          {3, 401, "ao a- bo b- co c- ao", true},
		"everyone is forbidden":         {3, 401, "ax bx cx", true},
		"the only user is forbidden":    {1, 401, "ax ax ax ax", false},
		"a call works again":            {3, 0, "a- a- a- b+", false},
	} {
		for part, code := range map[health.Part]string{health.Calls: "server_failing", health.Tokens: "token_endpoint_failing"} {
			t.Run(name+"/"+string(part), func(t *testing.T) {
				watch(t, c.people, func(w *watched) {
					w.answer.Store(int32(c.probe))
					if w.play(part, c.script); c.problem {
						w.want(code)
					} else {
						w.want()
					}
				})
			})
		}
	}
}

func TestAnOutageOutlastsARestartAndEndsWithNobodyCalling(t *testing.T) {
	watch(t, 3, func(w *watched) {
		w.answer.Store(0)
		w.play(health.Calls, "a- a- a-")
		began := w.Health.Reports()[0].Since
		if posts := w.alerts.posts(); posts != 1 {
			t.Errorf("%d alerts", posts)
		}
		w.restart()
		if posts := w.alerts.posts(); posts != 0 || !w.Health.Reports()[0].Since.Equal(began) {
			t.Errorf("after a restart: %d alerts, and %+v", posts, w.Health.Reports())
		}
		w.answer.Store(http.StatusUnauthorized)
		time.Sleep(30 * time.Second)
		w.want()
		probes := w.probes.Load()
		w.restart()
		w.want()
		if time.Sleep(time.Hour); w.probes.Load() != probes {
			t.Error("a server that works is probed")
		}
	})
}

func TestFailuresThatNoProbeSeesLapse(t *testing.T) {
	watch(t, 3, func(w *watched) {
		w.play(health.Calls, "a- b- c-")
		time.Sleep(59 * time.Minute)
		w.want("server_failing")
		time.Sleep(2 * time.Minute)
		w.want()
	})
}

func TestARefusedSecretLastsUntilItChangesOrWorks(t *testing.T) {
	watch(t, 3, func(w *watched) {
		refused := health.Attempt{Server: "crm", Part: health.Tokens, Failure: "invalid_client", Cure: "Check the secret."}
		w.Note(refused)
		w.play(health.Calls, "a+")
		w.play(health.Tokens, "b-")
		w.Reconsider()
		time.Sleep(3 * time.Hour)
		w.restart()
		w.want("server_refuses_bot")

		w.settings.Store(parse(w.T, strings.Replace(twoServers, "first", "second", 1))())
		w.Reconsider()
		w.want()

		w.Note(refused)
		w.want("server_refuses_bot")
		w.play(health.Tokens, "b+")
		w.want()
	})
}

func TestEachServerHasItsOwnAlert(t *testing.T) {
	watch(t, 3, func(w *watched) {
		for _, server := range slices.Repeat([]string{"crm", "wiki"}, 3) {
			w.Note(health.Attempt{Server: server, Part: health.Calls, Failure: "blocked address", Shared: true})
		}
		if posts := w.alerts.posts(); posts != 2 {
			t.Errorf("%d alerts for two servers", posts)
		}
	})
}
