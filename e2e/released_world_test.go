package e2e

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"valet/channel/channeltest"
	jsonl "valet/channel/console"
	"valet/channel/whatsapp/whatsapptest"
	"valet/conversation/assistant/modeltest"
	"valet/daemon"
	"valet/demo"
	"valet/e2e/rig"
	"valet/internal/config"
)

// Stored sign-ins name their server's address, so the tests dial their own listener in place of this one.
const (
	releasedHost   = "127.0.0.1:18642"
	releasedOrigin = "http://" + releasedHost
)

// releaseRecord is what the world around a released bot knew when its data was written.
type releaseRecord struct {
	Written    time.Time
	Secrets    map[string]string // The person of each token; the client's secret is among them.
	Link       string            // Frank's, which he has not opened.
	Invitation string
	WhatsApp   whatsapptest.Saved
}

func releasedCRM() *demo.Server {
	return demo.New(demo.Options{Origin: releasedOrigin, TokenLifetime: time.Hour, AuthMethod: "client_secret_post"})
}

// upgraded is today's bot on a copy of a released one's data, among the servers that it knew.
type upgraded struct {
	*installation
	record   releaseRecord
	crm      *demo.Server
	model    modeltest.Model
	listener string

	mu        sync.Mutex
	tokens    map[string]string     // The sample server's token for each recorded one.
	links     map[string]url.Values // By the code that they led to.
	refreshed []string
	input     io.Writer
	replies   map[string]*channeltest.Queue[channeltest.Delivery]
}

func upgrade(t *testing.T, released string) *upgraded {
	u := &upgraded{
		installation: install(t, ""), crm: releasedCRM(),
		tokens: map[string]string{}, links: map[string]url.Values{}, replies: map[string]*channeltest.Queue[channeltest.Delivery]{},
	}
	check(t, os.Remove(u.config))
	check(t, os.CopyFS(u.dir, os.DirFS(released)))
	record, err := os.ReadFile(filepath.Join(released, "record.json"))
	check(t, err)
	check(t, json.Unmarshal(record, &u.record))
	for secret, person := range u.record.Secrets {
		u.tokens["Bearer "+secret] = "Bearer " + u.crm.Token(person)
	}

	routes := http.NewServeMux()
	routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if token := u.tokens[r.Header.Get("Authorization")]; token != "" {
			r.Header.Set("Authorization", token)
		}
		u.crm.ServeHTTP(w, r)
	})
	routes.HandleFunc("POST /mcp/token", u.serveToken)
	routes.Handle("/v1/", &u.model)
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	u.listener = server.Listener.Addr().String()
	return u
}

// serveToken is the issuer that made the record: it knows that client, and those refresh tokens.
func (u *upgraded) serveToken(w http.ResponseWriter, r *http.Request) {
	u.mu.Lock()
	defer u.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	person := u.record.Secrets[r.PostFormValue("refresh_token")]
	link := u.links[r.PostFormValue("code")]
	switch {
	case r.PostFormValue("client_id") != queryOf(u.record.Link).Get("client_id"),
		u.record.Secrets[r.PostFormValue("client_secret")] == "",
		r.PostFormValue("resource") != u.crm.URL():
		http.Error(w, `{"error": "invalid_client"}`, http.StatusUnauthorized)
		return
	case person != "":
		u.refreshed = append(u.refreshed, person)
	case link.Get("code_challenge") == oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")):
		person = link.Get("person")
	default:
		http.Error(w, `{"error": "invalid_grant"}`, http.StatusBadRequest)
		return
	}
	fmt.Fprintf(w, `{"access_token": %q, "refresh_token": %q, "token_type": "Bearer", "expires_in": 3600}`, u.crm.Token(person), rand.Text())
}

// Approve implements consenter.
func (u *upgraded) Approve(link, person string) (response string, err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	asked, code := queryOf(link), rand.Text()
	asked.Set("person", person)
	u.links[code] = asked
	answer := url.Values{"code": {code}, "state": asked["state"], "iss": {releasedOrigin + "/mcp"}}
	return asked.Get("redirect_uri") + "?" + answer.Encode(), nil
}

func queryOf(link string) url.Values {
	_, query, _ := strings.Cut(link, "?")
	values, _ := url.ParseQuery(query) // What is missing fails the comparison.
	return values
}

// run runs the daemon in this process until the test ends, and lets it reach only the test's servers.
func (u *upgraded) run(options daemon.Options) {
	settings, err := config.Load(u.config)
	check(u.t, err)
	options.Out, options.Log = io.Discard, u.log
	options.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if address != releasedHost {
			return nil, fmt.Errorf("%s is none of the test's servers", address)
		}
		return new(net.Dialer).DialContext(ctx, network, u.listener)
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if err := daemon.Run(u.t.Context(), settings, options); err != nil {
			u.t.Errorf("the daemon ended with: %v", err)
		}
	}()
	u.t.Cleanup(func() { <-ended })
}

// chat runs the daemon on the console, with its clock set back to when the data was written.
func (u *upgraded) chat() {
	input, typed := io.Pipe()
	u.t.Cleanup(func() { typed.Close() })
	u.input = typed
	age := time.Since(u.record.Written)
	u.run(daemon.Options{Console: jsonl.NewJSONL(input, u), Now: func() time.Time { return time.Now().Add(-age) }})
}

// Write takes a line of the console's output.
func (u *upgraded) Write(line []byte) (int, error) {
	var reply rig.Reply
	err := json.Unmarshal(line, &reply)
	u.repliesTo(reply.To).Put(channeltest.Delivery{ID: reply.ID, Text: reply.Text})
	return len(line), err
}

func (u *upgraded) repliesTo(name string) *channeltest.Queue[channeltest.Delivery] {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.replies[name] == nil {
		u.replies[name] = new(channeltest.Queue[channeltest.Delivery])
	}
	return u.replies[name]
}

func (u *upgraded) person(name string) *person { return meet(u.t, typist{u.repliesTo(name), u, name}) }

// typist is someone at an upgraded bot's console.
type typist struct {
	*channeltest.Queue[channeltest.Delivery]
	bot  *upgraded
	name string
}

func (p typist) Say(text string) {
	check(p.bot.t, json.NewEncoder(p.bot.input).Encode(rig.Message{ID: rand.Text(), From: p.name, Text: text}))
}
