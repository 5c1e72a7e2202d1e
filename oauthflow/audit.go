package oauthflow

import (
	"context"
	"fmt"

	"valet/storage"
)

// Ending is why a sign-in ended, as the audit says it.
type Ending string

// The endings that a caller brings about.
const (
	ByUser   Ending = "by the user"
	ByAdmin  Ending = "by the admin"
	Replaced Ending = "replaced by a new sign-in"
)

const (
	limitReached   Ending = "its time limit came"
	longUnused     Ending = "unused for 30 days"
	refreshRefused Ending = "the issuer refused to renew it"
	notRenewable   Ending = "its token ended, and cannot be renewed"
)

var revocationNotes = map[Revocation]string{
	Revoked: "; revoked", NotOffered: "; revocation is not offered", RevocationFailed: "; revocation is unconfirmed",
}

// auditEnd records the end of c in the transaction that deletes it. NotConnected means that no revocation was tried.
func (f *Flow) auditEnd(tx *storage.Tx, c *connection, why Ending, revocation Revocation) error {
	return tx.AddAudit(storage.AuditEntry{
		Kind: storage.AuditSignOut, User: c.row.User, At: f.o.Now(), Server: c.row.Server, Account: c.row.Account.Name,
		Outcome: storage.OutcomeDone, Detail: string(why) + revocationNotes[revocation],
	})
}

// LastAccount returns whose account g was in when that was last read.
func (g *Grant) LastAccount() storage.Account { return *g.lastAccount.Load() }

// RecordAccount stores whose account g is in, if that has changed.
func (g *Grant) RecordAccount(ctx context.Context, account storage.Account) error {
	if *g.lastAccount.Swap(&account) == account {
		return nil
	}
	err := g.flow.db.Write(context.WithoutCancel(ctx), func(tx *storage.Tx) error { return tx.SetAccount(g.ID, account) })
	if err != nil {
		return fmt.Errorf("record a connection's account: %w", err)
	}
	return nil
}
