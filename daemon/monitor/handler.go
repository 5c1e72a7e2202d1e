package monitor

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"time"

	"valet/daemon/admin"
	"valet/internal/health"
	"valet/storage"
)

// databaseTimeout is how long the database may take before it counts as down.
const databaseTimeout = 3 * time.Second

// Handler serves /healthz, /readyz and /metrics.
func Handler(service *admin.Service, m *Metrics) http.Handler {
	status := func(r *http.Request) (admin.Status, error) {
		ctx, cancel := context.WithTimeout(r.Context(), databaseTimeout)
		defer cancel()
		return service.Status(ctx)
	}
	mux := http.NewServeMux()

	// Always 200: a supervisor restarts what fails this probe, and a restart mends none of the problems.
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		problems := append([]health.Report{}, service.Health.Reports()...)
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(struct { // Fails only if the reader has gone.
			Healthy  bool            `json:"healthy"`
			Problems []health.Report `json:"problems"`
		}{len(problems) == 0, problems})
	})
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if reason := unready(status(r)); reason != "" {
			http.Error(w, reason, http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, "ready\n")
	})
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		current, err := status(r)
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		m.write(w, current, err)
	})
	return mux
}

// unready says why the bot can answer nobody, or returns "".
func unready(status admin.Status, databaseErr error) string {
	if databaseErr != nil {
		return "The database does not answer." // Its own words may name a host or a role.
	}
	var reason string
	working := len(status.Channels)
	for _, problem := range status.Problems {
		if problem.Component == storage.HealthComponent {
			return problem.Summary
		}
		if slices.Contains(status.Channels, problem.Component) {
			working, reason = working-1, problem.Summary
		}
	}
	if working > 0 {
		return ""
	}
	return reason
}
