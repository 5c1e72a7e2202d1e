package monitor_test

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"valet/channel"
	"valet/conversation"
	"valet/conversation/dispatch"
	"valet/daemon/admin"
	"valet/daemon/monitor"
	"valet/internal/config"
	"valet/internal/health"
	"valet/storage"
)

var loggedOut = health.Problem{Code: "whatsapp_logged_out", Summary: "WhatsApp has unlinked the bot.", Advice: "Link it again.", Alert: true}

// named is a channel of which only the name is asked.
type named struct {
	channel.Channel
	name string
}

func (n named) Name() string { return n.name }

func parse(t *testing.T, yaml string) func() *config.Config {
	t.Helper()
	settings, err := config.Parse([]byte(yaml))
	if err != nil {
		t.Fatal(err)
	}
	return func() *config.Config { return settings }
}

func newService(t *testing.T) *admin.Service {
	t.Helper()
	tracker := &health.Tracker{}
	db, err := storage.Open(t.Context(), storage.Options{DataDir: t.TempDir(), Health: tracker, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() }) // A test may have closed it.
	settings := parse(t, "servers: {crm: {url: 'https://crm.example/mcp'}}")
	bot := conversation.New(conversation.Options{Options: dispatch.Options{
		DB: db, Config: settings, Now: time.Now, Log: slog.New(slog.DiscardHandler),
	}})
	t.Cleanup(bot.Close)
	return &admin.Service{
		DB: db, Bot: bot, Health: tracker, Version: `1.0 "beta\`, Config: settings,
		Channels: []channel.Channel{named{name: "whatsapp"}, named{name: "telegram"}},
	}
}

func get(handler http.Handler, path string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, path, nil))
	return answer
}

func TestProbes(t *testing.T) {
	for _, c := range []struct {
		troubled []string
		ready    int
	}{
		{nil, 200}, {[]string{"model"}, 200}, {[]string{"whatsapp"}, 200}, {[]string{"whatsapp", "telegram"}, 503}, {[]string{"database"}, 503},
	} {
		service := newService(t)
		for _, component := range c.troubled {
			service.Health.Set(component, loggedOut, "")
		}
		handler := monitor.Handler(service, monitor.NewMetrics())
		alive := get(handler, "/healthz")
		if body := alive.Body.String(); alive.Code != 200 || !strings.Contains(body, fmt.Sprintf(`"healthy":%t`, c.troubled == nil)) ||
			strings.Count(body, loggedOut.Advice) != len(c.troubled) {
			t.Errorf("%v: /healthz answered %d %s", c.troubled, alive.Code, body)
		}
		if ready := get(handler, "/readyz"); ready.Code != c.ready {
			t.Errorf("%v: /readyz answered %d %s", c.troubled, ready.Code, ready.Body)
		}
	}
}

// scrape reads the metrics with Prometheus's own parser.
func scrape(t *testing.T, handler http.Handler) map[string]float64 {
	t.Helper()
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(get(handler, "/metrics").Body)
	if err != nil {
		t.Fatal(err)
	}
	values := map[string]float64{}
	for name, family := range families {
		if strings.HasPrefix(name, "valet_") && family.GetType().String() == "UNTYPED" {
			t.Errorf("%s has no type", name)
		}
		samples, err := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, family)
		if err != nil {
			t.Fatal(err)
		}
		for _, sample := range samples {
			values[sample.Metric.String()] = float64(sample.Value)
		}
	}
	return values
}

func TestMetrics(t *testing.T) {
	service, metrics := newService(t), monitor.NewMetrics()
	err := service.DB.Write(t.Context(), func(tx *storage.Tx) error {
		user, err := tx.AddUser("whatsapp:+15550100", time.Now())
		return errors.Join(err, tx.AddConnection(storage.Connection{ID: "c", User: user.ID, Server: "crm", UsedAt: time.Now(), DueAt: time.Now()}))
	})
	if err != nil {
		t.Fatal(err)
	}
	service.Health.Set("whatsapp", loggedOut, "")
	for i := range 100 { // Neither users nor tools make new series.
		metrics.Call(storage.AuditEntry{User: storage.UserID(i), Server: "crm", Tool: fmt.Sprint("tool", i), Origin: "model", Outcome: "applied"})
	}
	metrics.Refresh("crm", errors.New("refused"))
	metrics.Turn("whatsapp", 200*time.Millisecond, nil)
	metrics.Send("whatsapp", fmt.Errorf("closed: %w", channel.ErrAwaitingUser))

	handler := monitor.Handler(service, metrics)
	values := scrape(t, handler)
	const problem = `valet_problem{code="whatsapp_logged_out", component="whatsapp"}`
	for series, want := range map[string]float64{
		`valet_calls_total{origin="model", outcome="applied", server="crm"}`: 100,
		`valet_refreshes_total{result="error", server="crm"}`:                1,
		`valet_turns_total{channel="whatsapp", result="ok"}`:                 1,
		`valet_turn_duration_seconds_bucket{channel="whatsapp", le="0.1"}`:   0,
		`valet_turn_duration_seconds_bucket{channel="whatsapp", le="0.25"}`:  1,
		`valet_sends_total{channel="whatsapp", result="held"}`:               1,
		`valet_build_info{version="1.0 \"beta\\"}`:                           1,
		`valet_connections{server="crm"}`:                                    1,
		problem:                                                              1, "valet_users": 1, "valet_ready": 1, "valet_inbox_messages": 0, "valet_outbox_messages": 0,
	} {
		if got, ok := values[series]; !ok || got != want {
			t.Errorf("%s = %v (present: %t), want %v", series, got, ok, want)
		}
	}
	if values["go_goroutines"] == 0 {
		t.Error("the runtime's metrics are missing")
	}
	service.Health.Clear("whatsapp")
	if _, ok := scrape(t, handler)[problem]; ok {
		t.Error("a problem outlived its end")
	}
}

func TestADeadDatabaseIsNotReadyAndHasNoTotals(t *testing.T) {
	service := newService(t)
	handler := monitor.Handler(service, monitor.NewMetrics())
	if err := service.DB.Close(); err != nil {
		t.Fatal(err)
	}
	values := scrape(t, handler)
	_, counted := values["valet_users"]
	if ready, ok := values["valet_ready"]; !ok || ready != 0 || counted {
		t.Errorf("valet_ready = %v (present: %t), valet_users present: %t", ready, ok, counted)
	}
	if alive, ready := get(handler, "/healthz").Code, get(handler, "/readyz").Code; alive != 200 || ready != 503 {
		t.Errorf("/healthz answered %d and /readyz %d", alive, ready)
	}
}
