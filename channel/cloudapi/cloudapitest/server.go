// Package cloudapitest is a stand-in for the WhatsApp Business Cloud API, and for the people who
// write to the business. It follows Meta's documentation, shares no code with the channel, and
// refuses what Meta refuses, at once or by a later webhook as Meta does.
package cloudapitest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"valet/channel"
	"valet/internal/config"
	"valet/internal/secret"
)

// The stand-in's one business.
const (
	PhoneNumberID = "106000000000001"
	Number        = "15550100000"
	AccessToken   = "stand-in-access-token"
	AppSecret     = "stand-in-app-secret"
	VerifyToken   = "stand-in-verify-token"
	Template      = "something_waiting" // Its one approved template, in en_US and pt_BR.

	version = "/v23.0"
)

// Object is a JSON object of the Cloud API.
type Object = map[string]any

// Refusal is an error of the Graph API.
type Refusal struct {
	Status, Code, Subcode int
	Message               string
}

func invalid(why string) *Refusal {
	return &Refusal{Status: http.StatusBadRequest, Code: 100, Message: "(#100) " + why}
}

// Server is the Graph API, as an http.Handler, and the source of its webhooks.
type Server struct {
	URL string

	ctx          context.Context
	senders      sync.WaitGroup
	unsubscribed atomic.Bool

	mu       sync.Mutex
	serial   int                // Numbers messages and files.
	people   map[string]*Person // By number and by user id.
	files    map[string]channel.File
	received map[string]*Person // By the id of a message that they sent.
	script   []*Refusal
	webhooks []string
	turn     int
	client   *http.Client
}

// New returns a server that does not listen; channeltest.Client reaches it.
func New(t testing.TB) *Server {
	s := &Server{
		URL: "http://graph.invalid", ctx: t.Context(),
		people: map[string]*Person{}, files: map[string]channel.File{}, received: map[string]*Person{},
	}
	t.Cleanup(s.senders.Wait)
	return s
}

// Start returns a server that listens on loopback until the test ends.
func Start(t testing.TB) *Server {
	s := New(t)
	listener := httptest.NewServer(s)
	s.URL = listener.URL
	t.Cleanup(listener.Close)
	return s
}

// Config points the channel at this server. It names no template.
func (s *Server) Config() config.CloudAPI {
	return config.CloudAPI{
		PhoneNumberID: PhoneNumberID, AccessToken: secret.New(AccessToken), AppSecret: secret.New(AppSecret),
		VerifyToken: secret.New(VerifyToken), TemplateLanguages: config.List{"en_US"}, BaseURL: s.URL + version,
	}
}

// Script decides the next messages that the bot sends, one each: a nil refusal lets its message through.
func (s *Server) Script(refusals ...*Refusal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = append(s.script, refusals...)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var answer Object
	var refusal *Refusal
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	switch route := r.Method + " " + strings.TrimPrefix(r.URL.Path, version); {
	case token != AccessToken:
		refusal = &Refusal{Status: http.StatusUnauthorized, Code: 190, Message: "Malformed access token " + token}
	case route == "POST /"+PhoneNumberID+"/messages":
		answer, refusal = s.postMessage(r)
	case route == "POST /"+PhoneNumberID+"/media":
		answer, refusal = s.upload(r)
	case route == "GET /"+PhoneNumberID:
		answer = describeNumber(r)
	case route == "GET /"+accountID+"/subscribed_apps":
		answer = s.subscribedApps()
	case strings.HasPrefix(route, "GET /attachments/"):
		s.download(w, r, strings.TrimPrefix(route, "GET /attachments/"))
		return
	default:
		answer, refusal = s.describeFile(strings.TrimPrefix(route, "GET /"))
	}
	w.Header().Set("Content-Type", "application/json")
	if refusal != nil {
		w.WriteHeader(refusal.Status)
		answer = Object{"error": Object{"message": refusal.Message, "type": "OAuthException", "code": refusal.Code, "error_subcode": refusal.Subcode}}
	}
	_ = json.NewEncoder(w).Encode(answer)
}

// newID is called with the lock held.
func (s *Server) newID(prefix string) string {
	s.serial++
	return fmt.Sprint(prefix, s.serial)
}
