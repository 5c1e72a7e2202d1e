// Package health is the one record of what is wrong with a running daemon and what to do about it.
package health

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// Problem is a kind of trouble. Each is declared once, beside the code that detects it.
type Problem struct {
	Code    string `json:"code"` // Stable, such as "whatsapp_logged_out".
	Summary string `json:"summary"`
	Advice  string `json:"advice"`
	Alert   bool   `json:"-"` // Worth waking an admin for.
}

// Report is a problem that a component has now.
type Report struct {
	Problem
	Component string    `json:"component"`
	Detail    string    `json:"detail,omitempty"`
	Since     time.Time `json:"since"`
}

// Tracker holds at most one problem for each component. The zero value is ready to use.
type Tracker struct {
	// OnProblem, if set before first use, hears of each problem once, when it begins. It must not block.
	OnProblem func(Report)

	mu      sync.Mutex
	reports map[string]Report
}

// Set records that component has problem. Detail must hold no secret and no personal data.
func (t *Tracker) Set(component string, problem Problem, detail string) {
	report := Report{Problem: problem, Component: component, Detail: detail, Since: time.Now()}
	if began := t.record(report); began && t.OnProblem != nil {
		t.OnProblem(report)
	}
}

// Restore is Set for a problem that began in an earlier run, of which OnProblem has heard.
func (t *Tracker) Restore(component string, problem Problem, detail string, since time.Time) {
	t.record(Report{Problem: problem, Component: component, Detail: detail, Since: since})
}

func (t *Tracker) record(report Report) (began bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	previous := t.reports[report.Component]
	began = previous.Code != report.Code
	if !began {
		report.Since = previous.Since
	}
	if t.reports == nil {
		t.reports = map[string]Report{}
	}
	t.reports[report.Component] = report
	return began
}

// Notify tells the admin of something that needs them, but leaves the daemon healthy. Detail is as for Set.
func (t *Tracker) Notify(component string, problem Problem, detail string) {
	if t.OnProblem != nil {
		t.OnProblem(Report{Problem: problem, Component: component, Detail: detail, Since: time.Now()})
	}
}

// Clear records that component is well.
func (t *Tracker) Clear(component string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.reports, component)
}

// ClearAll is Clear for every component whose name starts with prefix.
func (t *Tracker) ClearAll(prefix string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.reports, func(component string, _ Report) bool { return strings.HasPrefix(component, prefix) })
}

// Reports lists the current problems by component.
func (t *Tracker) Reports() []Report {
	t.mu.Lock()
	defer t.mu.Unlock()
	byComponent := func(a, b Report) int { return cmp.Compare(a.Component, b.Component) }
	return slices.SortedFunc(maps.Values(t.reports), byComponent)
}
