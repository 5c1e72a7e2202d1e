package mcpclient

import (
	"container/list"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"valet/internal/config"
	"valet/internal/contain"
	"valet/internal/health"
)

// Options are what a Pool needs from the daemon.
type Options struct {
	Config  func() *config.Config // The live configuration.
	Store   Store                 // Without one, no session or protocol generation is remembered.
	Version string
	HTTP    func(adminURL string) *http.Client
	Log     *slog.Logger

	OnAttempt func(health.Attempt) // May be nil. It must not block.
}

// Pool holds every user's sessions.
type Pool struct {
	options    Options
	lists      sync.Map // For share.
	background sync.WaitGroup

	mu       sync.Mutex
	sessions map[string]*session
	idle     list.List                // Of *session, longest idle first.
	slots    map[string]chan struct{} // By server, with one element for each call in flight.
	serial   uint64
	closed   bool
}

var errClosed = errors.New("the session pool is closed")

// NewPool returns an empty pool.
func NewPool(o Options) *Pool {
	if o.Log == nil {
		o.Log = slog.New(slog.DiscardHandler)
	}
	return &Pool{options: o, sessions: map[string]*session{}, slots: map[string]chan struct{}{}}
}

// Client returns a handle on a session, which opens on first use. Tokens is nil for a server with no sign-in.
func (p *Pool) Client(owner Owner, server *config.Server, tokens Tokens) *Client {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.serial++
	c := &Client{pool: p, owner: owner, key: owner.key(server.Name), server: server, tokens: tokens, serial: p.serial}
	if s := p.sessions[c.key]; s != nil && s.reaches(server) {
		s.adopt(c)
	}
	return c
}

// End cancels a session's calls, deletes it and tells its server. It never refreshes a token.
func (p *Pool) End(ctx context.Context, owner Owner, server string, tokens Tokens) {
	p.mu.Lock()
	s := p.sessions[owner.key(server)]
	if s != nil {
		p.remove(s)
	}
	p.mu.Unlock()
	if configured := p.options.Config().Servers[server]; s == nil && configured != nil {
		c := p.Client(owner, configured, tokens)
		s = newSession(c)
		s.adopt(c)
	}
	if s != nil {
		contain.Logged(p.options.Log, "end an MCP session", func() { s.end(ctx) })
	}
}

// CloseIdle frees the sessions that have not been used lately, without waiting for their servers.
func (p *Pool) CloseIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.evict(func(s *session) bool { return time.Since(s.lastUsed) >= maxIdleTime })
}

// Close ends the sessions that are not stored. Later requests fail as Cancelled.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	var all []*session
	for _, s := range p.sessions {
		p.remove(s)
		all = append(all, s)
	}
	p.mu.Unlock()
	closeAll(all)
	p.background.Wait()
}

// acquire returns c's session and keeps it from eviction until release.
func (p *Pool) acquire(c *Client) (*session, *Error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, &Error{Kind: Cancelled, Err: errClosed}
	}
	s := p.sessions[c.key]
	if s != nil && !s.reaches(c.server) {
		p.remove(s)
		s.moved.Store(true)
		if s.users == 0 {
			p.closeLater(s)
		}
		s = nil
	}
	if s == nil {
		p.evict(func(*session) bool { return len(p.sessions) >= maxSessions })
		s = newSession(c)
		p.sessions[c.key] = s
	}
	s.adopt(c)
	p.unidle(s)
	s.users++
	return s, nil
}

func (p *Pool) release(s *session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s.users--
	switch {
	case s.users > 0:
	case p.sessions[s.key] == s:
		s.lastUsed, s.idlePlace = time.Now(), p.idle.PushBack(s)
	default: // It was replaced while in use.
		p.closeLater(s)
	}
}

// takeSlot waits briefly, so that a burst queues while a server that is stuck is soon reported.
func (p *Pool) takeSlot(ctx context.Context, server string) (free func(), _ *Error) {
	limit := p.options.Config().Limits.CallsInFlight
	p.mu.Lock()
	slots := p.slots[server]
	if cap(slots) != limit {
		slots = make(chan struct{}, limit)
		p.slots[server] = slots
	}
	p.mu.Unlock()

	select {
	case slots <- struct{}{}:
		return func() { <-slots }, nil
	case <-ctx.Done():
		return nil, interrupted(ctx)
	case <-time.After(maxSlotWait):
		return nil, &Error{Kind: Busy, Err: fmt.Errorf("%d calls are in flight, which is limits.calls_in_flight", limit)}
	}
}

// evict closes idle sessions, oldest first, for as long as they are due.
func (p *Pool) evict(due func(*session) bool) {
	var evicted []*session
	for oldest := p.idle.Front(); oldest != nil && due(oldest.Value.(*session)); oldest = p.idle.Front() {
		s := oldest.Value.(*session)
		p.remove(s)
		evicted = append(evicted, s)
	}
	if len(evicted) > 0 {
		p.closeLater(evicted...)
	}
}

func (p *Pool) remove(s *session) {
	delete(p.sessions, s.key)
	p.unidle(s)
}

// unidle takes a session off the list of those that may be evicted.
func (p *Pool) unidle(s *session) {
	if s.idlePlace != nil {
		p.idle.Remove(s.idlePlace)
		s.idlePlace = nil
	}
}

// closeLater needs p.mu.
func (p *Pool) closeLater(sessions ...*session) {
	for _, s := range sessions {
		s.cancel()
	}
	if !p.closed {
		p.background.Go(func() { closeAll(sessions) })
	}
}

// inBackground runs a short task that Close waits for.
func (p *Pool) inBackground(task func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.closed {
		p.background.Go(func() { contain.Logged(p.options.Log, "tell an MCP server something", task) })
	}
}

// closeAll gives all the servers one deadline: they expire on their own what we do not get to.
func closeAll(sessions []*session) {
	ctx, cancel := context.WithTimeout(context.Background(), noticeTimeout)
	defer cancel()
	var group errgroup.Group
	group.SetLimit(16)
	for _, s := range sessions {
		group.Go(func() error {
			contain.Logged(s.pool.options.Log, "close an MCP session", func() { s.close(ctx) })
			return nil
		})
	}
	_ = group.Wait()
}
