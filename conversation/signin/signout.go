package signin

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"valet/conversation/action"
	"valet/conversation/phrase"
	"valet/conversation/schedule"
	"valet/conversation/turn"
	"valet/internal/config"
	"valet/oauthflow"
	"valet/storage"
)

// EveryServer has SignOut pick them all.
func EveryServer(string) bool { return true }

// SignOut ends a user's sign-ins, finished or not, at the servers that are picked: it closes the sessions, revokes
// where that is offered, and deletes the tokens. It says what became of the finished ones. It carries on if ctx ends,
// or a token could be revoked and yet kept.
func (s Service) SignOut(
	ctx context.Context, user storage.UserID, why oauthflow.Ending, picked func(server string) bool,
) (map[string]oauthflow.Revocation, error) {
	ctx = context.WithoutCancel(ctx)
	connections, err := s.DB.Read(ctx).ConnectionSummaries(user)
	if err != nil {
		return nil, err
	}
	pending, err := s.Flow.Pending(ctx, user)
	if err != nil {
		return nil, err
	}
	servers := map[string]bool{}
	for _, c := range connections {
		servers[c.Server] = true
	}
	for _, p := range pending {
		servers[p.Server] = true
	}
	maps.DeleteFunc(servers, func(server string, _ bool) bool { return !picked(server) })
	for server := range s.Config().Servers {
		if picked(server) && !servers[server] { // It may need no sign-in.
			action.EndSession(ctx, s.Pool, user, server, nil)
		}
	}
	revocations := map[string]oauthflow.Revocation{}
	for server := range servers {
		revocation, err := s.signOutOf(ctx, user, server, why)
		if err != nil {
			return revocations, fmt.Errorf("disconnect from %s: %w", server, err)
		}
		if revocation != oauthflow.NotConnected {
			revocations[server] = revocation
		}
	}
	return revocations, nil
}

func (s Service) signOutOf(
	ctx context.Context, user storage.UserID, server string, why oauthflow.Ending,
) (oauthflow.Revocation, error) {
	grants, err := s.Flow.Grants(ctx, user)
	if err != nil {
		return oauthflow.NotConnected, err
	}
	for _, grant := range grants {
		if grant.Server == server {
			action.EndSession(ctx, s.Pool, user, server, grant)
		}
	}
	action.EndSession(ctx, s.Pool, user, server, nil)
	return s.Flow.Disconnect(ctx, user, server, why)
}

// DisconnectTyped signs out of the server that typed names, or of all, or asks which.
func (s Service) DisconnectTyped(ctx context.Context, t *turn.Turn, typed string) (turn.Step, error) {
	held, err := heldServers(ctx, t)
	if err != nil {
		return nil, err
	}
	name := phrase.Bare(typed)
	switch {
	case len(held) == 0 && (typed == "" || t.Words().All.Has(name)):
		return t.Finish(phrase.NothingConnected)
	case slices.ContainsFunc(held, func(s *config.Server) bool { return s.Name == name }):
		return turn.Done{}, s.Disconnect(ctx, t, name)
	case t.Words().All.Has(name):
		for i := 0; i < len(held) && err == nil; i++ {
			err = s.Disconnect(ctx, t, held[i].Name)
		}
		return turn.Done{}, err
	}
	return t.ChooseServer(typed, held, func(server string) turn.Intent { return turn.Disconnect{Server: server} })
}

// heldServers returns the servers that the user is signed in to, even those that are gone or closed to them.
func heldServers(ctx context.Context, t *turn.Turn) ([]*config.Server, error) {
	held, err := t.Servers.Connected(ctx)
	if err != nil {
		return nil, err
	}
	grants, err := t.Servers.Grants(ctx)
	for _, grant := range grants {
		if !slices.ContainsFunc(held, func(s *config.Server) bool { return s.Name == grant.Server }) {
			held = append(held, t.Servers.EvenIfGone(grant.Server))
		}
	}
	return held, err
}

