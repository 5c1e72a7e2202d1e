// Package demotest runs the sample server on loopback, plays its users' browsers, and makes it fail.
package demotest

import (
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"valet/demo"
)

// Server is a running sample server.
type Server struct {
	*demo.Server
	Origin string

	hosts  []*httptest.Server
	faults faults
	close  sync.Once
}

// Option adjusts a server before it starts.
type Option func(*settings)

type settings struct {
	demo.Options
	studio bool
}

// TokenLifetime sets how long access tokens last. It is five minutes otherwise.
func TokenLifetime(d time.Duration) Option { return func(s *settings) { s.TokenLifetime = d } }

// Grace makes the issuer repeat its answer to a spent refresh token for so long, instead of revoking the grant.
func Grace(d time.Duration) Option { return func(s *settings) { s.Grace = d } }

// Clock sets the server's clock.
func Clock(now func() time.Time) Option { return func(s *settings) { s.Now = now } }

// AuthMethod assigns every client this token_endpoint_auth_method.
func AuthMethod(method string) Option { return func(s *settings) { s.AuthMethod = method } }

// Start runs a server until the test ends. The test fails if a client sent something that no correct client sends.
func Start(t testing.TB, options ...Option) *Server {
	t.Helper()
	s := New(options...)
	t.Cleanup(func() {
		s.Close()
		for _, complaint := range s.Ledger().Complaints {
			t.Errorf("the sample server complains: %s", complaint)
		}
	})
	return s
}

// New runs a server until Close.
func New(options ...Option) *Server {
	s := &Server{faults: faults{planned: map[string][]plan{}, injected: map[Injection]int{}}}
	s.Origin = s.addHost()
	chosen := settings{Options: demo.Options{Origin: s.Origin}}
	for _, option := range options {
		option(&chosen)
	}
	if chosen.studio {
		s.Server = newStudio(chosen.Options, s.addHost())
	} else {
		chosen.SkillURI = presetSkillURI
		s.Server = demo.New(chosen.Options)
	}
	for _, host := range s.hosts {
		host.Config.Handler = s.faults.around(s.Server)
		host.Start()
	}
	return s
}

// presetSkillURI is where the preset that has the CRM's layout looks for the skill.
const presetSkillURI = "rays://skills/rays-operating/SKILL.md"

func (s *Server) addHost() (origin string) {
	host := httptest.NewUnstartedServer(nil)
	s.hosts = append(s.hosts, host)
	return "http://" + host.Listener.Addr().String()
}

// Close stops the server, hanging up on requests in flight. From then on connections are refused.
func (s *Server) Close() {
	s.close.Do(func() {
		for _, host := range s.hosts {
			_ = host.Config.Close() // Ends the contexts of held requests, for which host.Close waits.
			host.Close()
		}
	})
}
