package conversation

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"valet/channel"
	"valet/internal/config"
	"valet/oauthflow"
	"valet/storage"
)

// Disconnect closes a user's sessions with a server, revokes where that is offered, and deletes the tokens.
func (b *Bot) Disconnect(ctx context.Context, user storage.UserID, server string) (oauthflow.Revocation, error) {
	grants, err := b.flow.Grants(ctx, user)
	if err != nil {
		return oauthflow.NotConnected, err
	}
	for _, grant := range grants {
		if grant.Server == server {
			b.pool.End(grant.ID)
		}
	}
	return b.flow.Disconnect(ctx, user, server)
}

// AwaitTurn returns once the user has no turn running.
func (b *Bot) AwaitTurn(ctx context.Context, user storage.UserID) error {
	return b.dispatcher.AwaitTurn(ctx, user)
}

// EveryServer has SignOut pick them all.
func EveryServer(string) bool { return true }

// SignOut ends a user's sign-ins, finished or not, at the servers that are picked, and says what became of the
// finished ones. It carries on if ctx ends, or a token could be revoked and yet kept.
func (b *Bot) SignOut(ctx context.Context, user storage.UserID, picked func(server string) bool) (map[string]oauthflow.Revocation, error) {
	ctx = context.WithoutCancel(ctx)
	connections, err := b.db.Read(ctx).ConnectionSummaries(user, user)
	if err != nil {
		return nil, err
	}
	pending, err := b.flow.Pending(ctx, user)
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
	revocations := map[string]oauthflow.Revocation{}
	for server := range servers {
		if !picked(server) {
			continue
		}
		revocation, err := b.Disconnect(ctx, user, server)
		if err != nil {
			return revocations, fmt.Errorf("disconnect from %s: %w", server, err)
		}
		if revocation != oauthflow.NotConnected {
			revocations[server] = revocation
		}
	}
	return revocations, nil
}

func (t *turn) disconnect(ctx context.Context, typed string) error {
	held, err := t.heldServers(ctx)
	if err != nil {
		return err
	}
	all := bare(typed) == "all"
	named := slices.IndexFunc(held, func(s *config.Server) bool { return s.Name == bare(typed) })
	switch {
	case len(held) == 0 && (typed == "" || all):
		return refuse("You aren't connected to anything.")
	case named >= 0:
		return t.disconnectFrom(ctx, held[named])
	case all:
		for _, server := range held {
			if err := t.disconnectFrom(ctx, server); err != nil {
				return err
			}
		}
		return nil
	}
	server, err := t.chooseServer("disconnect", typed, held)
	if server == nil {
		return err
	}
	return t.disconnectFrom(ctx, server)
}

// heldServers returns the servers that the user is signed in to, even those that are gone or closed to them.
func (t *turn) heldServers(ctx context.Context) ([]*config.Server, error) {
	held, err := t.connected(ctx)
	if err != nil {
		return nil, err
	}
	for _, grant := range t.grants {
		if !slices.ContainsFunc(held, func(s *config.Server) bool { return s.Name == grant.Server }) {
			held = append(held, t.serverOrGhost(grant.Server))
		}
	}
	return held, nil
}

// serverOrGhost returns a configured server, or enough of a removed one to speak of it.
func (t *turn) serverOrGhost(name string) *config.Server {
	return cmp.Or(t.settings.Servers[name], &config.Server{Name: name, Title: name})
}

func (t *turn) disconnectFrom(ctx context.Context, server *config.Server) error {
	p, err := t.loadProfile(ctx)
	if err != nil {
		return err
	}
	revocation, err := t.Disconnect(context.WithoutCancel(ctx), t.User.ID, server.Name)
	if err != nil {
		return err
	}
	t.grants = nil
	if p.Open[server.Name] != "" {
		delete(p.Open, server.Name)
		t.say("Disconnected from %s.", server.Title)
	} else {
		t.paragraph(farewell(server, revocation))
	}
	p.Always = slices.DeleteFunc(p.Always, func(s standing) bool { return s.Server == server.Name })
	t.keep(resultDocument, nil, forGood)
	return t.pauseSchedules(ctx, server)
}

// farewell claims a revocation only if the server confirmed it.
func farewell(server *config.Server, revocation oauthflow.Revocation) channel.Text {
	where := cmp.Or(server.Consent.RevokeAt, "your "+server.Title+" account settings")
	switch revocation {
	case oauthflow.NotConnected:
		return plain("You aren't connected to %s.", server.Title)
	case oauthflow.Revoked:
		return plain("Disconnected from %s: my access is revoked and your tokens are deleted.", server.Title)
	case oauthflow.NotOffered:
		return plain("Disconnected from %s, and your tokens are deleted. Only you can revoke my access there: do that in %s.", server.Title, where)
	}
	return plain("Disconnected from %s, and your tokens are deleted. It didn't confirm that my access is revoked, so do that in %s.", server.Title, where)
}
