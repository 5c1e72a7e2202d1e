// Package telegramtest is a stand-in for Telegram's Bot API, and for the people who use the bot.
// It follows the Bot API reference, shares no code with the channel, and refuses what Telegram refuses.
package telegramtest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"valet/channel"
	"valet/internal/config"
	"valet/internal/secret"
)

// The stand-in's one bot.
const (
	Token    = "7000001:stand-in_bot_token"
	Username = "valet_test_bot"
)

// Object is a JSON object of the Bot API.
type Object = map[string]any

// Refusal is an error of the Bot API.
type Refusal struct {
	Code        int
	Description string
	RetryAfter  int // Seconds.
}

func badRequest(why string) *Refusal {
	return &Refusal{Code: http.StatusBadRequest, Description: "Bad Request: " + why}
}

// Server is the Bot API. It is an http.Handler.
type Server struct {
	URL string

	mu      sync.Mutex
	serial  int // Numbers messages, files and button presses.
	updates updates
	people  map[string]*Person
	files   map[string]channel.File
	presses map[string]bool // Those not yet answered.
	menus   map[string][]string
	script  map[string][]*Refusal
	calls   map[string]int
}

// New returns a server that does not listen; channeltest.Client reaches it.
func New() *Server {
	return &Server{
		URL: "http://telegram.invalid", updates: updates{changed: make(chan struct{})},
		people: map[string]*Person{}, files: map[string]channel.File{}, presses: map[string]bool{},
		script: map[string][]*Refusal{}, calls: map[string]int{},
	}
}

// Start returns a server that listens on loopback until the test ends.
func Start(t testing.TB) *Server {
	s := New()
	listener := httptest.NewServer(s)
	s.URL = listener.URL
	t.Cleanup(func() {
		_ = listener.Config.Close() // Ends a long poll, which Close would wait for.
		listener.Close()
	})
	return s
}

// Config points the channel at this server.
func (s *Server) Config() config.Telegram {
	return config.Telegram{Token: secret.New(Token), BaseURL: s.URL}
}

// Script decides the next calls of a method, one each: a nil refusal lets its call through.
func (s *Server) Script(method string, refusals ...*Refusal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script[method] = append(s.script[method], refusals...)
}

// Calls counts the calls of a method so far, refused ones included.
func (s *Server) Calls(method string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[method]
}

// Menu lists the commands that the bot has set for a language or, with "", for all others.
func (s *Server) Menu(language string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.menus[language]
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if path, ok := strings.CutPrefix(r.URL.Path, "/file/bot"+Token+"/files/"); ok {
		s.serveFile(w, r, path)
		return
	}
	result, refusal := s.call(r)
	answer := Object{"ok": true, "result": result}
	w.Header().Set("Content-Type", "application/json")
	if refusal != nil {
		answer = Object{"ok": false, "error_code": refusal.Code, "description": refusal.Description}
		if refusal.RetryAfter > 0 {
			answer["parameters"] = Object{"retry_after": refusal.RetryAfter}
		}
		w.WriteHeader(refusal.Code)
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func (s *Server) call(r *http.Request) (any, *Refusal) {
	method, ok := strings.CutPrefix(r.URL.Path, "/bot"+Token+"/")
	if !ok {
		return nil, &Refusal{Code: http.StatusUnauthorized, Description: "Unauthorized"}
	}
	p, err := readParams(r)
	if err != nil {
		return nil, badRequest("can't parse the request: " + err.Error())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls[method]++
	if script := s.script[method]; len(script) > 0 {
		if s.script[method] = script[1:]; script[0] != nil {
			return nil, script[0]
		}
	}
	switch method {
	case "getMe":
		return Object{"id": 7000001, "is_bot": true, "first_name": "Valet", "username": Username}, nil
	case "getUpdates":
		return s.getUpdates(r.Context(), p)
	case "sendMessage":
		return s.sendMessage(p)
	case "sendPhoto", "sendAudio", "sendVoice", "sendVideo", "sendDocument":
		return s.sendFile(strings.ToLower(strings.TrimPrefix(method, "send")), p)
	case "sendChatAction":
		_, refusal := s.recipient(p)
		return true, refusal
	case "answerCallbackQuery":
		return true, s.answerPress(p)
	case "setMyCommands":
		return true, s.setMenu(p)
	case "getFile":
		return s.getFile(p)
	default:
		return nil, &Refusal{Code: http.StatusNotFound, Description: "Not Found"}
	}
}
