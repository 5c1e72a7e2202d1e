package monitor

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"valet/internal/config"
	"valet/internal/health"
	"valet/storage"
)

const (
	// failuresInARow is how many make an outage. Each has had its retries.
	failuresInARow = 3
	// recheckEvery is how often a server with a problem is probed, so that the problem ends without a user's help.
	recheckEvery = 30 * time.Second
	// failureLife is how long failures count that nothing has repeated, and that no probe can see.
	failureLife  = time.Hour
	probeTimeout = 10 * time.Second
)

// Surroundings are what Servers works with.
type Surroundings struct {
	DB     *storage.DB
	Config func() *config.Config
	HTTP   func(adminURL string) *http.Client
	Health *health.Tracker
	Log    *slog.Logger
}

// Servers turns the outcomes of users' requests into their servers' problems. It costs nothing while all succeed.
// The zero value ignores them until Start.
type Servers struct {
	Surroundings

	mu      sync.Mutex
	streaks map[string]*streak // By component.
	running context.Context
	watches sync.WaitGroup
	saving  sync.Mutex
}

// streak is the failures of one part of a server since it last worked.
type streak struct {
	Last     health.Attempt
	Settings string    // The fingerprint of those under which it failed.
	Since    time.Time // When it became a problem, or zero.
	Down     bool      // A probe has failed too.

	failures  int
	failedAt  time.Time
	manyUsers bool
	changed   chan struct{}
}

// Start takes up the problems that the last run left, and watches until stop is called.
func (s *Servers) Start(ctx context.Context, with Surroundings) (stop func() error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	running, cancel := context.WithCancel(ctx)
	s.Surroundings, s.running, s.streaks = with, running, map[string]*streak{}
	for component, left := range s.load(ctx) {
		if server := s.serverOf(left); server != nil {
			s.Health.Restore(component, problemOf(server, left.Last), left.Last.Failure, left.Since)
			s.begin(component, left)
		}
	}
	return func() error {
		s.mu.Lock()
		cancel()
		s.mu.Unlock()
		s.watches.Wait()
		return nil
	}
}

// Note records an attempt. It does not block.
func (s *Servers) Note(attempt health.Attempt) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running == nil || s.running.Err() != nil || attempt.Failure == "" && len(s.streaks) == 0 {
		return
	}
	component := health.ServerComponent(attempt.Server, attempt.Part)
	failing, server := s.streaks[component], s.Config().Servers[attempt.Server]
	if attempt.Failure == "" || server == nil {
		if failing != nil && (failing.Last.Opening || !attempt.Opening) {
			s.end(component)
		}
		return
	}
	if failing == nil {
		failing = &streak{Last: attempt, Settings: fingerprint(server)}
		s.begin(component, failing)
	}
	failing.failures, failing.failedAt = failing.failures+1, time.Now()
	failing.manyUsers = failing.manyUsers || attempt.User != failing.Last.User
	if attempt.Cure != "" || failing.Last.Cure == "" { // An outage does not mend a setting.
		failing.Last = attempt
	}
	if attempt.Cure != "" || failing.failures >= failuresInARow && (failing.manyUsers || attempt.Shared) {
		s.raise(component, failing)
	}
	failing.wake()
}

// Reconsider ends the problems of servers that a reload has changed or removed.
func (s *Servers) Reconsider() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for component, failing := range s.streaks {
		if s.serverOf(failing) == nil {
			s.end(component)
		}
	}
}

// serverOf returns nil if the server is no longer configured as it was when it failed.
func (s *Servers) serverOf(failing *streak) *config.Server {
	if server := s.Config().Servers[failing.Last.Server]; server != nil && fingerprint(server) == failing.Settings {
		return server
	}
	return nil
}

func (s *Servers) begin(component string, failing *streak) {
	failing.changed, failing.failedAt, s.streaks[component] = make(chan struct{}, 1), time.Now(), failing
	failing.wake()
	s.watches.Go(func() { s.watch(component, failing) })
}

func (s *Servers) raise(component string, failing *streak) {
	server := s.serverOf(failing)
	if server == nil {
		return
	}
	problem := problemOf(server, failing.Last)
	if failing.Since.IsZero() {
		failing.Since = time.Now()
		s.Log.Warn(problem.Summary, "problem", problem.Code, "detail", failing.Last.Failure, "advice", problem.Advice)
	}
	s.Health.Set(component, problem, failing.Last.Failure)
}

func (s *Servers) end(component string) {
	failing := s.streaks[component]
	delete(s.streaks, component)
	failing.wake()
	if !failing.Since.IsZero() {
		s.Health.Clear(component)
		s.Log.Info("a server's problem is over", "component", component)
	}
}

func (failing *streak) wake() {
	select {
	case failing.changed <- struct{}{}:
	default:
	}
}

// watch does a streak's slow work until it ends: probing the server, and storing the problem.
func (s *Servers) watch(component string, failing *streak) {
	recheck := time.NewTicker(recheckEvery)
	defer recheck.Stop()
	var stored streak
	for live := true; live; {
		var periodic bool
		select {
		case <-s.running.Done():
		case <-failing.changed:
		case <-recheck.C:
			periodic = true
		}
		s.check(component, failing, periodic)
		now, current := s.snapshot(component, failing)
		differs := !now.Since.Equal(stored.Since) || now.Down != stored.Down || now.Last.Cure != stored.Last.Cure
		if !now.Since.IsZero() && (differs || !current) {
			s.save()
		}
		stored, live = now, current && s.running.Err() == nil
	}
}

func (s *Servers) snapshot(component string, failing *streak) (now streak, current bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return *failing, s.streaks[component] == failing
}

// check decides what the failures alone cannot: whether one person's are the server's, and whether an outage is over.
func (s *Servers) check(component string, failing *streak, periodic bool) {
	before, current := s.snapshot(component, failing)
	suspect := before.failures >= failuresInARow || !before.Since.IsZero()
	if !current || before.Last.Cure != "" || !periodic && (!suspect || before.Down) {
		return
	}
	down := suspect && !s.answers(before.Last)
	undecided := suspect && !down && before.Since.IsZero() && !periodic
	everyone := undecided && !before.Last.Personal && s.hasOneUser(before.Last.Server)

	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.streaks[component] != failing || s.running.Err() != nil:
	case down || everyone:
		failing.Down = down
		s.raise(component, failing)
	case failing.Last.Cure == "" && (failing.Down || time.Since(failing.failedAt) > failureLife):
		s.end(component)
	}
}

// answers probes an address with nobody's credentials. A working endpoint refuses the GET with a 4xx, or a 501.
func (s *Servers) answers(failed health.Attempt) bool {
	server := s.Config().Servers[failed.Server]
	if server == nil {
		return true
	}
	ctx, cancel := context.WithTimeout(s.running, probeTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, failed.URL, nil)
	if err != nil {
		return false
	}
	response, err := s.HTTP(server.URL).Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode < http.StatusInternalServerError || response.StatusCode == http.StatusNotImplemented
}

// hasOneUser reports whether one person is all of a server's users.
func (s *Servers) hasOneUser(server string) bool {
	r := s.DB.Read(s.running)
	owners, err := r.ConnectedUsers(server, 3) // A user may have two connections.
	if err != nil {
		return false
	}
	if len(owners) == 0 { // It may have no sign-in, and so be anyone's.
		users, err := r.Users(0, 2)
		return err == nil && len(users) < 2
	}
	return slices.Min(owners) == slices.Max(owners)
}
