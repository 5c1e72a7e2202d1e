// Package oauthflow signs users in to OAuth-protected servers and keeps their tokens fresh.
// It hands out links, verdicts and tokens; it knows nothing of chat or of MCP sessions.
package oauthflow

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"valet/internal/config"
	"valet/internal/contain"
	"valet/internal/health"
	"valet/internal/secret"
	"valet/storage"
)

// Errors that callers act on.
var (
	ErrNoSignIn        = errors.New("the server has no sign-in")
	ErrTooManyAttempts = errors.New("too many sign-in links in the last hour")
	ErrScopeRefused    = errors.New("the server still refuses after a sign-in for the access that it asked for")
	ErrNotConnected    = errors.New("not connected")
	ErrSignInNeeded    = errors.New("the sign-in has ended")
	ErrClientRefused   = errors.New("the issuer refuses the configured client")
	ErrClosed          = errors.New("shutting down")
)

const (
	// workLimit bounds the work under one lease. A refresh may wait for two answers.
	workLimit = 3 * refreshTimeout
	// drainLimit lets a refresh that has just left wait as long as any.
	drainLimit = refreshTimeout
)

// Options connect a Flow to its surroundings. Config and HTTP are required.
type Options struct {
	Config func() *config.Config // The configuration in force.
	HTTP   func(adminURL string) *http.Client
	Now    func() time.Time
	Log    *slog.Logger

	// Notify is called by the sweep, once for each notice, in the transaction that records it.
	Notify func(tx *storage.Tx, n Notice) error
	// Report tells a user what became of their sign-in elsewhere than in their chat,
	// in the transaction that records it.
	Report func(tx *storage.Tx, user storage.UserID, c Completion) error
	// Needed reports whether something other than its user relies on a sign-in, which is then not idle.
	Needed func(r storage.Reader, user storage.UserID, server string) (bool, error)
	// Allowed reports whether a user may still use a server. If not, the sweep lets their tokens lapse.
	Allowed func(r storage.Reader, user storage.UserID, server string) (bool, error)
	// OnRefresh learns the outcome of every refresh.
	OnRefresh func(server string, err error)
	// OnAttempt learns what requests show of a server's health. It must not block.
	OnAttempt func(health.Attempt)
}

// Notice is something that a user should hear about a connection without having asked.
type Notice struct {
	User   storage.UserID
	Server string
	Kind   NoticeKind
	At     time.Time // When the connection ends or ended.
}

// NoticeKind says what happened.
type NoticeKind string

// The kinds of notice.
const (
	EndsSoon NoticeKind = "ends_soon" // The hard limit is a day away.
	Ended    NoticeKind = "ended"     // The issuer refused the refresh, or the limit came.
	Unused   NoticeKind = "unused"    // It was ended after 30 days without use.
)

// Flow is safe for concurrent use, also by several replicas on one database.
type Flow struct {
	db *storage.DB
	o  Options

	repeatPauses []time.Duration

	open        context.Context // Ends at Close.
	shut        context.CancelFunc
	working     context.Context // Ends drainLimit after Close.
	giveUp      context.CancelFunc
	clock       clock
	resumed     atomic.Bool // The first sweep has taken up what the last stop left.
	mu          sync.Mutex
	inFlight    sync.WaitGroup
	lanes       map[string]*lane
	sweepTiming atomic.Pointer[sweepTiming]
}

// New returns a Flow. It starts nothing. Without a database only Probe works.
func New(db *storage.DB, o Options) *Flow {
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Log == nil {
		o.Log = slog.New(slog.DiscardHandler)
	}
	if o.Notify == nil {
		o.Notify = func(*storage.Tx, Notice) error { return nil }
	}
	if o.Report == nil {
		o.Report = func(*storage.Tx, storage.UserID, Completion) error { return nil }
	}
	if o.Needed == nil {
		o.Needed = func(storage.Reader, storage.UserID, string) (bool, error) { return false, nil }
	}
	if o.Allowed == nil {
		o.Allowed = func(storage.Reader, storage.UserID, string) (bool, error) { return true, nil }
	}
	if o.OnRefresh == nil {
		o.OnRefresh = func(string, error) {}
	}
	if o.OnAttempt == nil {
		o.OnAttempt = func(health.Attempt) {}
	}
	f := &Flow{db: db, o: o, repeatPauses: repeatPauses, lanes: map[string]*lane{}}
	f.open, f.shut = context.WithCancel(context.Background())
	f.working, f.giveUp = context.WithCancel(context.Background())
	return f
}

// Close waits up to drainLimit for the exchanges and refreshes under way, and refuses new ones with ErrClosed.
// A refresh that it cuts off is taken up at the next start.
func (f *Flow) Close() {
	f.mu.Lock()
	f.shut()
	f.mu.Unlock()
	defer time.AfterFunc(drainLimit, f.giveUp).Stop()
	f.inFlight.Wait()
}

// enter registers work that Close must wait for. The caller calls f.inFlight.Done.
func (f *Flow) enter() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.open.Err() != nil {
		return ErrClosed
	}
	f.inFlight.Add(1)
	return nil
}

// underLease runs work under a lease. ctx can cancel the wait but not the work: a request
// that is abandoned may still spend a code or rotate a token. A panic in work becomes its error.
func (f *Flow) underLease(ctx context.Context, lease string, work func(context.Context) error) error {
	if err := f.enter(); err != nil {
		return err
	}
	defer f.inFlight.Done()
	unlock, err := f.db.Lock(ctx, lease)
	if err != nil {
		return err
	}
	defer unlock()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), workLimit)
	defer cancel()
	defer context.AfterFunc(f.working, cancel)()
	return contain.Panic(func() error { return work(ctx) })
}

// digest makes a record's id from what identifies it.
func digest(parts ...string) string { return secret.Fingerprint([]byte(strings.Join(parts, "\x00"))) }
