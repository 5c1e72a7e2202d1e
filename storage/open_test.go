package storage_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"valet/internal/secret"
	"valet/storage"
	"valet/storage/storagetest"
)

func TestFilesAreOwnerOnlyAndHoldNoPlaintext(t *testing.T) {
	r := openRig(t, storage.Options{DataDir: filepath.Join(t.TempDir(), "odd ?#% name")}).addSpecimen()
	var names []string
	for _, entry := range must(os.ReadDir(r.options.DataDir)) {
		names = append(names, entry.Name())
		equal(t, must(entry.Info()).Mode(), 0o600)
	}
	equal(t, strings.Join(names, " "), "key lock valet.db valet.db-shm valet.db-wal")
	equal(t, must(os.Stat(r.options.DataDir)).Mode().Perm(), 0o700)
}

func TestSecretsNeverReachTheDiskUnsealed(t *testing.T) {
	r := sqliteRig(t).addSpecimen()
	equal(t, r.onDisk([]byte("add_note")), true)
	equal(t, r.onDisk([]byte(private)), false)
}

func TestSecondDaemonIsRefusedOnSQLite(t *testing.T) {
	r := sqliteRig(t).addSpecimen()
	fails(t, errorOf(storage.Open(t.Context(), r.options)), storage.ErrInUse)
	r.wantSpecimen()
}

func TestMaintenanceAndDaemonsExcludeEachOther(t *testing.T) {
	r := newRig(t)
	fails(t, errorOf(storage.OpenStopped(t.Context(), r.options)), storage.ErrInUse)
	r.stop()
	alone := must(storage.OpenStopped(t.Context(), r.options))
	fails(t, errorOf(storage.Open(t.Context(), r.options)), storage.ErrInUse)
	fails(t, errorOf(storage.OpenStopped(t.Context(), r.options)), storage.ErrInUse)
	check(t, alone.Close())
	r.start()
}

func TestMaintenanceMakesNoDatabase(t *testing.T) {
	options := storagetest.Options(t)
	fails(t, errorOf(storage.OpenStopped(t.Context(), options)), storage.ErrNoDatabase)
	equal(t, len(must(os.ReadDir(options.DataDir))), 0)
}

func TestABadKeyStopsTheStartAndIsNeverReplaced(t *testing.T) {
	r := newRig(t).addSpecimen()
	r.stop()
	path := r.options.KeyPath()
	right := string(must(os.ReadFile(path)))

	check(t, os.Remove(path))
	fails(t, errorOf(storage.Open(t.Context(), r.options)), storage.ErrMissingKey)
	fails(t, errorOf(os.Stat(path)), os.ErrNotExist)
	for _, wrong := range []string{strings.Repeat("ab", 32), "", right[:40], "not a key"} {
		check(t, os.WriteFile(path, []byte(wrong), 0o600))
		fails(t, errorOf(storage.Open(t.Context(), r.options)), storage.ErrWrongKey)
		equal(t, string(must(os.ReadFile(path))), wrong)
	}

	asAnEditorSavesIt := "\ufeff" + strings.ToUpper(strings.TrimSpace(right)) + " \r\n\r\n"
	check(t, os.WriteFile(path, []byte(asAnEditorSavesIt), 0o600))
	r.start().wantSpecimen()
}

func TestASealedValueOpensInNoOtherRow(t *testing.T) {
	r := newRig(t).addSpecimen()
	bob, read := r.user("console:bob"), r.read()
	r.exec(`UPDATE documents SET sealed = (SELECT sealed FROM documents WHERE name = 'state') WHERE name = 'profile'`)
	fails(t, errorOf(read.DocumentOrDamage(alice, "profile", now)), secret.ErrUnsealable)
	r.exec(`UPDATE settings SET sealed = (SELECT sealed FROM registrations) WHERE name = 'telegram:offset'`)
	equal(t, must(read.Setting("telegram:offset")), nil)
	r.exec(`UPDATE registrations SET id = 'G2'`)
	equal(t, must(read.Registration("G2")), nil)

	for _, table := range []string{"documents", "attempts", "connections"} {
		r.exec(`UPDATE ` + table + ` SET user_id = ` + bob.String())
	}
	equal(t, must(read.Document(bob, storage.StateDocument, now)), nil)
	equal(t, len(must(read.Attempts(bob))), 0)
	equal(t, must(read.Connections(bob))[0].Body, nil)

	// A queue's row comes back without its body, so that it cannot block the rows behind it.
	for _, table := range []string{"inbox", "outbox", "schedules"} {
		r.exec(`UPDATE ` + table + ` SET user_id = ` + bob.String())
	}
	items, inboxErr := read.Inbox(bob)
	replies, outboxErr := read.Outbox(bob, 1)
	schedules, schedulesErr := read.Schedules(bob)
	if err := errors.Join(inboxErr, outboxErr, schedulesErr); err != nil {
		t.Fatal(err)
	}
	if items[0].Kind != storage.DamagedItem || items[0].Body != nil || replies[0].Body != nil || schedules[0].Body != nil {
		t.Errorf("moved rows opened: %+v, %+v, %+v", items[0], replies[0], schedules[0])
	}
}

func TestABadAddressIsNotRepeated(t *testing.T) {
	for _, address := range []string{
		"postgres://bot:hunter2%zz@127.0.0.1/db", "postgres://127.0.0.1:1/hunter2@127.0.0.1/db", "mysql://bot:hunter2@127.0.0.1/db", "hunter2",
	} {
		_, err := storage.Open(t.Context(), storage.Options{DataDir: t.TempDir(), URL: secret.New(address)})
		if err == nil || !strings.HasPrefix(err.Error(), "not a PostgreSQL address") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v", address, err)
		}
	}
}
