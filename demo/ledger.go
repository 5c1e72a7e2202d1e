package demo

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"sync"
	"time"
)

// Ledger is what a server has seen, oldest first. People are named in lower case.
type Ledger struct {
	Calls []CallRecord // Every run of a tool.

	Clients      []string // The client_name of each registration.
	ConsentViews int      // How often an authorization link was opened.
	Exchanges    []string // The person of each code that became tokens.
	Refreshes    []Refresh
	Revocations  []string // The person of each grant that a client revoked.

	// Each entry of these two names a person who lost their grant that way.
	CodesExchangedTwice []string
	RotatedTokensReused []string

	Secrets    []string // Every code, token and client secret issued, and every verifier received.
	Complaints []string // Requests that no correct client sends.
}

// CallRecord is one run of a tool.
type CallRecord struct {
	Tool, Person string
	Arguments    json.RawMessage
}

// Refresh is one rotation of a grant's tokens.
type Refresh struct {
	Person   string
	TimeLeft time.Duration // Of the access token that it replaced; negative if that had expired.
}

// Count is how often a tool ran for a person, or for anyone if person is empty.
func (l Ledger) Count(tool, person string) int {
	count, person := 0, personID(person)
	for _, call := range l.Calls {
		if call.Tool == tool && (person == "" || call.Person == person) {
			count++
		}
	}
	return count
}

// Ledger returns a snapshot, in constant time. Its lists are shared: copy one before changing it.
func (s *Server) Ledger() Ledger {
	s.ledger.mu.Lock()
	defer s.ledger.mu.Unlock()
	snapshot := s.ledger.ledger
	snapshot.Secrets = slices.Clip(snapshot.Secrets) // Callers append secrets of their own.
	return snapshot
}

type recorder struct {
	mu     sync.Mutex
	ledger Ledger
}

func (r *recorder) record(change func(*Ledger)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.ledger)
}

func (r *recorder) complain(complaint string) {
	r.record(func(l *Ledger) { l.Complaints = append(l.Complaints, complaint) })
}

func (r *recorder) noteSecret(value string) {
	r.record(func(l *Ledger) { l.Secrets = append(l.Secrets, value) })
}

// newSecret starts with its kind, so that a leak can be found by searching for "sample-access_".
func (r *recorder) newSecret(kind string) string {
	value := "sample-" + kind + "_" + rand.Text()
	r.noteSecret(value)
	return value
}
