package dashboard

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"valet/internal/secret"
)

const (
	sessionLife = 12 * time.Hour
	maxSessions = 32 // One more ends the oldest.

	// Wrong guesses share one allowance, since behind a proxy all come from one address.
	guessBurst = 10
	guessEvery = 10 * time.Second
)

var (
	errWrongToken = errors.New("wrong token")
	errTooMany    = errors.New("too many wrong tokens")
)

// sessions are the browsers that have shown the token. A restart ends them all.
type sessions struct {
	token secret.String
	now   func() time.Time

	mu      sync.Mutex
	guesses *rate.Limiter
	open    []session // Oldest first.
}

type session struct {
	id   string
	ends time.Time
}

func newSessions(token secret.String, now func() time.Time) *sessions {
	return &sessions{token: token, now: now, guesses: rate.NewLimiter(rate.Every(guessEvery), guessBurst)}
}

// start returns a new session's id if guess is the token.
func (s *sessions) start(guess string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.now()
	// The right token is refused too, or the refusal would tell a guesser what they want to know.
	if s.guesses.TokensAt(now) < 1 {
		return "", errTooMany
	}
	if !same(guess, s.token.Reveal()) {
		s.guesses.AllowN(now, 1)
		return "", errWrongToken
	}
	if len(s.open) == maxSessions {
		s.open = slices.Delete(s.open, 0, 1)
	}
	id := rand.Text()
	s.open = append(s.open, session{id, now.Add(sessionLife)})
	return id, nil
}

func (s *sessions) valid(id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.open, func(open session) bool {
		return same(id, open.id) && s.now().Before(open.ends)
	})
}

func (s *sessions) end(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open = slices.DeleteFunc(s.open, func(open session) bool { return same(id, open.id) })
}

// same compares in a time that betrays neither the secret nor its length.
func same(guess, actual string) bool {
	a, b := sha256.Sum256([]byte(guess)), sha256.Sum256([]byte(actual))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1
}
