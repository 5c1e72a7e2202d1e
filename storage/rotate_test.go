package storage_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"valet/storage"
	"valet/storage/storagetest"
)

// specimenSealed counts the specimen's sealed rows and the key checks.
const specimenSealed = 14

func (r *rig) keys() []string { return strings.Fields(string(must(os.ReadFile(r.options.KeyPath())))) }

func TestRotationKnowsEverySealedTable(t *testing.T) {
	r := newRig(t)
	sealed := slices.DeleteFunc(must(r.Tables(t.Context())), func(table string) bool {
		return errorOf(r.SQL().Exec(`SELECT sealed FROM `+table)) != nil
	})
	equal(t, slices.Sorted(slices.Values(storage.SealedTables())), slices.Sorted(slices.Values(sealed)))
}

func TestRotationResealsEverythingUnderANewKey(t *testing.T) {
	r := newRig(t).addSpecimen()
	const extra = storage.ResealBatch + 1
	bob, old := r.user("console:bob"), r.keys()
	r.write(func(tx *storage.Tx) (err error) {
		for i := range extra {
			err = errors.Join(err, tx.PutDocument(bob, strconv.Itoa(i), []byte("kept"), time.Time{}))
		}
		return errors.Join(err, tx.PutSetting("damaged", []byte("x"), time.Time{}))
	})
	r.exec(`UPDATE settings SET name = 'a damaged one' WHERE name = 'damaged'`)
	fails(t, errorOf(storage.RotateKey(t.Context(), r.options)), storage.ErrInUse)
	equal(t, r.keys(), old)
	r.stop()

	done := must(storage.RotateKey(t.Context(), r.options))
	equal(t, done, storage.Rotation{Resealed: specimenSealed + extra, Unreadable: 1, RetiredKey: done.RetiredKey})
	equal(t, len(r.keys()), 1)
	equal(t, strings.Fields(string(must(os.ReadFile(done.RetiredKey)))), old)
	withOldKey := r.options
	withOldKey.KeyFile = done.RetiredKey
	fails(t, errorOf(storage.Open(t.Context(), withOldKey)), storage.ErrWrongKey)

	r = r.start()
	r.wantSpecimen()
	for i := range extra {
		equal(t, string(must(r.read().Document(bob, strconv.Itoa(i), now))), "kept")
	}
}

func TestAnInterruptedRotationLosesNothingAndIsFinishedByTheNext(t *testing.T) {
	r := newRig(t).addSpecimen()
	r.exec(`ALTER TABLE outbox RENAME COLUMN sealed TO out_of_reach`)
	r.stop()
	if _, err := storage.RotateKey(t.Context(), r.options); err == nil {
		t.Fatal("the rotation got past the outbox")
	}
	both := r.keys()
	equal(t, len(both), 2)

	r = r.start()
	r.exec(`ALTER TABLE outbox RENAME COLUMN out_of_reach TO sealed`)
	r.wantSpecimen()
	r.stop()
	equal(t, must(storage.RotateKey(t.Context(), r.options)).Resumed, true)
	equal(t, r.keys(), both[:1])
	r.start().wantSpecimen()
}

func TestRotationLeavesNoOldCiphertextInTheFiles(t *testing.T) {
	r := sqliteRig(t).addSpecimen()
	r.write(func(tx *storage.Tx) error { return tx.PutSetting("deleted", make([]byte, 1<<16), time.Time{}) })
	var traces [][]byte
	for _, from := range append(storage.SealedTables(), "settings WHERE name = 'deleted'") {
		var sealed []byte
		check(t, r.SQL().QueryRow(`SELECT sealed FROM `+from).Scan(&sealed))
		traces = append(traces, sealed[len(sealed)/2:][:16])
	}
	r.write(func(tx *storage.Tx) error { return tx.PutSetting("deleted", nil, time.Time{}) })
	// An open connection keeps SQLite from deleting the WAL when the others close.
	onlooker, _ := storagetest.SQL(t, r.options, storage.RecordsFile)
	check(t, onlooker.Ping())
	defer onlooker.Close()
	r.stop()

	must(storage.RotateKey(t.Context(), r.options))
	for i, trace := range traces {
		if r.onDisk(trace) {
			t.Errorf("value %d is still on disk", i)
		}
	}
}

func TestRotationWritesThroughALinkedKeyFile(t *testing.T) {
	r := sqliteRig(t)
	r.stop()
	vault := filepath.Join(t.TempDir(), "key")
	check(t, errors.Join(os.Rename(r.options.KeyPath(), vault), os.Symlink(vault, r.options.KeyPath())))
	must(storage.RotateKey(t.Context(), r.options))
	r.options.KeyFile = vault
	r.start()
}
