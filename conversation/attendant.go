package conversation

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"valet/channel"
	"valet/conversation/form"
	"valet/conversation/render"
	"valet/internal/config"
	"valet/mcpclient"
	"valet/storage"
)

// attendant is a turn as a running call sees it.
type attendant struct{ *turn }

// Audit implements action.Attendant.
func (a attendant) Audit(entry storage.AuditEntry) {
	entry.User, entry.At = a.User.ID, a.now()
	a.Stage(func(tx *storage.Tx) error { return tx.AddAudit(entry) })
	if a.onCall != nil {
		a.onCall(entry)
	}
}

// progressGap is the wait before the first progress note. It doubles after each, so a call never floods.
const progressGap = 3 * time.Second

// Progress implements action.Attendant.
func (a attendant) Progress(server *config.Server, p mcpclient.Progress) {
	if !a.attending.TryLock() { // A question is open, which matters more.
		return
	}
	defer a.attending.Unlock()
	if a.now().Sub(a.lastProgress) < progressGap<<a.progressSaid || p.Total > 0 && p.Done >= p.Total {
		return
	}
	a.lastProgress, a.progressSaid = a.now(), a.progressSaid+1
	share := ""
	if p.Total > 0 {
		share = fmt.Sprintf(" (%.0f%%)", 100*p.Done/p.Total)
	}
	a.paragraph(plain("%s is still working%s. /cancel stops it.", server.Title, share), render.Quote(render.Line(p.Message, 120)))
	if err := a.speak(); err != nil {
		a.Log().Warn("could not show progress", "error", err)
	}
}

// Elicit implements action.Attendant. The call waits while the user answers.
func (a attendant) Elicit(ctx context.Context, server *config.Server, e mcpclient.Elicitation) (mcpclient.Answer, error) {
	a.attending.Lock()
	defer a.attending.Unlock()
	a.state.Live = true
	defer func() { a.state.Live = false }()
	ctx, cancel := context.WithTimeout(ctx, approvalLife)
	defer cancel()

	a.paragraph(plain("%s asks:", server.Title), render.Quote(render.Line(e.Message, 1000)))
	var f *form.Form
	if e.URL != "" {
		page, err := url.Parse(e.URL)
		if err != nil || len(e.URL) > maxLink || page.User != nil || page.Scheme != "https" && !sameOrigin(page, server.URL) {
			a.say("It wants you to open an address that isn't safe to show, so I declined.")
			return mcpclient.Answer{Action: mcpclient.Decline}, nil
		}
		a.paragraph(plain("It wants you to open this page on %s. That is its request, not a sign-in of mine: paste nothing from there into this chat.", render.Line(page.Hostname(), 253)),
			channel.Text{}.Add(channel.Link, oneLink(page)))
	} else {
		f = form.ParseAll(e.Schema)
	}
	if f == nil || f.Next() == nil {
		return a.confirmLive(ctx, e.URL != "")
	}
	a.say("Reply decline to refuse.")
	return a.fillLive(ctx, f)
}

const maxLink = 2048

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

func sameOrigin(page *url.URL, server string) bool {
	home, err := url.Parse(server)
	return err == nil && page.Scheme == home.Scheme && page.Host == home.Host
}

var walkedAway = mcpclient.Answer{Action: mcpclient.Cancel}

func (a attendant) confirmLive(ctx context.Context, visit bool) (mcpclient.Answer, error) {
	for {
		if visit {
			a.say("Reply yes when you have finished there, or no to refuse.")
		} else {
			a.say("Reply yes or no.")
		}
		m, err := a.askLive(ctx, yesOrNo)
		switch {
		case m == nil:
			return walkedAway, err
		case readVerdict(m.Text) == no:
			return mcpclient.Answer{Action: mcpclient.Decline}, nil
		case readVerdict(m.Text) == yes && visit:
			return mcpclient.Answer{Action: mcpclient.Accept}, nil
		case readVerdict(m.Text) == yes:
			return mcpclient.Answer{Action: mcpclient.Accept, Content: []byte("{}")}, nil
		}
	}
}

func (a attendant) fillLive(ctx context.Context, f *form.Form) (mcpclient.Answer, error) {
	for prompt := f.Next(); prompt != nil; prompt = f.Next() {
		a.paragraph(prompt.Text)
		m, err := a.askLive(ctx, prompt.Choices)
		switch {
		case m == nil:
			return walkedAway, err
		case bare(m.Text) == "decline":
			return mcpclient.Answer{Action: mcpclient.Decline}, nil
		case m.Attachment != nil && !m.Attachment.Voice:
			a.say("I can't use a file here.")
		default:
			err := a.enter(ctx, f, *m)
			if errors.Is(err, form.ErrStopped) {
				return walkedAway, nil
			}
			a.paragraph(describe(err))
		}
	}
	content, err := f.Arguments()
	return mcpclient.Answer{Action: mcpclient.Accept, Content: content}, err
}

// askLive asks the message that is being written, and waits. It returns nil if no answer is coming.
func (a attendant) askLive(ctx context.Context, choices []channel.Choice) (*channel.Message, error) {
	a.sayHowToAnswer()
	id := a.sendQuestion(choices)
	for {
		if err := a.speak(); err != nil {
			return nil, err
		}
		in, err := a.Await(ctx, id)
		if _, _, isCommand := splitCommand(in.Message.Text); err != nil || isCommand {
			a.say("I withdrew that question.")
			return nil, err
		}
		a.Take(in)
		if kind := in.Message.Kind; kind == channel.Typed || kind == channel.Button || kind == channel.Reaction {
			return &in.Message, nil
		}
		a.paragraph(describe(unusable(in.Message.Kind)))
	}
}
