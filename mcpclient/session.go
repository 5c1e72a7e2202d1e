package mcpclient

import (
	"container/list"
	"context"
	"maps"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"valet/internal/config"
	"valet/internal/secret"
)

// session is what we know of one user at one server. It outlives the server's own sessions, each a handshake.
type session struct {
	pool     *Pool
	owner    Owner
	key      string
	server   *config.Server // Only its name and address hold after a reload.
	http     *http.Client
	ctx      context.Context // Ends when the session closes.
	cancel   context.CancelFunc
	opening  chan struct{} // Held during a handshake or a listing, so that one request does it for all.
	lookedUp bool          // The stored handshake has had its try. Guarded by opening.
	storing  sync.Mutex
	moved    atomic.Bool // Its server has another address now, so nothing will go on in it.

	// Guarded by pool.mu.
	users     int
	lastUsed  time.Time
	idlePlace *list.Element

	mu              sync.Mutex
	tokens          Tokens
	serial          uint64 // Of the handle that gave tokens.
	handshake       *handshake
	listing         listing // Empty until the handshake's tools have been listed.
	changes         int     // How often the server said, or let slip, that its catalog changed.
	resourceChanges int
	retryAt         time.Time // From the last Retry-After.
	callbackQueues  []*callbackQueue
}

func newSession(c *Client) *session {
	ctx, cancel := context.WithCancel(context.Background())
	return &session{
		pool: c.pool, owner: c.owner, key: c.key, server: c.server, http: c.pool.options.HTTP(c.server.URL),
		ctx: ctx, cancel: cancel, opening: make(chan struct{}, 1),
	}
}

// reaches reports whether the session still goes where server says.
func (s *session) reaches(server *config.Server) bool {
	return s.server.URL == server.URL && maps.EqualFunc(s.server.Headers, server.Headers, secret.String.Equal)
}

// adopt takes c's tokens, unless a newer handle has given its own.
func (s *session) adopt(c *Client) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c.serial > s.serial {
		s.serial, s.tokens = c.serial, c.tokens
	}
}

func (s *session) currentTokens() Tokens {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tokens
}

func (s *session) token(ctx context.Context) (secret.String, error) {
	if tokens := s.currentTokens(); tokens != nil {
		return tokens.Token(ctx)
	}
	return secret.String{}, nil
}

func (s *session) lastToken() secret.String {
	if tokens := s.currentTokens(); tokens != nil {
		return tokens.Peek()
	}
	return secret.String{}
}

// current returns the handshake, if there is one, and what has been listed in it.
func (s *session) current() (*handshake, listing) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.handshake, s.listing
}

func (s *session) catalogOf(h *handshake, listed listing, extras []List) *Catalog {
	catalog := listed.catalog(h.Instructions, extras)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.resourceChanges > 0 {
		catalog.Version += "." + strconv.Itoa(s.resourceChanges)
	}
	return catalog
}

// noteChange makes the next Catalog ask the server again.
func (s *session) noteChange(ofResources bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changes++
	s.listing.expire()
	if ofResources {
		s.resourceChanges++
	}
}

// drop forgets a handshake that the server no longer knows, unless another request has already replaced it.
func (s *session) drop(h *handshake) {
	h.cancel()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.handshake == h {
		s.handshake, s.listing = nil, listing{}
	}
}

// close ends the session here and, unless it is stored for later, at the server.
func (s *session) close(ctx context.Context) {
	s.cancel()
	s.mu.Lock()
	h := s.handshake
	s.handshake, s.listing = nil, listing{}
	s.mu.Unlock()
	if h != nil && (s.moved.Load() || !s.isStored(h)) {
		s.sendDelete(ctx, h)
	}
}

// end is close for good, even of a session that is only in the database.
func (s *session) end(ctx context.Context) {
	s.cancel()
	h, _ := s.current()
	if stored := s.restore(ctx); stored != nil {
		s.unstore(ctx, stored)
		if h == nil || h.id != stored.id { // Another replica may have opened it.
			s.sendDelete(ctx, stored)
		}
	}
	if h != nil {
		s.sendDelete(ctx, h)
	}
}

// sendDelete is a courtesy: a server expires on its own what it is not told of.
func (s *session) sendDelete(ctx context.Context, h *handshake) {
	if h.id == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, noticeTimeout)
	defer cancel()
	if response, err := s.do(ctx, h, s.lastToken(), http.MethodDelete, nil, nil); err == nil {
		_ = response.Body.Close()
	}
}
