package storage_test

import (
	"errors"
	"strconv"
	"testing"
	"time"

	"valet/storage"
)

func TestValuesExpireAndAreRemoved(t *testing.T) {
	r := newRig(t).addSpecimen()
	equal(t, must(r.read().Document(alice, storage.StateDocument, now.Add(day))), nil)
	equal(t, must(r.Memory("whatsapp").Recall(t.Context(), "offset")), nil)
	check(t, r.Memory("telegram").Remember(t.Context(), "offset", nil))
	r.write(func(tx *storage.Tx) error {
		return errors.Join(tx.PutDocument(alice, "profile", nil, time.Time{}), tx.DeleteRegistrations("", "https://as.test"))
	})
	r.wantCounts(map[string]int{"documents": 1, "registrations": 0, "settings WHERE name = 'telegram:offset'": 0})
}

func TestAttemptsLapseAndArePruned(t *testing.T) {
	r := newRig(t).addSpecimen()
	read, end, expired := r.read(), aliceAttempt.ExpiresAt, aliceAttempt
	expired.Status, expired.Body = storage.AttemptExpired, []byte("erased")
	equal(t, must(read.OpenAttempts("page")), []storage.Attempt{aliceAttempt})
	equal(t, []bool{must(read.AttemptsDue(now, now)), must(read.AttemptsDue(end, now))}, []bool{false, true})
	r.write(func(tx *storage.Tx) error {
		equal(t, must(tx.LapsedAttempts(end)), must(tx.LockAttempts(alice)))
		return errors.Join(tx.UpdateAttempt(expired), tx.PruneAttempts(end))
	})
	equal(t, must(read.Attempt("A1")), expired)
	equal(t, must(read.UnfinishedAttempts("video")), 1)
	r.write(func(tx *storage.Tx) error { return tx.PruneAttempts(end.Add(time.Second)) })
	fails(t, errorOf(read.Attempt("A1")), storage.ErrNotFound)
}

func TestPruneKeepsEachKindForItsTime(t *testing.T) {
	r := newRig(t).addSpecimen()
	prune := func(after time.Duration) {
		check(t, r.Prune(t.Context(), now.Add(after), storage.Retention{MessageIDs: 2 * day, Audit: 20 * day}))
	}
	r.write(func(tx *storage.Tx) (err error) {
		for i := range storage.PruneBatch {
			err = errors.Join(err, errorOf(tx.MarkSeen(alice, strconv.Itoa(i), now)))
		}
		forgotten := must(tx.AddUser("console:bob", now)).ID
		return errors.Join(err, tx.AddOutgoing(forgotten, "goodbye", nil, now), tx.ForgetUser(forgotten))
	})
	for _, step := range []struct {
		days          time.Duration
		rows          string
		before, after int
	}{
		{1, "documents", 2, 1},
		{2, "seen", storage.PruneBatch + 1, 0},
		{14, "outbox", 2, 0},
		{20, "audit", 1, 0},
	} {
		prune(step.days * day)
		equal(t, r.count(step.rows), step.before)
		prune(step.days*day + time.Millisecond)
		equal(t, r.count(step.rows), step.after)
	}
	r.wantCounts(map[string]int{"invitations": 0, "users": 1, "inbox": 1, "connections": 1, "schedules": 1})

	r.supersede(alice)
	prune(45 * day)
	equal(t, r.count("users"), 2)
	prune(46 * day)
	r.wantCounts(map[string]int{"users": 1, "documents": 0, "connections": 0})
}

func TestVoidPendingTellsThoseWhoLoseSomething(t *testing.T) {
	r := newRig(t).addSpecimen()
	told := []storage.UserID{alice}
	for name, open := range map[string]func(*storage.Tx, storage.UserID) error{
		"asked": func(tx *storage.Tx, u storage.UserID) error {
			return tx.PutDocument(u, storage.StateDocument, []byte("{}"), now.Add(day))
		},
		"waiting": func(tx *storage.Tx, u storage.UserID) error {
			return tx.AddItem(storage.Item{User: u, ReceivedAt: now})
		},
		"unsent": func(tx *storage.Tx, u storage.UserID) error { return tx.AddOutgoing(u, "R", nil, now) },
		"signing in": func(tx *storage.Tx, u storage.UserID) error {
			return tx.AddAttempt(storage.Attempt{ID: "A2", User: u, Status: storage.AttemptExchanging})
		},
	} {
		user := r.user("console:" + name)
		r.write(func(tx *storage.Tx) error { return open(tx, user) })
		told = append(told, user)
	}
	idle, forgotten, locked := r.user("console:idle"), r.user("console:forgotten"), r.user("console:locked")
	r.write(func(tx *storage.Tx) error {
		return errors.Join(tx.SetQuestion(idle, "answered long ago", now), tx.ForgetUser(forgotten),
			tx.AddOutgoing(forgotten, "R", nil, now), tx.AddOutgoing(locked, "R", nil, now))
	})
	r.supersede(locked)
	r.stop()

	r.DB = must(storage.OpenStopped(t.Context(), r.options))
	defer r.stop()
	equal(t, must(r.VoidPending(t.Context(), now)), len(told))
	for _, user := range told {
		equal(t, must(r.read().Inbox(user))[0].Kind, storage.RestoredItem)
	}
	r.wantCounts(map[string]int{"inbox": len(told), "outbox": 0, "attempts": 0, "invitations": 0, "users WHERE question <> '' OR forgotten": 0,
		"documents": 1, "connections": 1, "schedules": 1, "seen": 1, "mcp_sessions": 0})
}
