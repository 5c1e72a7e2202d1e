// Package doctor checks an installation, and says what to fix. It never opens an authorization link.
package doctor

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"valet/conversation"
	"valet/internal/config"
	"valet/internal/health"
	"valet/oauthflow"
	"valet/storage"
)

// Verdict is how a check came out.
type Verdict string

// Only a Problem fails a report.
const (
	OK      Verdict = "ok"
	Warning Verdict = "warning"
	Problem Verdict = "problem"
)

// Check is one finding.
type Check struct {
	Name    string           `json:"name"`
	Verdict Verdict          `json:"verdict"`
	Detail  string           `json:"detail"`
	Steps   []oauthflow.Step `json:"steps,omitempty"`
	Advice  []string         `json:"advice,omitempty"`
	Setup   *Setup           `json:"setup,omitempty"` // For a server that has a problem.
}

// Report is the findings in the order in which to read them.
type Report struct {
	Checks []Check `json:"checks"`
}

// Problems counts the checks that failed.
func (r Report) Problems() (count int) {
	for _, check := range r.Checks {
		if check.Verdict == Problem {
			count++
		}
	}
	return count
}

func pass(name, format string, args ...any) Check {
	return Check{Name: name, Verdict: OK, Detail: fmt.Sprintf(format, args...)}
}

// Found returns a check that did not pass.
func Found(verdict Verdict, name, detail string, advice ...string) Check {
	return Check{Name: name, Verdict: verdict, Detail: detail, Advice: advice}
}

// Installation is what the checks look at.
type Installation struct {
	Config     *config.Config
	ConfigFile string
	HTTP       func(adminURL string) *http.Client

	// Both are nil if the database could not be opened, and DBErr then says why.
	DB    *storage.DB
	Bot   *conversation.Bot
	DBErr error

	Running        bool
	Problems       []health.Report
	WhatsAppLinked bool
}

// Scope narrows an examination. The zero value is all of it.
type Scope struct {
	Server *config.Server // Check this server and the clock only.
	As     storage.UserID // Also look at the servers through this user's connections.
}

// timeLimit bounds an examination, whose checks run side by side.
const timeLimit = 45 * time.Second

// Examine runs the checks.
func (in Installation) Examine(ctx context.Context, scope Scope) Report {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	var examinations []func(context.Context) []Check
	servers := []*config.Server{scope.Server}
	if scope.Server == nil {
		examinations = append(examinations, in.storage, in.permissions, in.channels, in.publicURL, in.returnPage,
			in.model, in.transcription, in.reported)
		servers = nil
		for _, name := range slices.Sorted(maps.Keys(in.Config.Servers)) {
			servers = append(servers, in.Config.Servers[name])
		}
	}
	var clocks clocks
	for _, server := range servers {
		examinations = append(examinations, func(ctx context.Context) []Check {
			return append([]Check{in.server(ctx, server, &clocks)}, in.inspect(ctx, server, scope)...)
		})
	}

	findings := make([][]Check, len(examinations))
	var all sync.WaitGroup
	for i, examine := range examinations {
		all.Go(func() { findings[i] = examine(ctx) })
	}
	all.Wait()
	return Report{append(slices.Concat(findings...), clocks.check())}
}

// reported passes on what a running bot knows to be wrong.
func (in Installation) reported(context.Context) (checks []Check) {
	for _, report := range in.Problems {
		if report.Component == "model" || report.Component == "transcription" {
			continue // It dates from the last user's request, and we have just made our own.
		}
		detail := report.Summary
		if report.Detail != "" {
			detail += " (" + report.Detail + ")"
		}
		checks = append(checks, Found(Problem, report.Component, detail, report.Advice))
	}
	return checks
}
