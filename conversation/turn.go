package conversation

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"valet/channel"
	"valet/conversation/assistant"
	"valet/conversation/dispatch"
	"valet/conversation/render"
	"valet/internal/config"
	"valet/internal/secret"
	"valet/oauthflow"
	"valet/storage"
)

// turn is everything about one step of one user's conversation.
type turn struct {
	*Bot
	*dispatch.Turn
	settings *config.Config // One configuration for the whole turn, whatever is reloaded meanwhile.

	state  state
	stored []byte       // The state as last committed.
	draft  channel.Text // Paragraphs that will go out as one message.
	guided bool         // The command was picked from a list, not typed, so its form also offers the optional arguments.
	resume resume       // What to do again if the work turns out to need a sign-in.

	// Loaded on first use.
	grants  []*oauthflow.Grant
	profile *profile
	history *assistant.History
	files   []heldFile // Those that arrived in this turn.

	// The model's reads run side by side, and may each have something to say.
	attending    sync.Mutex
	lastProgress time.Time
	progressSaid int
}

// forGood is the expiry of a document that has none.
var forGood time.Time

func (b *Bot) begin(dispatched *dispatch.Turn) (t *turn, err error) {
	t = &turn{Bot: b, Turn: dispatched, settings: b.config(), stored: dispatched.State, lastProgress: b.now()}
	t.state, err = decode[state](t.stored)
	t.state.expire(b.now())
	return t, err
}

// read ignores an interruption, since a cancelled turn still has to say so.
func (t *turn) read(ctx context.Context) storage.Reader { return t.db.Read(context.WithoutCancel(ctx)) }

// document returns nil for one that is missing. A damaged one is deleted, and the user is told.
func (t *turn) document(ctx context.Context, name string) ([]byte, error) {
	value, err := t.read(ctx).DocumentOrDamage(t.User.ID, name, t.now())
	if !errors.Is(err, secret.ErrUnsealable) {
		return value, err
	}
	t.keep(name, nil, forGood)
	kind, _ := firstWord(name)
	t.Send(channel.Reply{Text: plain("The %s that I had stored for you was damaged, so I go on without it.", kind)})
	return nil, nil
}

func (t *turn) keep(name string, value []byte, expires time.Time) {
	t.Stage(func(tx *storage.Tx) error { return tx.PutDocument(t.User.ID, name, value, expires) })
}

// save stages the replies, a state, and whatever else the turn has changed.
func (t *turn) save(s state) {
	t.flush()
	var encoded []byte
	if !s.idle() {
		encoded = encode(s)
	}
	if !bytes.Equal(encoded, t.stored) {
		expires := t.now().Add(stateLife)
		if s.Calling != nil {
			expires = forGood
		}
		t.keep(storage.StateDocument, encoded, expires)
		t.stored = encoded
	}
	t.saveProfile()
}

// commit makes the turn's state durable, and sends its replies so far.
func (t *turn) commit() error {
	t.save(t.state)
	return t.Checkpoint()
}

// speak sends the replies so far, but leaves the stored state as a rerun of this turn must find it.
func (t *turn) speak() error {
	s, err := decode[state](t.stored)
	if err != nil {
		return err
	}
	s.Live = t.state.Live
	t.save(s)
	return t.Checkpoint()
}

func interrupted(ctx context.Context) bool {
	return errors.Is(context.Cause(ctx), dispatch.ErrInterrupted)
}

// plain formats the bot's own words. Foreign text among args must have been through render.
func plain(format string, args ...any) channel.Text {
	return channel.Text{{Text: fmt.Sprintf(format, args...)}}
}

func bold(text string) channel.Text { return channel.Text{}.Add(channel.Bold, text) }

// marked is a heading behind one of the marks that foreign text never shows.
func marked(mark, heading string) channel.Text { return plain("%s ", mark).Add(channel.Bold, heading) }

// lines joins texts with line breaks, leaving out the empty ones.
func lines(texts ...channel.Text) (joined channel.Text) {
	for _, text := range texts {
		if len(joined) > 0 && len(text) > 0 {
			joined = joined.Add(channel.Plain, "\n")
		}
		joined = append(joined, text...)
	}
	return joined
}

// excerpt quotes the start of a message within a sentence, with a space before it.
func excerpt(text string) string {
	if text == "" {
		return ""
	}
	return " “" + render.Line(text, 40) + "”"
}

// safeName makes the name that a server gives a tool, an argument or a resource safe to show.
func safeName(name string) string { return render.Line(name, 128) }

func (t *turn) say(format string, args ...any) { t.paragraph(plain(format, args...)) }

// paragraph adds the given lines to the reply, after a blank line.
func (t *turn) paragraph(texts ...channel.Text) {
	text := lines(texts...)
	if len(t.draft) > 0 && len(text) > 0 {
		t.draft = t.draft.Add(channel.Plain, "\n\n")
	}
	t.draft = slices.Concat(t.draft, text)
}

// flush ends the message that is being written.
func (t *turn) flush() {
	if len(t.draft) > 0 {
		t.Send(channel.Reply{Text: t.draft})
		t.draft = nil
	}
}

// ask sends the message that is being written as the open question.
func (t *turn) ask(q question, choices ...channel.Choice) {
	t.sayHowToAnswer()
	if q.takesYes() {
		q.Words = lettersOf(t.draft.String())
	}
	q.ID, q.AskedAt = t.sendQuestion(choices), t.now()
	t.state.Question, t.state.Picks = &q, nil
}

func (t *turn) sendQuestion(choices []channel.Choice) (id string) {
	id = t.Send(channel.Reply{Text: t.draft, Question: true, Choices: choices})
	t.draft = nil
	return id
}

var yesOrNo = []channel.Choice{{Label: "Yes", Value: "yes"}, {Label: "No", Value: "no"}}
