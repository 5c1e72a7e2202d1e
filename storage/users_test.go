package storage_test

import (
	"errors"
	"testing"
	"time"

	"valet/storage"
)

func TestUsersAreFoundPagedAndNeverShareAnID(t *testing.T) {
	r := newRig(t).addSpecimen()
	bob, read := r.user("console:bob"), r.read()
	equal(t, r.user("console:bob"), bob)
	equal(t, must(read.FindUser(aliceUser.Alias)), aliceUser)
	fails(t, errorOf(read.UserAt(aliceUser.Alias)), storage.ErrNotFound)
	equal(t, must(read.Users(0, 1)), []storage.User{aliceUser})
	equal(t, must(read.Users(alice, 9))[0].ID, bob)

	r.write(func(tx *storage.Tx) error {
		return tx.DescribeUser(storage.User{ID: bob, Address: "console:bob", Alias: aliceUser.Alias, Name: "B\x00ob\xff"})
	})
	equal(t, must(read.FindUser(aliceUser.Alias)).Name, "Bob")
	equal(t, must(read.User(alice)).Alias, "")

	r.write(func(tx *storage.Tx) error { return tx.DeleteUser(bob) })
	if again := r.user("console:bob"); again <= bob {
		t.Errorf("id %d came after %d", again, bob)
	}
}

func TestMembersAndInvitations(t *testing.T) {
	r := newRig(t).addSpecimen()
	member := func() *storage.Member { return must(r.read().Member(aliceUser.Address, aliceUser.Alias)) }
	equal(t, []bool{member().MayUse("crm"), member().MayUse("mail")}, []bool{true, false})
	equal(t, must(r.read().Member("console:stranger", "")), nil)
	for _, word := range []storage.Member{{Removed: true}, {}} {
		r.write(func(tx *storage.Tx) error { return tx.SetMember(aliceUser.Address, word) })
		equal(t, member(), &word)
		equal(t, member().MayUse("mail"), !word.Removed)
		equal(t, r.count("members"), 1)
	}
	r.exec(`INSERT INTO members (address, servers) VALUES ('` + aliceUser.Alias + `', '')`)
	equal(t, member().Removed, true)

	r.write(func(tx *storage.Tx) error {
		taken := func(code string, at time.Time) bool { return must(tx.TakeInvitation(private+code, at)) != nil }
		equal(t, []bool{taken("other", now), taken("invitation", now.Add(day)), taken("invitation", now), taken("invitation", now)},
			[]bool{false, false, true, false})
		return nil
	})
}

func (r *rig) supersede(user storage.UserID) (successor storage.User) {
	r.t.Helper()
	r.write(func(tx *storage.Tx) (err error) {
		successor, err = tx.Supersede(must(tx.User(user)), now)
		return err
	})
	return successor
}

func TestASuccessorStartsWithNothing(t *testing.T) {
	r := newRig(t).addSpecimen()
	second, read := r.supersede(alice), r.read()
	equal(t, must(read.FindUser(aliceUser.Alias)), storage.User{ID: second.ID, Address: aliceUser.Address, Alias: aliceUser.Alias,
		Owner: true, ChangedAt: now, Member: aliceUser.Member})
	equal(t, must(read.User(alice)).Address, "")
	equal(t, must(read.Connections(second.ID)), nil)
	equal(t, must(read.Undelivered("whatsapp", now, now)), nil)
	fails(t, r.Write(t.Context(), func(tx *storage.Tx) error { return errorOf(tx.Supersede(aliceUser, now)) }), storage.ErrNotFound)

	third := r.supersede(second.ID)
	equal(t, must(read.Predecessors(third.ID)), []storage.UserID{alice, second.ID})
	equal(t, len(must(read.Users(0, 9))), 1)
}

func TestAnHeirGetsRecordsButNoQuestionOrSignIn(t *testing.T) {
	r := newRig(t).addSpecimen()
	heir, read := r.supersede(alice).ID, r.read()
	r.write(func(tx *storage.Tx) error {
		return errors.Join(tx.PutDocument(heir, "profile", []byte("blank"), time.Time{}), tx.Inherit(alice, heir, now))
	})
	equal(t, string(must(read.Document(heir, "profile", now))), private+"profile")
	equal(t, must(read.Document(heir, storage.StateDocument, now)), nil)
	equal(t, must(read.Schedules(heir))[0].Body, aliceSchedule.Body)
	equal(t, string(must(read.Outbox(heir, 9))[0].Body), private+"reply")
	r.wantCounts(map[string]int{"users": 1, "audit": 1, "connections": 0, "attempts": 0, "inbox": 0})
}

func TestAForgottenUserLastsUntilTheGoodbyeAndLeavesNothing(t *testing.T) {
	r := newRig(t).addSpecimen()
	r.write(func(tx *storage.Tx) error { return errors.Join(tx.ForgetUser(alice), tx.DropForgotten(alice)) })
	r.wantCounts(map[string]int{"users WHERE forgotten AND name = ''": 1, "documents": 0, "schedules": 0, "audit": 1, "attempts": 0, "connections": 0})
	r.write(func(tx *storage.Tx) error {
		return errors.Join(tx.ConsumeItem(must(tx.Inbox(alice))[0]), tx.DropForgotten(alice))
	})
	equal(t, r.count("users"), 1)

	bob := r.user("console:bob")
	r.write(func(tx *storage.Tx) error {
		return errors.Join(tx.RemoveOutgoing(must(tx.Outbox(alice, 1))[0]), tx.DropForgotten(alice), tx.DropForgotten(bob))
	})
	r.wantCounts(map[string]int{"users WHERE id = 1": 0, "users": 1, "seen": 0})
}

// A person's number and id can each get a rule before the network shows that they belong together.
func TestTwoRulesForOnePersonLiftNoLimit(t *testing.T) {
	const id, number = "whatsapp:7@lid", "whatsapp:+15550100007"
	type member = storage.Member
	crm := []string{"crm"}
	for _, c := range []struct{ ofID, ofNumber, want member }{
		{member{}, member{Servers: crm}, member{Servers: crm}},
		{member{Role: "intern"}, member{}, member{Role: "intern"}},
		{member{Role: "intern"}, member{Role: "intern"}, member{Role: "intern"}},
		{member{Role: "staff"}, member{Role: "intern"}, member{Role: "intern,staff"}},
		{member{Servers: crm}, member{Removed: true}, member{Removed: true}},
	} {
		r := newRig(t)
		r.write(func(tx *storage.Tx) error {
			user := must(tx.AddUser(id, now))
			user.Alias = number
			return errors.Join(tx.SetMember(id, c.ofID), tx.SetMember(number, c.ofNumber), tx.DescribeUser(user))
		})
		equal(t, must(r.read().Member(id, number)), &c.want)
		equal(t, must(r.read().UserAt(id)).Member, &c.want)
	}
}
