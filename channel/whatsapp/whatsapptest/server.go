// Package whatsapptest is a WhatsApp server on loopback, with the phones of the people who use it.
//
// The unmodified whatsmeow client pairs with it and talks to it through the real Noise handshake
// and Signal encryption. It was written from the client's source, so it shows that a program uses
// the client correctly, not how the real service behaves.
package whatsapptest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"

	"go.mau.fi/whatsmeow/binary"

	"valet/channel/whatsapp/internal/signallog"
)

// Version is the WhatsApp Web version that the server advertises.
const Version = "2.3000.1099999999"

// ErrNotLinked means that the client has not finished pairing.
var ErrNotLinked = errors.New("no client is linked")

// Server serves one account, to which one client at a time can link.
type Server struct {
	// Owner holds the account. What Owner says goes to its "message yourself" chat.
	Owner *Person

	http *httptest.Server

	mu       sync.Mutex // Guards the server, its people and their keys.
	changed  chan struct{}
	serial   int
	people   map[string]*Person // By number and by LID.
	media    map[string][]byte
	current  *conn
	pairing  pairing
	link     *link
	unacked  []binary.Node
	refusal  *binary.Node
	version  string
	requests map[string]int
	said     map[string]said // By id.
	settings *settings
	presence attrs
	salt     []byte // From which the client may derive privacy tokens.

	askedAgain                   int
	refreshOnScan, historyAsFile bool
}

// NewServer starts a server. The caller closes it.
func NewServer() *Server {
	signallog.Silence()
	s := &Server{
		people: map[string]*Person{}, media: map[string][]byte{}, requests: map[string]int{},
		said: map[string]said{}, settings: newSettings(),
	}
	s.Owner = s.AddPerson("Owner", "+15550100000")
	_ = s.Rename(s.Owner.name) // With a fixed key and no database, it cannot fail.
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", serveVersion)
	routes.HandleFunc("GET /ws/chat", s.serveSocket)
	routes.HandleFunc("POST /mms/", s.serveUpload)
	routes.HandleFunc("GET /media/", s.serveDownload)
	s.http = httptest.NewServer(routes)
	return s
}

// Address is the host and port to pass to Confine.
func (s *Server) Address() string { return s.http.Listener.Addr().String() }

// Close stops the server.
func (s *Server) Close() {
	s.http.Close()
	s.Drop()
}

// WaitOnline waits until a linked client is connected and taking messages.
func (s *Server) WaitOnline(ctx context.Context) error {
	return s.wait(ctx, func() bool { return s.current != nil && s.current.active })
}

// WaitAcknowledged waits until the client has acknowledged everything sent to it.
func (s *Server) WaitAcknowledged(ctx context.Context) error {
	return s.wait(ctx, func() bool { return len(s.unacked) == 0 })
}

// Unacknowledged counts the messages and receipts that the client would be sent again at its next login.
func (s *Server) Unacknowledged() int {
	defer s.lock()()
	return len(s.unacked)
}

// ClientVersion is the WhatsApp Web version that the client last claimed.
func (s *Server) ClientVersion() string {
	defer s.lock()()
	return s.version
}

// Requests counts the client's queries in a namespace, such as "usync", or for a synced collection, such as "regular".
func (s *Server) Requests(namespace string) int {
	defer s.lock()()
	return s.requests[namespace]
}

// lock takes the server's lock. The function it returns releases it and wakes whoever waits.
func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return func() {
		if s.changed != nil {
			close(s.changed)
			s.changed = nil
		}
		s.mu.Unlock()
	}
}

// wait returns once done, which runs under the lock, reports true.
func (s *Server) wait(ctx context.Context, done func() bool) error {
	for {
		s.mu.Lock()
		if done() {
			s.mu.Unlock()
			return nil
		}
		if s.changed == nil {
			s.changed = make(chan struct{})
		}
		changed := s.changed
		s.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *Server) newID() string {
	s.serial++
	return fmt.Sprintf("3A%018X", s.serial)
}

// enqueue sends a stanza to the client now if it is online, and at each login until it is acknowledged.
func (s *Server) enqueue(stanza binary.Node) {
	s.unacked = append(s.unacked, stanza)
	if s.current != nil && s.current.active {
		s.current.send(stanza)
	}
}

func serveVersion(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprintf(w, `{"client_revision":%s,"tier":""}`, Version[len("2.3000."):])
}
