package conversation

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"valet/channel"
	"valet/conversation/assistant/modeltest"
	"valet/conversation/dispatch"
	"valet/demo/demotest"
	"valet/internal/config"
	"valet/internal/health"
	"valet/internal/safehttp"
	"valet/storage"
	"valet/storage/storagetest"
)

// epoch is a Friday, two days before Europe's clocks go forward.
var epoch = time.Date(2027, 3, 26, 9, 0, 0, 0, time.UTC)

// world is the real bot between a scripted chat and real servers on loopback, on a clock that the test moves.
type world struct {
	lasting     string // Settings that outlast a change of the others.
	t           testing.TB
	elapsed     *atomic.Int64
	ray, clueso *demotest.Server
	model       modeltest.Model
	modelURL    string
	settings    atomic.Pointer[config.Config]
	storage     storage.Options
	log         lockedBuffer
	said        []sent
	mu          sync.Mutex
	messages    int
	audited     []string

	db    *storage.DB
	bot   *Bot
	chat  *phone
	stop  context.CancelFunc
	ended chan error
}

type sent struct {
	to string
	channel.Reply
}

const defaultServers = "servers: {ray: {preset: ray, url: $RAY}}\n"

// newWorld starts a bot. In settings, $RAY, $CLUESO and $MODEL stand for the servers' addresses.
func newWorld(t testing.TB, settings string, lasting ...string) *world {
	w := &world{t: t, elapsed: new(atomic.Int64), lasting: strings.Join(lasting, ""), storage: storagetest.Options(t)}
	w.ray = demotest.Start(t, demotest.Clock(w.now))
	w.clueso = demotest.Start(t, demotest.Clock(w.now), demotest.Studio())
	provider := httptest.NewServer(&w.model)
	t.Cleanup(provider.Close)
	w.modelURL = provider.URL + "/v1"
	w.configure(settings)
	w.start()
	t.Cleanup(func() {
		w.halt()
		w.checkSecrets()
	})
	return w
}

func (w *world) now() time.Time { return epoch.Add(time.Duration(w.elapsed.Load())) }

func (w *world) configure(settings string) {
	for key, fallback := range map[string]string{
		"servers:": defaultServers,
		"access:":  "access: {allow: ['console:*']}\n",
		"limits:":  "limits: {messages_per_minute: 10000, sign_ins_per_hour: 1000}\n",
	} {
		if !strings.Contains(settings, key) {
			settings += fallback
		}
	}
	addresses := strings.NewReplacer("$RAY", `"`+w.ray.URL()+`"`, "$CLUESO", `"`+w.clueso.URL()+`"`, "$MODEL", `"`+w.modelURL+`"`)
	parsed, err := config.Parse([]byte(addresses.Replace(settings) + w.lasting + "refresh: {schedule: '@every 1m'}\n"))
	if err != nil {
		w.t.Fatal(err)
	}
	w.settings.Store(parsed)
}

func (w *world) start() {
	var err error
	if w.db, err = storage.Open(context.Background(), w.storage); err != nil {
		w.t.Fatal(err)
	}
	w.chat = &phone{world: w, ready: make(chan struct{})}
	w.bot = New(Options{
		Options: dispatch.Options{
			DB: w.db, Config: w.settings.Load, Channels: []channel.Channel{w.chat}, Now: w.now, Log: slog.New(slog.NewTextHandler(&w.log, nil)),
		},
		HTTP: safehttp.New(safehttp.Options{}).For, Health: &health.Tracker{},
		OnCall: func(e storage.AuditEntry) {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.audited = append(w.audited, strings.Join([]string{e.Tool, e.Origin, e.Approval, e.Outcome}, " "))
		},
	})
	var ctx context.Context
	ctx, w.stop = context.WithCancel(context.Background())
	bot, ended := w.bot, make(chan error, 1)
	go func() { ended <- bot.Run(ctx) }()
	w.ended = ended
	<-w.chat.ready
}

func (w *world) halt() {
	w.stop()
	if err := <-w.ended; err != nil {
		w.t.Error(err)
	}
	_ = w.db.Close()
}