// Disconnect signs the user out of one server.
func (s Service) Disconnect(ctx context.Context, t *turn.Turn, name string) error {
	p, err := t.Store.Profile(ctx)
	if err != nil {
		return err
	}
	revocation, err := s.signOutOf(context.WithoutCancel(ctx), t.User.ID, name, oauthflow.ByUser)
	if err != nil {
		return err
	}
	t.Servers.Reload()
	if server := t.Servers.EvenIfGone(name); p.Open[name] != "" {
		delete(p.Open, name)
		t.Servers.With(server, nil).Audit(storage.AuditEntry{
			Kind: storage.AuditSignOut, Outcome: storage.OutcomeDone, Detail: string(oauthflow.ByUser),
		})
		t.Say(phrase.Disconnected(server.Title))
	} else {
		t.Say(signedOut(server, revocation))
	}
	p.Always = slices.DeleteFunc(p.Always, func(s turn.Standing) bool { return s.Server == name })
	t.Results.Drop()
	return schedule.Pause(ctx, t, name)
}

// signedOut claims a revocation only if the server confirmed it.
func signedOut(server *config.Server, revocation oauthflow.Revocation) phrase.Text {
	place := phrase.AccountSettings(server.Title)
	if server.Consent.RevokeAt == "workspace" {
		place = phrase.WorkspaceSettings(server.Title)
	} else if server.Consent.RevokeAt != "" {
		place = phrase.Verbatim(server.Consent.RevokeAt)
	}
	switch revocation {
	case oauthflow.NotConnected:
		return phrase.NotConnected(server.Title)
	case oauthflow.Revoked:
		return phrase.Revoked(server.Title)
	case oauthflow.NotOffered:
		return phrase.RevokeYourself(server.Title, place)
	}
	return phrase.RevokeUnconfirmed(server.Title, place)
}

// AskForget asks whether to erase the user.
func AskForget(_ context.Context, t *turn.Turn, _ string) (turn.Step, error) {
	t.Reply.Flush()
	t.Say(phrase.ForgetHeading, phrase.ForgetWould)
	t.Say(whatStays(t))
	t.Say(phrase.ReplyYesOrNo)
	return turn.Ask{Question: turn.Forget{}, Choices: phrase.YesOrNo}, nil
}

// AnswerForget erases the user after a yes. If doubt says why that may not be meant, it asks again.
func (s Service) AnswerForget(ctx context.Context, t *turn.Turn, doubt phrase.Text) (turn.Step, error) {
	if phrase.ReadAnswer(t.Message.Text, t.Language) != phrase.Yes {
		return t.Finish(phrase.ForgetDeclined)
	}
	if !doubt.IsZero() {
		t.Say(doubt)
		return AskForget(ctx, t, "")
	}
	revocations, err := s.SignOut(ctx, t.User.ID, oauthflow.ByUser, EveryServer)
	if err != nil {
		return nil, err
	}
	predecessors, err := t.Store.Read(ctx).Predecessors(t.User.ID)
	if err != nil {
		return nil, err
	}
	for _, locked := range predecessors {
		if _, err := s.SignOut(ctx, locked, oauthflow.ByUser, EveryServer); err != nil {
			return nil, err
		}
		t.Store.Stage(func(tx *storage.Tx) error { return tx.DeleteUser(locked) })
	}
	for _, name := range slices.Sorted(maps.Keys(revocations)) {
		t.Say(signedOut(t.Servers.EvenIfGone(name), revocations[name]))
	}
	t.Store.Forget()
	t.Say(phrase.Forgotten)
	return t.Finish(whatStays(t))
}

func whatStays(t *turn.Turn) phrase.Text {
	stays := []phrase.Text{phrase.AuditStays(int(math.Ceil(t.Settings.Retention.Audit.Hours() / 24)))}
	if t.User.Identity != "" || t.User.Alias != "" {
		stays = append(stays, phrase.KeyNoteStays)
	}
	if t.Settings.Model != nil {
		stays = append(stays, phrase.UsageStays)
	}
	return phrase.Rows(stays)
}
