package storage_test

import (
	"errors"
	"testing"

	"valet/storage"
)

var (
	aliceAccount = storage.Account{Name: private + "Heron Labs (alice@example.com)", AllowedBy: private + "Heron Labs"}
	aliceRead    = storage.AuditEntry{
		Kind: storage.AuditResource, User: alice, At: now, Server: "crm", Account: aliceAccount.Name,
		Tool: "file:///" + private + "salaries", Outcome: "returned",
	}
)

func (r *rig) addAccount() *rig {
	r.addSpecimen().write(func(tx *storage.Tx) error {
		return errors.Join(tx.SetAccount(aliceConnection.ID, aliceAccount), tx.AddAudit(aliceRead))
	})
	return r
}

func (r *rig) newestEntry() storage.AuditEntry {
	entry := must(r.read().AuditTrail(storage.AuditQuery{Limit: 1}))[0].AuditEntry
	entry.Address = ""
	return entry
}

func TestAccountsAndResourcesAreNotOnDisk(t *testing.T) {
	r := sqliteRig(t).addAccount()
	equal(t, r.onDisk([]byte(private)), false)
}

func TestAccountsOutliveARotationAndAForget(t *testing.T) {
	r := newRig(t).addAccount()
	r.stop()
	equal(t, must(storage.RotateKey(t.Context(), r.options)).Unreadable, 0)

	r = r.start()
	equal(t, must(r.read().ConnectionSummaries(alice))[0].Account, aliceAccount)
	reads := storage.AuditQuery{Kinds: []string{"resource"}, Limit: 9}
	read := must(r.read().AuditTrail(reads))[0]
	equal(t, []string{read.Account, read.Tool}, []string{aliceRead.Account, aliceRead.Tool})

	write := storage.AuditEntry{Kind: storage.AuditCall, User: alice, At: now, Account: aliceAccount.Name, Approval: "user"}
	r.write(func(tx *storage.Tx) error { return errors.Join(tx.AddAudit(write), tx.ForgetUser(alice)) })
	equal(t, r.newestEntry(), write)
	equal(t, len(must(r.read().AuditTrail(reads))), 0)
}

func TestAnAccountThatDoesNotOpenIsUnknown(t *testing.T) {
	r := newRig(t).addAccount()
	r.exec(`UPDATE connections SET account = sealed`) // Or the dashboard would show the tokens.
	r.exec(`UPDATE audit SET server = 'video'`)
	equal(t, must(r.read().Connections(alice)), []storage.Connection{aliceConnection})
	equal(t, r.newestEntry(), storage.AuditEntry{
		Kind: storage.AuditResource, User: alice, At: now, Server: "video", Outcome: "returned",
	})
}
