package storage_test

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"valet/storage"
)

func (r *rig) bytesOnDisk() (total int64) {
	for _, path := range must(filepath.Glob(filepath.Join(r.options.DataDir, storage.RecordsFile+"*"))) {
		total += must(os.Stat(path)).Size()
	}
	return total
}

func TestDeletedDataGivesItsDiskBack(t *testing.T) {
	const large, small = 10 << 20, 1 << 20
	released := t.TempDir()
	check(t, os.CopyFS(released, os.DirFS("testdata/format1")))
	for name, r := range map[string]*rig{
		"new":      sqliteRig(t).addSpecimen(),
		"released": openRig(t, storage.Options{DataDir: released}),
	} {
		for _, value := range [][]byte{make([]byte, large), nil} {
			r.write(func(tx *storage.Tx) error { return tx.PutSetting("large", value, time.Time{}) })
			check(t, r.Reclaim(t.Context()))
			if size := r.bytesOnDisk(); size < int64(len(value)) || size > int64(len(value))+small {
				t.Errorf("a %s database takes %d bytes with a value of %d", name, size, len(value))
			}
		}
		check(t, r.Verify(t.Context()))
		r.wantFormatOne()
	}
}

func TestReclaimingLeavesAReaderAloneAndCatchesUp(t *testing.T) {
	r := sqliteRig(t).addSpecimen()
	r.write(func(tx *storage.Tx) error { return tx.PutSetting("large", make([]byte, 10<<20), time.Time{}) })
	backup := must(sql.Open("sqlite3", filepath.Join(r.options.DataDir, storage.RecordsFile)))
	defer backup.Close()
	reading := must(backup.Query(`SELECT name FROM settings`))
	reading.Next()
	r.write(func(tx *storage.Tx) error { return tx.PutSetting("large", nil, time.Time{}) })
	check(t, r.Reclaim(t.Context()))
	check(t, errors.Join(reading.Err(), reading.Close()))
	check(t, r.Reclaim(t.Context()))
	if size := r.bytesOnDisk(); size > 1<<20 {
		t.Errorf("it still takes %d bytes", size)
	}
}

func TestNoFileNamesADeletedUserAfterReclaiming(t *testing.T) {
	const address = "whatsapp:+447700900555"
	r := sqliteRig(t).addSpecimen()
	check(t, r.Reclaim(t.Context()))
	leaver := r.user(address)
	r.write(func(tx *storage.Tx) error { return tx.DeleteUser(leaver) })
	check(t, r.Reclaim(t.Context()))
	for _, path := range must(filepath.Glob(filepath.Join(r.options.DataDir, storage.RecordsFile+"*"))) {
		if bytes.Contains(must(os.ReadFile(path)), []byte(address)) {
			t.Errorf("%s still has the address", filepath.Base(path))
		}
	}
}
