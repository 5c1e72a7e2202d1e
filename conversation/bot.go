// Package conversation is the state machine: a message and a stored state in, the next state and replies out.
// machine.go has the states and every transition. The work itself is in the packages below, whose handlers are given
// a turn.Turn and return a turn.Step.
package conversation

import (
	"context"
	"fmt"
	"net/http"

	"valet/access"
	"valet/conversation/action"
	"valet/conversation/assistant"
	"valet/conversation/assistant/llm"
	"valet/conversation/chat"
	"valet/conversation/dispatch"
	"valet/conversation/schedule"
	"valet/conversation/signin"
	"valet/conversation/turn"
	"valet/internal/config"
	"valet/internal/health"
	"valet/internal/locale"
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

	// For metrics and health. Each may be nil.
	OnCall    func(storage.AuditEntry)
	OnRefresh func(server string, err error)
	OnAttempt func(health.Attempt)
	OnTokens  func(section string, used storage.Tokens)
}

// Bot holds conversations with every user.
type Bot struct{ services }

// services are what every turn's router works with.
type services struct {
	env    *turn.Env
	onCall func(storage.AuditEntry)

	signIns   signin.Service
	sessions  *signin.Sessions
	chats     *chat.Service
	schedules schedule.Runner
	writer    action.Writer
}

// New returns a bot that does nothing until Run.
func New(o Options) *Bot {
	env := &turn.Env{DB: o.DB, Config: o.Config, Now: o.Now, Dispatcher: dispatch.New(o.Options)}
	b := &Bot{services{env: env, onCall: o.OnCall}}
	env.Flow = oauthflow.New(o.DB, oauthflow.Options{
		Config: o.Config, HTTP: o.HTTP, Now: o.Now, Log: o.Log, Needed: b.scheduleNeeds,
		Allowed:   b.mayUse,
		OnRefresh: o.OnRefresh, OnAttempt: o.OnAttempt,
		Notify: func(tx *storage.Tx, n oauthflow.Notice) error {
			return env.Dispatcher.Post(tx, n.User, noticeItem, turn.Encode(n))
		},
		Report: func(tx *storage.Tx, user storage.UserID, c oauthflow.Completion) error {
			return env.Dispatcher.Post(tx, user, strayItem, turn.Encode(c))
		},
	})
	b.sessions = &signin.Sessions{DB: o.DB}
	env.Pool = mcpclient.NewPool(mcpclient.Options{
		Config: o.Config, Store: b.sessions, Version: o.Version, HTTP: o.HTTP, Log: o.Log, OnAttempt: o.OnAttempt,
	})
	model := assistant.New(assistant.Options{
		HTTP: o.HTTP, Config: o.Config, Health: o.Health, Log: o.Log, Now: o.Now,
		OnUsage: func(section string, used llm.Usage) {
			if o.OnTokens != nil {
				o.OnTokens(section, storage.Tokens(used))
			}
		},
	})

	b.signIns = signin.Service{DB: o.DB, Config: o.Config, Flow: env.Flow, Pool: env.Pool, Health: o.Health}
	b.chats = &chat.Service{Assistant: model, CheckSchedule: schedule.Check}
	b.schedules = schedule.Runner{Env: env, Chat: b.chats, Log: o.Log}
	b.writer = action.NewWriter(env.Pool)
	env.Transcribe, env.Verify = model.Transcribe, b.signIns.Verify
	return b
}

// Run serves until ctx or a channel's input ends. It returns once refreshes and exchanges have drained.
func (b *Bot) Run(ctx context.Context) error {
	defer b.Close()
	return b.env.Dispatcher.Run(ctx, handler{b})
}

// Close releases a bot that is not run.
func (b *Bot) Close() {
	b.env.Flow.Close()
	b.env.Pool.Close()
}

// Flow returns the bot's sign-ins, for the callback page and the admin.
func (b *Bot) Flow() *oauthflow.Flow { return b.env.Flow }

// SignOut is signin.Service's, for the admin.
func (b *Bot) SignOut(
	ctx context.Context, user storage.UserID, picked func(server string) bool,
) (map[string]oauthflow.Revocation, error) {
	return b.signIns.SignOut(ctx, user, oauthflow.ByAdmin, picked)
}

// Admits reports whether the admin has let a user in.
func (b *Bot) Admits(user storage.User) bool { return b.env.Dispatcher.Admits(user) }

// Rights returns what a user may do under a configuration.
func (b *Bot) Rights(settings *config.Config, user storage.User) access.Rights {
	return b.env.Dispatcher.Rights(settings, user)
}

// Ignored returns the last few senders who were not let in.
func (b *Bot) Ignored() []dispatch.Ignored { return b.env.Dispatcher.Ignored() }

// mayUse reports whether a user may still use a server. A locked user's sign-ins are kept until they are unlocked.
func (b *Bot) mayUse(r storage.Reader, id storage.UserID, server string) (bool, error) {
	user, err := r.User(id)
	if err != nil {
		return false, fmt.Errorf("load a sign-in's user: %w", err)
	}
	return user.Address == "" || b.Rights(b.env.Config(), user).MayUse(server), nil
}

// AwaitTurn returns once the user has no turn running.
func (b *Bot) AwaitTurn(ctx context.Context, user storage.UserID) error {
	return b.env.Dispatcher.AwaitTurn(ctx, user)
}

// ChatLink returns a link that opens a user's chat with text typed in, or "".
func (b *Bot) ChatLink(ctx context.Context, id storage.UserID, text string) string {
	user, err := b.env.DB.Read(ctx).User(id)
	if network := b.env.Dispatcher.Channel(user); err == nil && network != nil {
		return network.ChatLink(text)
	}
	return ""
}

// Language returns the language that a user has chosen or their network has hinted at, or nil.
func (b *Bot) Language(ctx context.Context, id storage.UserID) *locale.Language {
	return b.env.KnownLanguage(ctx, id)
}

// scheduleNeeds reports whether a schedule that is going to run needs a user's sign-in at a server.
func (b *Bot) scheduleNeeds(r storage.Reader, id storage.UserID, server string) (bool, error) {
	user, err := r.User(id)
	if err != nil {
		return false, fmt.Errorf("load a sign-in's user: %w", err)
	}
	if !b.Rights(b.env.Config(), user).MayUse(server) {
		return false, nil
	}
	return schedule.Needs(r, id, server)
}
