package storage_test

import (
	"errors"
	"testing"
	"time"

	"valet/internal/budget"
	"valet/storage"
)

func TestAnItemKeepsItsPlaceAndIsDealtWithOnce(t *testing.T) {
	r := newRig(t).addSpecimen()
	read := r.read()
	first := must(read.Inbox(alice))[0]
	r.write(func(tx *storage.Tx) error {
		return errors.Join(tx.AddItem(storage.Item{User: alice, Kind: "second", ReceivedAt: now}), tx.CountTry(first))
	})
	equal(t, must(read.Inbox(alice))[0].Tries, 1)
	equal(t, must(read.UnleasedInboxes("turn/", now)), []storage.UserID{alice})
	equal(t, must(read.UnleasedInboxes("turn/", now.Add(-time.Second))), nil)

	r.write(func(tx *storage.Tx) error { return tx.ReplaceItem(first, "event", []byte("outcome")) })
	items := must(read.Inbox(alice))
	equal(t, items[0], storage.Item{ID: first.ID, User: alice, Ref: items[0].Ref, Kind: "event", Question: "Q1", ReceivedAt: now, Body: []byte("outcome")})
	r.write(func(tx *storage.Tx) error {
		fails(t, tx.ConsumeItem(first), storage.ErrNotFound)
		fails(t, tx.ReplaceItem(first, "again", nil), storage.ErrNotFound)
		return tx.ConsumeItem(items[0])
	})
	equal(t, must(read.Inbox(alice)), items[1:])
	equal(t, must(read.InboxSize(alice)), 1)
}

func TestAMessageIDIsSeenForEachUser(t *testing.T) {
	r := newRig(t).addSpecimen()
	bob := r.user("console:bob")
	r.write(func(tx *storage.Tx) error {
		equal(t, []bool{must(tx.MarkSeen(bob, "M1", now)), must(tx.MarkSeen(bob, "M1", now))}, []bool{true, false})
		return nil
	})
}

func TestRepliesWaitInOrderUntilTheyAreDue(t *testing.T) {
	r := newRig(t).addSpecimen()
	read, retry := r.read(), now.Add(time.Minute)
	equal(t, must(read.Undelivered("whatsapp", now, now)), []storage.UserID{alice})
	equal(t, must(read.Undelivered("telegram", now, now)), nil)
	equal(t, must(read.Undelivered("whatsapp", now.Add(-time.Second), now)), nil)
	r.write(func(tx *storage.Tx) error {
		return errors.Join(tx.AddOutgoing(alice, "R0", []byte("later"), now), tx.PostponeOutbox(alice, retry))
	})
	equal(t, must(read.Undelivered("whatsapp", now, now)), nil)
	equal(t, must(read.Undelivered("whatsapp", now, retry)), []storage.UserID{alice})

	r.write(func(tx *storage.Tx) error { return tx.RemoveOutgoing(must(tx.Outbox(alice, 1))[0]) })
	equal(t, must(read.Outbox(alice, 9)), []storage.Outgoing{{ID: 2, Ref: "R0", Tries: 1, Body: []byte("later")}})
}

func TestSchedulesAreClaimedWhenDueAndNotWhilePaused(t *testing.T) {
	r := newRig(t).addSpecimen()
	read, due, paused := r.read(), aliceSchedule.DueAt, aliceSchedule
	paused.DueAt = time.Time{}
	equal(t, []bool{must(read.AnyScheduleDue(now)), must(read.AnyScheduleDue(due))}, []bool{false, true})
	r.write(func(tx *storage.Tx) error {
		equal(t, must(tx.ClaimSchedules(storage.Repeat, now, 9)), nil)
		equal(t, must(tx.ClaimSchedules(storage.Watch, due, 9)), nil)
		equal(t, must(tx.ClaimSchedules(storage.Repeat, due, 9)), []storage.Schedule{aliceSchedule})
		return tx.PutSchedule(paused)
	})
	equal(t, must(read.AnyScheduleDue(due)), false)
	equal(t, must(read.Schedules(alice)), []storage.Schedule{paused})
	r.write(func(tx *storage.Tx) error { return tx.DeleteSchedule(paused.Ref) })
	equal(t, must(read.Schedules(alice)), nil)
}

func TestLargeBodiesAreReadOnlyWhenAskedFor(t *testing.T) {
	r := newRig(t).addSpecimen()
	bob, large := r.user("console:bob"), make([]byte, budget.Small)
	r.write(func(tx *storage.Tx) error {
		return errors.Join(tx.AddItem(storage.Item{User: bob, Kind: "message", ReceivedAt: now, Body: large}), tx.AddOutgoing(bob, "R9", large, now))
	})
	read := r.read()
	item, reply := must(read.Inbox(bob))[0], must(read.Outbox(bob, 1))[0]
	equal(t, []bool{item.Body == nil, reply.Body == nil, item.Unread > budget.Small, reply.Unread > budget.Small}, []bool{true, true, true, true})
	equal(t, len(must(read.ReadItem(item)).Body), len(large))
	equal(t, len(must(read.ReadOutgoing(bob, reply))), len(large))

	r.write(func(tx *storage.Tx) error { return tx.Inherit(bob, alice, now) })
	equal(t, len(must(read.ReadOutgoing(alice, must(read.Outbox(alice, 2))[1]))), len(large))
}
