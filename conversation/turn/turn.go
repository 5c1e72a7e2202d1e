// Package turn is what a handler is given, and the Step that it returns. A handler cannot reach the conversation's
// state, nor send a write: the machine in package conversation applies its step.
package turn

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"valet/access"
	"valet/channel"
	"valet/conversation/action"
	"valet/conversation/assistant"
	"valet/conversation/dispatch"
	"valet/conversation/phrase"
	"valet/internal/config"
	"valet/internal/locale"
	"valet/mcpclient"
	"valet/oauthflow"
	"valet/storage"
)

// Turn is one user's side of one inbox item.
type Turn struct {
	User     storage.User
	Message  channel.Message // Empty unless the item is a message.
	Settings *config.Config  // One configuration for the whole turn, whatever is reloaded meanwhile.
	Rights   access.Rights   // The user's, under Settings.
	Language locale.Language // In which the user is answered.
	Now      func() time.Time

	Reply   Reply
	Results Results
	Store   Store
	Servers Servers
	Files   Files
	Inbox   Inbox

	env        *Env
	dispatched *dispatch.Turn
}

// Inbox is the user's later messages.
type Inbox interface {
	PiledUp() []dispatch.Incoming
	Await(ctx context.Context, question string) (dispatch.Incoming, error)
	Take(dispatch.Incoming)
}

// Env is what all turns share.
type Env struct {
	DB         *storage.DB
	Config     func() *config.Config
	Now        func() time.Time
	Dispatcher *dispatch.Dispatcher
	Flow       *oauthflow.Flow
	Pool       *mcpclient.Pool
	Transcribe func(ctx context.Context, mime string, audio []byte) (assistant.Transcript, error)
	// Verify finishes a sign-in that could not be verified when it was made.
	Verify func(context.Context, *Turn, *action.Connection) error
}

// New begins a turn, whose calls report to attendant.
func New(env *Env, dispatched *dispatch.Turn, attendant action.Attendant) *Turn {
	t := &Turn{
		User: dispatched.User, Message: dispatched.Message, Settings: env.Config(), Now: env.Now,
		Inbox: dispatched, env: env, dispatched: dispatched,
	}
	t.Rights = env.Dispatcher.Rights(t.Settings, t.User)
	t.Reply, t.Results, t.Store = Reply{t: t}, Results{t: t}, Store{t: t}
	t.Servers, t.Files = Servers{t: t, attendant: attendant}, Files{t: t}
	return t
}

// Log returns a logger that names the turn.
func (t *Turn) Log() *slog.Logger { return t.dispatched.Log() }

// Say adds a paragraph to the reply, with each part on a line of its own.
func (t *Turn) Say(parts ...phrase.Part) {
	text := phrase.Lines(parts...).Spans(t.Language)
	if len(t.Reply.draft) > 0 && len(text) > 0 {
		t.Reply.draft = t.Reply.draft.Add(channel.Plain, "\n\n")
	}
	t.Reply.draft = append(t.Reply.draft, text...)
}

// Finish says a last paragraph.
func (t *Turn) Finish(parts ...phrase.Part) (Step, error) {
	t.Say(parts...)
	return Done{}, nil
}

// Cancelled reports whether the user has cancelled the turn that ctx belongs to.
func Cancelled(ctx context.Context) bool {
	return errors.Is(context.Cause(ctx), dispatch.ErrInterrupted)
}
