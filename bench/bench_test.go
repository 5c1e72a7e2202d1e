//go:build linux

package main

import (
	"context"
	"math"
	"strings"
	"testing"
	"time"

	"valet/e2e/rig"
)

func TestMain(m *testing.M) {
	defer rig.RemoveBuilds()
	m.Run()
}

var tinySizes = sizes{
	rounds: 1, steps: 1, large: 200_000, tools: 300, history: 2, crowd: 5, idleUsers: 150,
	connections: 3, lifetime: 2 * time.Second, latency: time.Millisecond, paced: 2,
}

// Whether a target is met depends on the machine, so only the figures' soundness is checked.
func TestSectionsMeasure(t *testing.T) {
	for _, s := range sections {
		if s.name != "postgres" { // It has an integration test.
			t.Run(s.name, func(t *testing.T) { checkSection(t, s) })
		}
	}
}

func checkSection(t *testing.T, s section) {
	t.Parallel()
	found, err := s.measure(t.Context(), options{sizes: tinySizes, dir: t.TempDir(), soak: time.Second})
	if err != nil || len(found.rows) == 0 {
		t.Fatalf("%d rows: %v", len(found.rows), err)
	}
	for _, r := range found.rows {
		if math.IsNaN(r.ours) || math.IsInf(r.ours, 0) || r.beside != "" && (r.ours <= 0 || r.other <= 0) {
			t.Errorf("%s: %v beside %v", r.work, r.ours, r.other)
		}
	}
}

func TestAWrongReplyFailsTheSection(t *testing.T) {
	replies := []string{"Something went wrong."}
	found, err := section{run: func(l *lab) {
		alice := user{l, "alice", func(string) error { return nil }, func(context.Context) (string, error) {
			if len(replies) == 0 {
				return "", context.DeadlineExceeded
			}
			defer func() { replies = nil }()
			return replies[0], nil
		}}
		l.addCost("A call", l.compare(1, contender{step: alice.calling("")})[0], "", cost{}, target{})
	}}.measure(t.Context(), options{sizes: tinySizes, dir: t.TempDir()})
	if err == nil || !strings.Contains(err.Error(), "Something went wrong.") || len(found.rows) > 0 {
		t.Errorf("got %d rows and %v", len(found.rows), err)
	}
}

func TestTableJudgesTargets(t *testing.T) {
	found := table{rows: []row{
		{"Time", "ms", 3, "floor", 1.25, atMost(2)},
		{"Rate", "calls/s", 1500, "floor", 3000, atLeast(0.5)},
		{work: "Errors", ours: 1, target: within(0)},
		{work: "Size", unit: "MiB", ours: 20.04},
	}}
	const want = `| Time | 3 ms | floor: 1.25 ms | 2.40 | ≤ 2× | **no** |
| Rate | 1500 calls/s | floor: 3000 calls/s | 0.50 | ≥ 0.5× | yes |
| Errors | 1 |  |  | ≤ 0 | **no** |
| Size | 20 MiB |  |  |  |  |
`
	if got := found.String(); !strings.HasSuffix(got, want) {
		t.Errorf("got\n%s", got)
	}
}
