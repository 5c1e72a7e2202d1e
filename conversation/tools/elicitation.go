package tools

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"valet/channel"
	"valet/conversation/form"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/turn"
	"valet/internal/config"
	"valet/internal/safehttp"
	"valet/mcpclient"
)

const (
	elicitationLife = 10 * time.Minute
	maxLink         = 2048
)

var (
	declined   = mcpclient.Answer{Action: mcpclient.Decline}
	unanswered = mcpclient.Answer{Action: mcpclient.Cancel}

	errOtherCommand = errors.New("the user sent a command instead of an answer")
)

// Elicit implements action.Attendant. The call waits while the user answers.
func (a *Attendant) Elicit(
	ctx context.Context, server *config.Server, e mcpclient.Elicitation,
) (mcpclient.Answer, error) {
	a.speaking.Lock()
	defer a.speaking.Unlock()
	defer a.Machine.Elicited()
	ctx, cancel := context.WithTimeout(ctx, elicitationLife)
	defer cancel()

	t := a.Turn
	t.Say(phrase.ServerAsks(server.Title), render.Quote(render.Line(e.Message, 1000)))
	if e.URL != "" {
		page, err := url.Parse(e.URL)
		secure := err == nil && (page.Scheme == "https" || safehttp.SameOrigin(e.URL, server.URL))
		if !secure || len(e.URL) > maxLink || page.User != nil {
			t.Say(phrase.UnsafePage)
			return declined, nil
		}
		t.Say(phrase.OpenPage(render.Line(page.Hostname(), 253)), phrase.Link(oneLink(page)))
		return a.confirm(ctx, phrase.YesWhenFinished, nil)
	}
	f := form.AskAll(e.Schema)
	f.Language = t.Language
	if f.Next() == nil {
		return a.confirm(ctx, phrase.ReplyYesOrNo, []byte("{}"))
	}
	t.Say(phrase.DeclineToRefuse)
	return a.fill(ctx, f)
}

// oneLink encodes all that could end a link early, or hide in one. url.URL leaves its query as it came.
func oneLink(page *url.URL) string {
	var link strings.Builder
	for _, b := range []byte(page.String()) {
		if b <= ' ' || b > '~' || strings.IndexByte("<>\"`*", b) >= 0 {
			fmt.Fprintf(&link, "%%%02X", b)
		} else {
			link.WriteByte(b)
		}
	}
	return link.String()
}

func (a *Attendant) confirm(ctx context.Context, question phrase.Text, content []byte) (mcpclient.Answer, error) {
	for {
		a.Turn.Say(question)
		m, err := a.await(ctx, phrase.YesOrNo)
		switch answer := phrase.ReadAnswer(m.Text, a.Turn.Language); {
		case err != nil:
			return unanswered, err
		case answer == phrase.No:
			return declined, nil
		case answer == phrase.Yes:
			return mcpclient.Answer{Action: mcpclient.Accept, Content: content}, nil
		}
	}
}

func (a *Attendant) fill(ctx context.Context, f *form.Form) (mcpclient.Answer, error) {
	t := a.Turn
	for prompt := f.Next(); prompt != nil; prompt = f.Next() {
		t.Say(prompt.Text)
		m, err := a.await(ctx, prompt.Choices)
		switch {
		case err != nil:
			return unanswered, err
		case t.Words().Decline.Has(m.Text):
			return declined, nil
		case m.Attachment != nil && !m.Attachment.Voice:
			t.Say(phrase.NoFileHere)
		default:
			if err = enter(ctx, t, f, m); errors.Is(err, form.ErrStopped) {
				return unanswered, nil
			}
			t.Say(turn.Describe(err))
			if err := localize(ctx, t, f); err != nil {
				return unanswered, err
			}
		}
	}
	content, err := f.Arguments()
	return mcpclient.Answer{Action: mcpclient.Accept, Content: content}, err
}

// await asks what has been said, and waits for the answer.
func (a *Attendant) await(ctx context.Context, choices []phrase.Button) (channel.Message, error) {
	t, question := a.Turn, a.Machine.Elicit(choices)
	for {
		if err := a.Machine.Speak(); err != nil {
			return channel.Message{}, err
		}
		in, err := t.Inbox.Await(ctx, question)
		if _, _, isCommand := phrase.SplitCommand(in.Message.Text); isCommand && !turn.IsShared(in.Message.Kind) {
			err = errOtherCommand
		}
		if err != nil {
			t.Say(phrase.WithdrewThat)
			return channel.Message{}, err
		}
		t.Inbox.Take(in)
		refusal := turn.Unusable(in.Message.Kind)
		if refusal == nil || turn.IsShared(in.Message.Kind) && choices == nil {
			return in.Message, nil
		}
		t.Say(turn.Describe(refusal))
	}
}
