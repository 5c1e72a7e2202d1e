// Package monitor tells other programs how the bot is doing: probes, metrics and alerts.
// Nothing here names a user or a tool.
package monitor

import (
	"errors"
	"io"
	"strings"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"valet/channel"
	"valet/daemon/admin"
	"valet/storage"
)

// turnBounds reach from a command that needs no server to the longest call, in seconds.
var turnBounds = []float64{.005, .025, .1, .25, .5, 1, 2.5, 5, 10, 30, 120}

// Metrics counts what the bot does. Every label's values come from the code or the configuration.
type Metrics struct{ set *metrics.Set }

// NewMetrics returns metrics that start from zero.
func NewMetrics() *Metrics {
	metrics.ExposeMetadata(true)
	return &Metrics{metrics.NewSet()}
}

// Call counts a tool call.
func (m *Metrics) Call(call storage.AuditEntry) {
	m.count("valet_calls_total",
		label("server", call.Server), label("origin", call.Origin), label("outcome", call.Outcome))
}

// Refresh counts an attempt to renew a token.
func (m *Metrics) Refresh(server string, err error) {
	m.count("valet_refreshes_total", label("server", server), result(err))
}

// Turn counts and times the handling of one message or event.
func (m *Metrics) Turn(network string, took time.Duration, err error) {
	m.count("valet_turns_total", label("channel", network), result(err))
	durations := series("valet_turn_duration_seconds", label("channel", network))
	m.set.GetOrCreatePrometheusHistogramExt(durations, turnBounds).Update(took.Seconds())
}

// Tokens counts what one request to a model used. section is "model" or "model.fallback".
func (m *Metrics) Tokens(section string, used storage.Tokens) {
	for kind, count := range map[string]int{"input": used.Input, "cached": used.Cached, "output": used.Output} {
		name := series("valet_model_tokens_total", label("model", section), label("kind", kind))
		m.set.GetOrCreateCounter(name).Add(count)
	}
}

// Send counts an attempt to deliver a reply.
func (m *Metrics) Send(network string, err error) {
	m.count("valet_sends_total", label("channel", network), result(err))
}

func (m *Metrics) count(name string, labels ...string) {
	m.set.GetOrCreateCounter(series(name, labels...)).Inc()
}

// write adds to the counters what is true now. The status lacks its totals if databaseErr is set.
func (m *Metrics) write(w io.Writer, status admin.Status, databaseErr error) {
	now := metrics.NewSet()
	gauge := func(value int, name string, labels ...string) {
		now.GetOrCreateGauge(series(name, labels...), nil).Set(float64(value))
	}
	gauge(1, "valet_build_info", label("version", status.Version))
	for _, problem := range status.Problems {
		gauge(1, "valet_problem", label("component", problem.Component), label("code", problem.Code))
	}
	ready := 0
	if unready(status, databaseErr) == "" {
		ready = 1
	}
	gauge(ready, "valet_ready")
	if databaseErr == nil {
		gauge(status.Users.N, "valet_users")
		gauge(status.Inbox.N, "valet_inbox_messages")
		gauge(status.Outbox.N, "valet_outbox_messages")
		for _, server := range status.Servers {
			gauge(server.Connections.N, "valet_connections", label("server", server.Name))
		}
	}
	now.WritePrometheus(w)
	m.set.WritePrometheus(w)
	metrics.WriteProcessMetrics(w)
	metrics.WriteFDMetrics(w)
}

func result(err error) string {
	switch {
	case err == nil:
		return label("result", "ok")
	case errors.Is(err, channel.ErrAwaitingUser):
		return label("result", "held")
	}
	return label("result", "error")
}

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func label(name, value string) string { return name + `="` + labelEscapes.Replace(value) + `"` }

func series(name string, labels ...string) string {
	if len(labels) == 0 {
		return name
	}
	return name + "{" + strings.Join(labels, ",") + "}"
}
