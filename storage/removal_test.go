package storage_test

import (
	"errors"
	"testing"
	"time"

	"valet/storage"
)

func TestAnAddressIsKeptOnlyAsLongAsItsWrites(t *testing.T) {
	r := newRig(t).addSpecimen()
	prune := func(after time.Duration) {
		check(t, r.Prune(t.Context(), now.Add(after), storage.Retention{MessageIDs: day, Audit: 90 * day}))
	}
	reader := r.user("console:reader")
	r.write(func(tx *storage.Tx) error {
		return errors.Join(tx.AddAudit(storage.AuditEntry{User: alice, At: now}),
			tx.AddAudit(storage.AuditEntry{User: reader, At: now}), tx.ForgetUser(reader))
	})
	r.wantCounts(map[string]int{"audit": 2, "former_users": 0})

	r.supersede(alice)
	prune(46 * day) // The locked user is deleted.
	trail := must(r.read().AuditTrail(storage.AuditQuery{Person: storage.User{Address: aliceUser.Alias}, Limit: 9}))
	if len(trail) != 1 || trail[0].Tool != "add_note" || trail[0].Address != aliceUser.Alias || !trail[0].Former || trail[0].Name != "" {
		t.Errorf("the trail is %+v", trail)
	}
	equal(t, must(r.read().AuditTrail(storage.AuditQuery{Limit: 9})), trail)
	prune(91 * day)
	r.wantCounts(map[string]int{"audit": 0, "former_users": 0})
}

func TestRestrictionsOverruleARestoredDatabase(t *testing.T) {
	live := sqliteRig(t).addSpecimen()
	live.write(func(tx *storage.Tx) error {
		return errors.Join(tx.RemoveUser(aliceUser, now), tx.SetMember("console:welcome", storage.Member{}),
			tx.SetMember("console:intern", storage.Member{Role: "intern"}),
			tx.SetMember("console:limited", storage.Member{Servers: []string{"crm"}}))
	})
	live.stop()

	restored := newRig(t).addSpecimen()
	check(t, restored.Restrict(t.Context(), must(storage.Restrictions(t.Context(), live.options.DataDir)), now))
	equal(t, must(restored.read().Members("", 9)), []storage.Member{
		{Address: "console:intern", Role: "intern"},
		{Address: "console:limited", Servers: []string{"crm"}},
		{Address: aliceUser.Alias, Removed: true},
		{Address: aliceUser.Address, Removed: true},
	})
	restored.wantCounts(map[string]int{"connections": 0, "documents": 0, "schedules": 0, "audit": 1})
	restored.write(func(tx *storage.Tx) error { return tx.EraseAudit(storage.User{Address: aliceUser.Address}) })
	restored.wantCounts(map[string]int{"audit": 0, "former_users": 0})
}

func TestSomeoneWhoCameAndWasRemovedAfterTheBackupCanBeAllowedByTheirNumber(t *testing.T) {
	live := sqliteRig(t).addSpecimen()
	live.write(func(tx *storage.Tx) error { return tx.RemoveUser(aliceUser, now) })
	live.stop()

	restored := newRig(t)
	check(t, restored.Restrict(t.Context(), must(storage.Restrictions(t.Context(), live.options.DataDir)), now))
	equal(t, must(restored.read().Member(aliceUser.Address, "")), &storage.Member{Removed: true})
	restored.write(func(tx *storage.Tx) error { return tx.SetMember(aliceUser.Alias, storage.Member{}) })
	equal(t, must(restored.read().Member(aliceUser.Address, aliceUser.Alias)), &storage.Member{})
}

func TestALimitFollowsItsUserToANewNumber(t *testing.T) {
	for _, limit := range []storage.Member{{Servers: []string{"crm"}}, {Role: "intern", Name: "Al"}} {
		r, moved := newRig(t).addSpecimen(), aliceUser
		moved.Alias = "whatsapp:+15550109999"
		r.write(func(tx *storage.Tx) error {
			return errors.Join(tx.SetMember(aliceUser.Alias, limit), tx.DescribeUser(moved))
		})
		equal(t, must(r.read().User(alice)).Member, &limit)
	}
}

func TestSignInsOutlastTheirUserUnlessAReaderAsksToBeForgotten(t *testing.T) {
	r := newRig(t)
	for address, c := range map[string]struct {
		approval string
		leave    func(*storage.Tx, storage.UserID) error
		kept     int
	}{
		"console:reader":  {"", (*storage.Tx).ForgetUser, 0},
		"console:writer":  {"user", (*storage.Tx).ForgetUser, 2},
		"console:removed": {"", (*storage.Tx).DeleteUser, 1},
	} {
		user := r.user(address)
		r.write(func(tx *storage.Tx) error {
			return errors.Join(tx.AddAudit(storage.AuditEntry{User: user, At: now, Kind: storage.AuditSignIn}),
				tx.AddAudit(storage.AuditEntry{User: user, At: now, Kind: storage.AuditResource}),
				tx.AddAudit(storage.AuditEntry{User: user, At: now, Approval: c.approval}), c.leave(tx, user))
		})
		trail := must(r.read().AuditTrail(storage.AuditQuery{Person: storage.User{Address: address}, Limit: 9}))
		if len(trail) != c.kept {
			t.Errorf("%s leaves %+v", address, trail)
		}
	}
}
