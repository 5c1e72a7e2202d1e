// Package conversation is the state machine: a message and a stored state in, the next state and
// replies out. state.go has the states, and machine.go every transition between them.
package conversation

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"valet/channel"
	"valet/conversation/assistant"
	"valet/conversation/dispatch"
	"valet/internal/config"
	"valet/internal/health"
	"valet/mcpclient"
	"valet/oauthflow"
	"valet/storage"
)

// Options are a bot's surroundings.
type Options struct {
	dispatch.Options
	HTTP    func(adminURL string) *http.Client
	Health  *health.Tracker
	Version string

	// For metrics. Either may be nil.
	OnCall    func(storage.AuditEntry)
	OnRefresh func(server string, err error)
}

// Bot holds conversations with every user.
type Bot struct {
	db         *storage.DB
	config     func() *config.Config
	now        func() time.Time
	log        *slog.Logger
	health     *health.Tracker
	onCall     func(storage.AuditEntry)
	dispatcher *dispatch.Dispatcher
	flow       *oauthflow.Flow
	pool       *mcpclient.Pool
	assistant  *assistant.Assistant
	briefings  briefings
}

// New returns a bot that does nothing until Run.
func New(o Options) *Bot {
	b := &Bot{db: o.DB, config: o.Config, now: o.Now, log: o.Log, health: o.Health, onCall: o.OnCall}
	b.dispatcher = dispatch.New(o.Options)
	b.flow = oauthflow.New(o.DB, oauthflow.Options{
		Config: o.Config, HTTP: o.HTTP, Now: o.Now, Log: o.Log, OnRefresh: o.OnRefresh, Needed: b.scheduleNeeds,
		Notify: func(tx *storage.Tx, n oauthflow.Notice) error {
			return b.dispatcher.Post(tx, n.User, noticeItem, encode(n))
		},
		Report: func(tx *storage.Tx, user storage.UserID, c oauthflow.Completion) error {
			return b.dispatcher.Post(tx, user, reportItem, encode(c))
		},
	})
	b.pool = mcpclient.NewPool(mcpclient.Options{Config: o.Config, Version: o.Version, HTTP: o.HTTP, Log: o.Log})
	b.assistant = assistant.New(assistant.Options{HTTP: o.HTTP, Config: o.Config, Health: o.Health, Log: o.Log, Now: o.Now})
	return b
}

// Run serves until ctx or a channel's input ends. It returns once refreshes and exchanges have drained.
func (b *Bot) Run(ctx context.Context) error {
	defer b.Close()
	return b.dispatcher.Run(ctx, handler{b})
}

// Close releases a bot that is not run.
func (b *Bot) Close() {
	b.flow.Close()
	b.pool.Close()
}

// Flow returns the bot's sign-ins, for the callback page and the admin.
func (b *Bot) Flow() *oauthflow.Flow { return b.flow }

// Admits reports whether the admin has let a user in.
func (b *Bot) Admits(user storage.User) bool { return b.dispatcher.Admits(user) }

// ChatLink returns a link that opens a user's chat with text typed in, or "".
func (b *Bot) ChatLink(ctx context.Context, id storage.UserID, text string) string {
	user, err := b.db.Read(ctx).User(id)
	if network := b.dispatcher.Channel(user); err == nil && network != nil {
		return network.ChatLink(text)
	}
	return ""
}

// The kinds of item that the conversation queues for itself.
const (
	signInItem    = "sign-in"   // An oauthflow.Completion, in place of the pasted response.
	reportItem    = "exposed"   // An oauthflow.Completion of a response that turned up outside the user's chat.
	noticeItem    = "notice"    // An oauthflow.Notice.
	scheduleItem  = "schedule"  // The Ref of a schedule that is due.
	unlockItem    = "unlock"    // The name of a server that the successor of a locked user has signed in to.
	assistantItem = "assistant" // The model goes on from where its history stands.
)

// handler is the bot as the dispatcher sees it.
type handler struct{ *Bot }

func (h handler) Overhear(ctx context.Context, m channel.Message) error {
	if m.Group {
		return h.flow.Void(ctx, m.Text, oauthflow.Exposed)
	}
	return h.flow.Void(ctx, m.Text, oauthflow.Diverted)
}

func (h handler) Overtake(ctx context.Context, user storage.UserID, m channel.Message, become func(*storage.Tx, string, []byte) error) error {
	return h.flow.Complete(ctx, user, m.Text, func(tx *storage.Tx, c oauthflow.Completion) error {
		return become(tx, signInItem, encode(c))
	})
}

func (h handler) Sweep(ctx context.Context) error {
	h.pool.CloseIdle()
	h.briefings.forgetOld(h.now())
	return errors.Join(h.flow.Sweep(ctx), h.startDueSchedules(ctx))
}

// encode is for our own types, which always encode.
func encode[T any](value T) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}

// decode reads what encode wrote. Nothing gives the zero value.
func decode[T any](encoded []byte) (value T, err error) {
	if len(encoded) > 0 {
		err = json.Unmarshal(encoded, &value)
	}
	return value, err
}
