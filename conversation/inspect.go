package conversation

import (
	"context"
	"errors"

	"valet/conversation/action"
	"valet/conversation/interpret"
	"valet/conversation/turn"
	"valet/internal/config"
	"valet/mcpclient"
	"valet/oauthflow"
	"valet/storage"
)

// Inspection is how a server looks through one user's connection.
type Inspection struct {
	Tools      []mcpclient.Tool
	Listed     []string    // Every tool of the server, before the admin's patterns.
	Role       config.Role // The user's.
	Account    interpret.Account
	AccountErr error // Why the context could not be read.
}

// Inspect lists a user's tools and reads their context, for the admin. The read is audited like any other.
// It never starts a sign-in: without one it fails with oauthflow.ErrNotConnected.
func (b *Bot) Inspect(ctx context.Context, user storage.UserID, server *config.Server) (Inspection, error) {
	grant, err := b.env.Flow.Grant(ctx, user, server)
	if errors.Is(err, oauthflow.ErrNotConnected) {
		err = b.connectedOpenly(ctx, user, server)
	}
	if err != nil {
		return Inspection{}, err
	}
	stored, err := b.env.DB.Read(ctx).User(user)
	if err != nil {
		return Inspection{}, err
	}
	witness, rights := &inspector{}, b.Rights(b.env.Config(), stored)
	c := action.Connect(b.env.Pool, rights, server, grant, witness)
	whole, err := c.Listed(ctx)
	if err != nil {
		return Inspection{}, err
	}
	catalog, err := c.Catalog(ctx)
	if err != nil {
		return Inspection{}, err
	}
	found := Inspection{Tools: catalog.Tools, Role: rights.Role()}
	for _, tool := range whole.Tools {
		found.Listed = append(found.Listed, tool.Name)
	}
	found.Account, found.AccountErr = c.Account(ctx)
	if witness.call == nil {
		return found, nil
	}
	witness.call.User, witness.call.At = user, b.env.Now()
	audit := func(tx *storage.Tx) error { return tx.AddAudit(*witness.call) }
	return found, b.env.DB.Write(context.WithoutCancel(ctx), audit)
}

// connectedOpenly returns nil if the user has connected to a server that has no sign-in.
func (b *Bot) connectedOpenly(ctx context.Context, user storage.UserID, server *config.Server) error {
	stored, err := b.env.DB.Read(ctx).Document(user, turn.ProfileDocument, b.env.Now())
	if err != nil {
		return err
	}
	p, err := turn.Decode[turn.Profile](stored)
	if err == nil && p.Open[server.Name] != server.URL {
		return oauthflow.ErrNotConnected
	}
	return err
}

// inspector attends a context read, which asks nothing of its attendant but the audit.
type inspector struct {
	action.Attendant
	call *storage.AuditEntry
}

func (i *inspector) Audit(entry storage.AuditEntry) { i.call = &entry }
