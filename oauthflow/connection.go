package oauthflow

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	fastjson "github.com/segmentio/encoding/json"

	"valet/internal/config"
	"valet/storage"
)

// connection is a stored grant. Its exported fields are the sealed body of its row.
type connection struct {
	row     storage.Connection
	damaged bool // Its body cannot be read. It has no server, and so is never used.

	Authority  authority
	SignedInAt time.Time
	Asked      []string `json:",omitzero"`
	Scopes     []string `json:",omitzero"`
	Subject    string   `json:",omitzero"`
	Account    string   `json:",omitzero"`
	Person     string   `json:",omitzero"`

	Access      stored
	Refresh     stored `json:",omitzero"`
	IssuedAt    time.Time
	Expiry      time.Time `json:",omitzero"`
	RefreshEnds time.Time `json:",omitzero"`
	RefreshCaps bool      `json:",omitzero"` // Refreshing does not move RefreshEnds: it is a hard limit.

	Replaced []revocable `json:",omitzero"` // Grants before it, to be revoked with it.
	Leftover Revocation  `json:",omitzero"` // The worst outcome for those that are not in Replaced.

	Failures int       `json:",omitzero"` // Of refreshes, in a row.
	RetryAt  time.Time `json:",omitzero"`
	Doubted  bool      `json:",omitzero"` // One refusal has been put down to a proxy's outage.
	Rejected bool      `json:",omitzero"` // The server has rejected Access.
	Warned   bool      `json:",omitzero"`
}

func newConnection(a *attempt, tokens issued) *connection {
	c := &connection{
		row:       storage.Connection{ID: storage.NewRef(), User: a.row.User, Server: a.row.Server, UsedAt: tokens.at},
		Authority: a.Authority, SignedInAt: tokens.at, Asked: a.Scopes, Scopes: a.Scopes, Subject: tokens.subject,
	}
	c.take(tokens)
	return c
}

// take replaces what a token response replaces, and keeps the rest.
func (c *connection) take(tokens issued) {
	rotated := !tokens.refresh.IsZero() && !tokens.refresh.Equal(c.Refresh.String)
	if rotated {
		c.Refresh = tokens.refresh
	}
	if rotated || tokens.refreshLife.stated {
		ends, waited := tokens.refreshLife.end(tokens.at), tokens.at.Sub(c.IssuedAt)
		switch {
		case ends.IsZero() || c.RefreshEnds.IsZero():
			c.RefreshCaps = false
		case waited >= 30*time.Second: // Any sooner, and rounding could pass for standing still.
			c.RefreshCaps = ends.Sub(c.RefreshEnds).Abs() < 10*time.Second
		}
		c.RefreshEnds = ends
	} else { // The same refresh token goes on, so an end that is still ahead is a hard one.
		c.RefreshCaps = tokens.at.Before(c.RefreshEnds)
		if !c.RefreshCaps {
			c.RefreshEnds = time.Time{} // It has outlived what was stated, if anything was.
		}
	}
	if len(tokens.scopes) > 0 {
		c.Scopes = tokens.scopes
	}
	c.Access, c.IssuedAt, c.Expiry = tokens.access, tokens.at, tokens.life.end(tokens.at)
	c.row.Refreshing, c.Failures, c.RetryAt, c.Doubted, c.Rejected = false, 0, time.Time{}, false, false
}

func decodeConnections(rows []storage.Connection, err error) ([]*connection, error) {
	all := make([]*connection, len(rows))
	for i, row := range rows {
		all[i] = &connection{row: row}
		if fastjson.Unmarshal(row.Body, all[i]) != nil { // Every call comes through here.
			all[i] = &connection{row: row, damaged: true}
		}
	}
	return all, err
}

// encode makes c's row, with the times that the sweep and the admin go by.
func (f *Flow) encode(c *connection, server *config.Server) (row storage.Connection, err error) {
	row = c.row
	row.DueAt, row.ExpiresAt, row.EndsAt = f.plan(c, server).due(), c.Expiry, c.endsAt(server)
	if !c.damaged { // If the fault is the key's, what is stored may yet be opened.
		row.Body, err = json.Marshal(c)
	}
	return row, err
}

// swap stores c unless it has changed since it was read, which gives storage.ErrNotFound.
func (f *Flow) swap(tx *storage.Tx, c *connection, server *config.Server) error {
	row, err := f.encode(c, server)
	if err != nil {
		return err
	}
	tx.AfterCommit(func() { c.row.Version++ })
	return tx.SwapConnection(row)
}

// serverOf returns the configured server that c was made for, or nil if that is gone or has moved.
func (f *Flow) serverOf(c *connection) *config.Server {
	if server := f.o.Config().Servers[c.row.Server]; server != nil && server.URL == c.Authority.ServerURL {
		return server
	}
	return nil
}

// lockConnections runs work on a user's connections to a server, as they are once nobody else can change them.
func (f *Flow) lockConnections(
	ctx context.Context, user storage.UserID, server string, work func(context.Context, []*connection) error,
) error {
	return f.underLease(ctx, "connection/"+user.String()+"/"+server, func(ctx context.Context) error {
		all, err := decodeConnections(f.db.Read(ctx).ConnectionsAt(user, server))
		if err != nil {
			return err
		}
		return work(ctx, all)
	})
}

// pick splits connections into the one with an id, or nil, and the rest.
func pick(all []*connection, id string) (c *connection, others []*connection) {
	i := slices.IndexFunc(all, func(c *connection) bool { return c.row.ID == id })
	if i < 0 {
		return nil, all
	}
	return all[i], slices.Concat(all[:i], all[i+1:])
}
