//go:build integration

package dispatch

import (
	"context"
	"database/sql"
	"errors"
	"sync/atomic"
	"testing"

	"valet/channel"
	"valet/internal/secret"
	"valet/storage"
	"valet/storage/pgtest"
	"valet/storage/storagetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openPostgres(t *testing.T) (db *storage.DB, url string) {
	server, err := pgtest.Start()
	must(t, err)
	t.Cleanup(func() { must(t, server.Stop()) })
	return storagetest.OpenWith(t, storage.Options{DataDir: t.TempDir(), URL: secret.New(server.URL)}), server.URL
}

func TestATurnThatDiedPastACheckpointIsTakenUpFirst(t *testing.T) {
	db, _ := openPostgres(t)
	checkpointed, noticed := make(chan struct{}), make(chan struct{})
	var died atomic.Bool
	b := start(t, db, echo{func(_ context.Context, t *Turn) error {
		if t.Message.Text != "yes" || died.Swap(true) {
			return nil
		}
		t.staged = nil
		err := t.Checkpoint()
		close(checkpointed)
		<-noticed
		return errors.Join(err, errors.New("the replica dies"))
	}})
	b.say("alice", "hello")
	b.expect("alice: message hello")
	alice, err := db.Read(t.Context()).UserAt("console:alice")
	must(t, err)

	// The notice has the earlier place in the queue, and the later commit.
	storagetest.Write(t, db, func(tx *storage.Tx) error {
		err := tx.AddItem(storage.Item{User: alice.ID, Kind: "notice", ReceivedAt: b.Now()})
		b.say("alice", "yes")
		<-checkpointed
		return err
	})
	close(noticed)
	b.expect("alice: message yes", "alice: notice ")
}

func TestAReplicaThatLostItsLeaseLeavesTheQuestionStanding(t *testing.T) {
	db, url := openPostgres(t)
	admin, err := sql.Open("pgx", url)
	must(t, err)
	defer admin.Close()

	b := start(t, db, echo{func(_ context.Context, t *Turn) error {
		t.staged = nil
		t.Send(channel.Reply{Text: channel.Text{{Text: "Sure?"}}, Question: true})
		return nil
	}})
	b.heard, b.faults = make(chan string), []error{context.Canceled} // The send hangs until it is heard, and then fails.
	b.say("alice", "ask me")

	// While it hangs, a successor takes the lease and delivers the question.
	for taken := int64(0); taken == 0; {
		result, err := admin.Exec(`DELETE FROM outbox WHERE EXISTS (SELECT 1 FROM users WHERE question = outbox.ref)`)
		must(t, err)
		taken, err = result.RowsAffected()
		must(t, err)
	}
	_, err = admin.Exec(`DELETE FROM leases WHERE name LIKE $1`, sendLease+"%")
	must(t, err)
	b.expect("alice: Sure? (failed)")
	b.stop()

	alice, err := db.Read(t.Context()).UserAt("console:alice")
	must(t, err)
	if alice.Question == "" {
		t.Error("the question that the successor delivered can no longer be answered")
	}
}
