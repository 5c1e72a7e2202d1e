package conversation

import (
	"context"
	"slices"

	"valet/channel"
	"valet/conversation/action"
	"valet/internal/config"
	"valet/oauthflow"
)

// unfinishedHint is how many sign-ins in a row must go unfinished before we suspect the registration.
const unfinishedHint = 2

func (t *turn) status(ctx context.Context, _ string) error {
	p, err := t.loadProfile(ctx)
	if err != nil {
		return err
	}
	pending, err := t.flow.Pending(ctx, t.User.ID)
	if err != nil {
		return err
	}
	var list []channel.Text
	for _, server := range t.servers() {
		line, err := t.connectionStatus(ctx, p, server)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(pending, func(s oauthflow.PendingSignIn) bool { return s.Server == server.Name }); i >= 0 {
			line += " " + t.awaited(pending[i])
			if pending[i].Unfinished >= unfinishedHint {
				line += " If the page says that it doesn't know this app, ask the admin to run: bot servers reset " + server.Name
			}
		}
		list = append(list, plain("• %s: %s", server.Title, line))
	}
	if list == nil {
		return errNoServers
	}
	t.paragraph(list...)
	if t.state.Question != nil {
		t.say("My last question is still open. Answer it, or send /cancel.")
		t.setJustAsked(true)
	}
	return nil
}

// connectionStatus reads the context afresh, where the server has one, since the account can change behind our back.
func (t *turn) connectionStatus(ctx context.Context, p *profile, server *config.Server) (string, error) {
	c, err := t.lookUp(ctx, server)
	if err != nil || c == nil {
		return "not connected.", err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if c.Grant == nil {
		if _, err := c.Catalog(ctx); err != nil {
			return "connected, but it isn't answering me properly. /tools " + server.Name + " says why.", nil
		}
		return "connected; it has no sign-in.", nil
	}

	var waiting string
	if newest, err := t.flow.Newest(ctx, t.User.ID, server); err == nil && !newest.Verified {
		unverified := action.Connect(t.pool, t.User.ID, server, newest, attendant{t})
		switch {
		case t.verify(ctx, unverified) == nil:
			c = unverified
		case !c.Grant.Verified:
			return "signed in, but not yet verified. /tools " + server.Name + " says why.", nil
		default:
			waiting = " I still can't verify your newer sign-in."
		}
	}
	account, err := c.Account(ctx)
	words := "connected" + actingAs(account)
	if needsSignIn(err) {
		return "your sign-in has ended. Send /connect " + server.Name, nil
	}
	if err != nil {
		words = "not answering now; last connected" + c.Grant.Account
	}
	if !c.Grant.EndsAt.IsZero() {
		words += ", until " + p.clock(c.Grant.EndsAt)
	}
	return words + "." + waiting, nil
}
