package mcpclient

import (
	"container/list"
	"context"
	"maps"
	"net/http"
	"strconv"
	"sync"
	"time"

	"valet/internal/config"
	"valet/internal/secret"
)

// session is what we know of one user at one server. It outlives the server's own sessions, each a handshake.
type session struct {
	pool    *Pool
	key     string
	url     string
	headers map[string]secret.String
	http    *http.Client
	ctx     context.Context // Ends when the session closes.
	cancel  context.CancelFunc
	opening chan struct{} // Held during a handshake or a listing, so that one request does it for all.

	// Guarded by pool.mu.
	users     int
	lastUsed  time.Time
	idlePlace *list.Element

	mu              sync.Mutex
	tokens          Tokens
	serial          uint64 // Of the handle that gave tokens.
	handshake       *handshake
	listing         *listing // Nil until the handshake's tools have been listed.
	listingExpires  time.Time
	changes         int // How often the server said, or let slip, that its catalog changed.
	resourceChanges int
	retryAt         time.Time // From the last Retry-After.
	callbackQueues  []*callbackQueue
}

func newSession(c *Client) *session {
	ctx, cancel := context.WithCancel(context.Background())
	return &session{
		pool: c.pool, key: c.key, url: c.server.URL, headers: c.server.Headers,
		http: c.pool.options.HTTP(c.server.URL),
		ctx:  ctx, cancel: cancel, opening: make(chan struct{}, 1),
	}
}

// reaches reports whether the session still goes where server says.
func (s *session) reaches(server *config.Server) bool {
	return s.url == server.URL && maps.EqualFunc(s.headers, server.Headers, secret.String.Equal)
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

// current returns the handshake and its listing, each nil if there is none, or none that is fresh enough.
func (s *session) current(fresh bool) (*handshake, *listing) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if fresh && !time.Now().Before(s.listingExpires) {
		return s.handshake, nil
	}
	return s.handshake, s.listing
}

func (s *session) catalogOf(listed *listing) *Catalog {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.resourceChanges == 0 {
		return &listed.catalog
	}
	own := listed.catalog
	own.Version += "." + strconv.Itoa(s.resourceChanges)
	return &own
}

// noteChange makes the next Catalog ask the server again.
func (s *session) noteChange(ofResources bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changes++
	s.listingExpires = time.Time{}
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
		s.handshake, s.listing = nil, nil
	}
}

// close ends the session here and, as a courtesy, at the server.
func (s *session) close(ctx context.Context) {
	s.cancel()
	s.mu.Lock()
	h := s.handshake
	s.handshake, s.listing = nil, nil
	s.mu.Unlock()
	if h == nil || h.id == "" {
		return
	}
	if response, err := s.do(ctx, h, s.lastToken(), http.MethodDelete, nil, nil); err == nil {
		_ = response.Body.Close()
	}
}
