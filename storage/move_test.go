//go:build integration

package storage_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"valet/channel"
	"valet/channel/channeltest"
	"valet/channel/whatsapp"
	"valet/channel/whatsapp/whatsapptest"
	"valet/internal/config"
	"valet/internal/secret"
	"valet/storage"
	"valet/storage/storagetest"
)

func (r *rig) move(to storage.Options) (storage.Moved, error) {
	return storage.Move(r.t.Context(), r.options, to.URL, func(context.Context, *storage.DB) error { return nil })
}

func (r *rig) startOn(to storage.Options) *rig {
	return openRig(r.t, storage.Options{DataDir: r.options.DataDir, URL: to.URL})
}

func testMove(t *testing.T, to storage.Options) {
	r := sqliteRig(t).addSpecimen()
	deleted := r.user("console:bob")
	r.write(func(tx *storage.Tx) error { return tx.DeleteUser(deleted) })
	r.stop()
	fails(t, errorOf(storage.Open(t.Context(), storage.Options{DataDir: r.options.DataDir, URL: to.URL})), storage.ErrElsewhere)
	done := must(r.move(to))
	if !slices.Contains(done.Tables, storage.TableCount{Table: "documents", Rows: 2}) {
		t.Errorf("counted %v", done.Tables)
	}

	moved := r.startOn(to)
	moved.wantSpecimen()
	equal(t, moved.newestEntry().Tool, "migrate")
	equal(t, moved.user("console:carol"), deleted+1)
	moved.write(func(tx *storage.Tx) error {
		return errors.Join(tx.AddItem(aliceItem), tx.AddOutgoing(alice, "R2", nil, now), tx.AddAudit(storage.AuditEntry{User: alice}))
	})

	fails(t, errorOf(storage.Open(t.Context(), r.options)), storage.ErrElsewhere)
	fails(t, errorOf(storage.OpenStopped(t.Context(), r.options)), storage.ErrElsewhere)
	openRig(t, storage.Options{DataDir: done.Retired, KeyFile: r.options.KeyPath()}).wantSpecimen()
}

func testEmptyPostgres(t *testing.T, to storage.Options) {
	retired := filepath.Join(to.DataDir, "migrated-20300101-1")
	check(t, os.Mkdir(retired, 0o700))
	fails(t, errorOf(storage.Open(t.Context(), to)), storage.ErrElsewhere)

	unused := sqliteRig(t)
	unused.stop()
	unused.startOn(to).addSpecimen().stop()

	// With every SQLite file deleted, a configuration that has lost its `database` still makes no empty bot.
	check(t, os.Remove(filepath.Join(unused.options.DataDir, storage.RecordsFile)))
	fails(t, errorOf(storage.Open(t.Context(), unused.options)), storage.ErrElsewhere)
}

func testFailedMove(t *testing.T, to storage.Options) {
	r := sqliteRig(t).addSpecimen()
	r.exec(`UPDATE seen SET received_at = 'no number'`)
	r.stop()
	if _, err := r.move(to); err == nil || !strings.Contains(err.Error(), "copy seen") {
		t.Fatalf("got %v", err)
	}

	r = r.start()
	r.exec(`UPDATE seen SET received_at = 1`)
	r.stop()
	target, _ := storagetest.SQL(t, to, "")
	defer target.Close()
	must(target.Exec(`ALTER TABLE audit ADD CONSTRAINT last_step CHECK (tool <> 'migrate')`))
	if _, err := r.move(to); err == nil || !strings.Contains(err.Error(), "last_step") {
		t.Fatalf("got %v", err)
	}

	must(target.Exec(`ALTER TABLE audit DROP CONSTRAINT last_step`))
	must(r.move(to)) // It would refuse any row that the others had left.
	r.startOn(to).wantSpecimen()
}

func testMoveRefusals(t *testing.T, to storage.Options) {
	r, other := sqliteRig(t).addSpecimen(), openRig(t, to)
	fails(t, errorOf(r.move(to)), storage.ErrInUse)
	r.stop()
	fails(t, errorOf(r.move(to)), storage.ErrInUse)
	other.stop()
	fails(t, errorOf(r.move(to)), storage.ErrNotEmpty)

	to.URL = secret.New(strings.Replace(to.URL.Reveal(), "@", "hunter2@", 1))
	if _, err := r.move(to); err == nil || !strings.Contains(err.Error(), "authentication failed") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a wrong password gave %v", err)
	}
}

func testMovedPairing(t *testing.T, to storage.Options) {
	server := whatsapptest.NewServer()
	defer server.Close()
	person := server.AddPerson("Alice", "+15550100001")
	talk := func(r *rig, dialect string, scan bool) {
		var pairings channeltest.Queue[whatsapp.Pairing]
		bot, inbox := whatsapp.New(whatsapp.Options{Config: config.WhatsApp{Enabled: true}, Name: "Valet", Records: r.Records("whatsapp"),
			Memory: r.Memory("whatsapp"), HTTP: whatsapptest.Confine(server.Address()), OnPairing: pairings.Put}), &channeltest.Inbox{}
		defer channeltest.Start(t, bot, inbox)()
		if scan {
			check(t, server.Scan(channeltest.Await(t, pairings.Next).QR))
		}
		eventually(t, func() bool { return bot.Pairing().Linked })

		must(person.Say("on " + dialect))
		message := inbox.Next(t)
		equal(t, message.Text, "on "+dialect)
		check(t, bot.Send(t.Context(), channel.Recipient{Address: message.From, Identity: message.Identity}, channeltest.Reply("heard "+dialect)))
		equal(t, channeltest.Await(t, person.Next).Text, "heard "+dialect)
		check(t, server.WaitAcknowledged(t.Context()))
	}

	r := sqliteRig(t)
	talk(r, "SQLite", true)
	r.stop()
	must(r.move(to))
	talk(r.startOn(to), "PostgreSQL", false)
}