// crash takes the database and the chat away from the running bot, so that nothing it goes on to do counts.
func (w *world) crash(meanwhile func()) {
	_ = w.db.Close()
	w.chat.dead.Store(true)
	w.stop()
	meanwhile()
	select {
	case err := <-w.ended:
		if err != nil {
			w.t.Error(err)
		}
	case <-time.After(2 * time.Second): // It is still offering rotated tokens to the closed database.
	}
	w.start()
}

func (w *world) send(m channel.Message) {
	if w.messages++; m.ID == "" {
		m.ID = fmt.Sprint("m", w.messages)
	}
	if err := w.chat.inbox.Accept(context.Background(), m); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) sweep() {
	if err := (handler{w.bot}).Sweep(context.Background()); err != nil {
		w.t.Fatal(err)
	}
}

// settled reports whether every message has been answered and every reply sent.
func (w *world) settled() (empty bool) {
	// A write, so that deliveries that are waiting to share a commit get one.
	err := w.db.Write(context.Background(), func(tx *storage.Tx) error {
		users, err := tx.Users(0, 100)
		empty = true
		for _, user := range users {
			waiting, _ := tx.InboxSize(user.ID)
			unsent, _ := tx.Outbox(user.ID, 1)
			empty = empty && waiting == 0 && (len(unsent) == 0 || w.chat.offline.Load() && unsent[0].Tries > 0)
		}
		return err
	})
	return empty && err == nil
}

func (w *world) await(what string, condition func() bool) {
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("still waiting for %s; the log:\n%s", what, w.log.String())
		}
	}
}

func (w *world) replies() []sent {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clip(w.said)
}

// links returns the sign-in links that a user was sent, oldest first.
func (w *world) links(user string) (links []string) {
	for _, reply := range w.replies() {
		for _, span := range reply.Text {
			if reply.to == user && span.Style == channel.Link && strings.Contains(span.Text, "code_challenge") {
				links = append(links, span.Text)
			}
		}
	}
	return links
}

func (w *world) lastQuestion(user string) (id string) {
	for _, reply := range w.replies() {
		if reply.to == user && reply.Question {
			id = reply.ID
		}
	}
	return id
}

// checkSecrets holds every test to the second guarantee.
func (w *world) checkSecrets() {
	places := map[string]string{"the log": w.log.String(), "the chat": fmt.Sprint(w.replies())}
	for _, request := range w.model.Requests() {
		places["a model request"] += request.Body
	}
	files, _ := filepath.Glob(filepath.Join(w.storage.DataDir, "*"))
	for _, file := range files {
		content, _ := os.ReadFile(file)
		places[file] = string(content)
	}
	for _, server := range []*demotest.Server{w.ray, w.clueso} {
		for _, secret := range server.Ledger().Secrets {
			for place, content := range places {
				if strings.Contains(content, secret) {
					w.t.Errorf("a secret stands in %s", place)
				}
			}
		}
	}
	if strings.Contains(places["a model request"], "code_challenge") {
		w.t.Error("the model saw a sign-in link")
	}
	if complaints := w.model.Complaints(); len(complaints) > 0 || w.model.Remaining() > 0 {
		w.t.Errorf("the model has %d steps left, and complains of %v", w.model.Remaining(), complaints)
	}
}

// phone is a channel that records what is said.
type phone struct {
	*world
	inbox         channel.Inbox
	ready         chan struct{}
	dead, offline atomic.Bool
}

func (*phone) Name() string                              { return "console" }
func (*phone) Exclusive() bool                           { return false }
func (*phone) ChatLink(string) string                    { return "" }
func (*phone) Typing(context.Context, channel.Recipient) {}

func (p *phone) Run(ctx context.Context, inbox channel.Inbox) error {
	p.inbox = inbox
	close(p.ready)
	<-ctx.Done()
	return nil
}

func (p *phone) Send(_ context.Context, to channel.Recipient, reply channel.Reply) error {
	if p.dead.Load() || p.offline.Load() {
		return channel.ErrAwaitingUser
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, earlier := range p.said {
		if earlier.ID == reply.ID {
			return nil // Networks show a repeated id once.
		}
	}
	p.said = append(p.said, sent{to.Address, reply})
	return nil
}

func (*phone) Download(_ context.Context, a channel.Attachment) ([]byte, error) { return a.Ref, nil }

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
