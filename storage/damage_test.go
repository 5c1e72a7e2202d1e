package storage_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"valet/internal/health"
	"valet/internal/kv"
	"valet/storage"
	"valet/storage/storagetest"
)

// Whichever table is hit, everything that reads it across users or in passing still works.
func TestADamagedRowHarmsOnlyItself(t *testing.T) {
	for _, table := range storage.SealedTables() {
		t.Run(table, func(t *testing.T) {
			r := newRig(t).addSpecimen()
			where := "TRUE"
			if table == "settings" {
				where = "name NOT LIKE 'key check%'"
			}
			storagetest.Damage(t, r.options, table, where)
			bob, later := r.user("console:bob"), now.Add(2*day)
			sound := storage.Attempt{ID: "A2", User: bob, Route: "page", Status: storage.AttemptAwaitingUser, ExpiresAt: now, Body: []byte("x")}
			r.write(func(tx *storage.Tx) error { return tx.AddAttempt(sound) })

			read := r.read()
			equal(t, must(read.OpenAttempts("page"))[0], sound)
			check(t, errors.Join(errorOf(read.Setting("telegram:offset")), errorOf(read.Registration("G1")),
				errorOf(read.Document(alice, "profile", now)), errorOf(read.Connections(alice)), errorOf(read.Inbox(alice))))
			heir := r.supersede(alice).ID
			r.write(func(tx *storage.Tx) error {
				return errors.Join(errorOf(tx.LapsedAttempts(later)), errorOf(tx.LockAttempts(alice)),
					errorOf(tx.ClaimSchedules(storage.Repeat, later, 9)), tx.Inherit(alice, heir, now))
			})
			if table != "documents" {
				equal(t, string(must(read.Document(heir, "profile", now))), private+"profile")
			}
			r.stop()
			must(storage.RotateKey(t.Context(), r.options))
		})
	}
}

func TestADamagedKeyCheckIsNoWrongKey(t *testing.T) {
	r := newRig(t).addSpecimen()
	for _, name := range []string{"key check", "key check copy", "key check"} { // Each start mends the last.
		storagetest.Damage(t, r.options, "settings", "name = '"+name+"'")
		r.stop()
		r = r.start()
	}
	r.wantSpecimen()
	session := kv.Key{Kind: "session", Address: "900001@lid", Name: "0"} // Found only by the hash key that they hold.
	equal(t, string(must(r.Records("whatsapp").Get(t.Context(), session))), private+"session")
}

func TestNoOtherDamagedSettingLosesAChannelsRecords(t *testing.T) {
	r := newRig(t).addSpecimen()
	storagetest.Damage(t, r.options, "settings", "name <> 'key check copy'")
	r.stop()
	equal(t, len(must(r.start().Records("whatsapp").List(t.Context(), "session", "900001@lid"))), 1)
}

func TestADamagedMarkStillMarksANewHolder(t *testing.T) {
	r := newRig(t).addSpecimen()
	holder := r.supersede(alice)
	storagetest.Damage(t, r.options, "settings", "name LIKE 'new-holder/%'")
	if must(r.read().FormerHolder(holder)) == 0 {
		t.Error("damage confirmed the new holder")
	}
}

// zeroPage overwrites the first page of a table, in a stopped database.
func (r *rig) zeroPage(table string) {
	r.t.Helper()
	var page int64
	check(r.t, r.SQL().QueryRow(`SELECT rootpage FROM sqlite_schema WHERE name = ?`, table).Scan(&page))
	r.stop()
	file := must(os.OpenFile(filepath.Join(r.options.DataDir, storage.RecordsFile), os.O_WRONLY, 0))
	must(file.WriteAt(make([]byte, 4096), (page-1)*4096))
	check(r.t, file.Close())
}

func TestADamagedFileIsAProblemThatNoWriteClears(t *testing.T) {
	for name, meet := range map[string]func(*rig) error{
		"read": func(r *rig) error { return errorOf(r.read().Connections(alice)) },
		"write": func(r *rig) error {
			return r.Write(t.Context(), func(tx *storage.Tx) error { return tx.DeleteConnection("C1") })
		},
		"verify": func(r *rig) error { return r.Verify(t.Context()) },
	} {
		var tracker health.Tracker
		r := openRig(t, storage.Options{DataDir: t.TempDir(), Health: &tracker}).addSpecimen()
		check(t, r.Verify(t.Context()))
		r.zeroPage("connections")
		r = r.start()
		equal(t, len(tracker.Reports()), 0)
		fails(t, meet(r), storage.ErrDamaged)
		r.write(func(tx *storage.Tx) error { return tx.PutSetting("s", []byte("x"), time.Time{}) })
		if reports := tracker.Reports(); len(reports) != 1 || reports[0].Code != "database_damaged" {
			t.Errorf("after a %s: %+v", name, reports)
		}
	}
}

func TestAFileThatDoesNotOpenNamesItsCure(t *testing.T) {
	for name, damage := range map[string]func(r *rig, path string){
		"settings": func(r *rig, _ string) { r.zeroPage("settings") },
		"header": func(r *rig, path string) {
			r.stop()
			check(t, os.WriteFile(path, []byte(strings.Repeat("noise", 2000)), 0o600))
		},
		"cut short": func(r *rig, path string) {
			r.stop()
			check(t, os.Truncate(path, 5*4096))
		},
		"emptied": func(r *rig, path string) {
			r.stop()
			check(t, os.Truncate(path, 0))
		},
	} {
		r := sqliteRig(t).addSpecimen()
		damage(r, filepath.Join(r.options.DataDir, storage.RecordsFile))
		_, err := storage.Open(t.Context(), r.options)
		if !errors.Is(err, storage.ErrDamaged) || !strings.Contains(err.Error(), "bot restore --force") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAFirstStartThatWasCutShortIsNoDamage(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, storage.RecordsFile), nil, 0o600))
	openRig(t, storage.Options{DataDir: dir}).addSpecimen().wantSpecimen()
}
