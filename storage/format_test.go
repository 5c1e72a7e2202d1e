package storage_test

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"valet/storage"
)

var update = flag.Bool("update", false, "write testdata/format1 again; never once that format has been released")

func TestSpecimenHasEveryRecordAndOutlivesARestart(t *testing.T) {
	r := newRig(t).addSpecimen()
	for _, table := range must(r.Tables(t.Context())) {
		if r.count(table) == 0 && !slices.Contains([]string{"replicas", "leases", "former_users", "activity"}, table) {
			t.Errorf("the specimen has nothing in %s", table)
		}
	}
	r.stop()
	r.start().wantSpecimen()
}

func TestTheListOfTablesIsTheSchemas(t *testing.T) {
	r := sqliteRig(t)
	equal(t, slices.Sorted(slices.Values(storage.ListedTables())), must(r.Tables(t.Context())))
	for _, table := range must(r.Tables(t.Context())) {
		serial := r.count(`pragma_table_info('`+table+`') WHERE name = 'id' AND type = 'INTEGER' AND pk`) == 1
		if table != "format_versions" && serial != slices.Contains(storage.SerialTables(), table) {
			t.Errorf("%s: serial should be %v", table, serial)
		}
	}
}

func TestFormatOneOpens(t *testing.T) {
	const kept = "testdata/format1"
	if *update {
		r := sqliteRig(t).addSpecimen()
		check(t, errors.Join(os.RemoveAll(kept), os.MkdirAll(kept, 0o755)))
		check(t, storage.Snapshot(t.Context(), filepath.Join(r.options.DataDir, "valet.db"), kept+"/valet.db"))
		must(storage.InstallKey(must(storage.ReadKeys(r.options.KeyPath())), kept+"/key"))
	}
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(kept)))
	old := openRig(t, storage.Options{DataDir: dir})
	old.wantFormatOne()

	schema := func(r *rig) (text string) {
		check(t, r.SQL().QueryRow(`SELECT group_concat(sql, ';' ORDER BY name) FROM sqlite_schema`).Scan(&text))
		return text
	}
	if schema(old) != schema(sqliteRig(t)) {
		t.Error("an upgraded database differs from a new one: put the change in a new migration (or, before the first release, use -update)")
	}
}

func TestAuditingAFileLeavesAnOlderFormatAsItIs(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/format1")))
	if storage.AuditFile(t.Context(), dir, storage.AdminAction("backup", storage.User{}, "", now)) == nil {
		t.Error("an audit that has only calls took an admin's action")
	}
	equal(t, must(os.ReadFile(filepath.Join(dir, "valet.db"))), must(os.ReadFile("testdata/format1/valet.db")))
}

func TestNewerFormatIsRefused(t *testing.T) {
	r := newRig(t)
	r.exec(`INSERT INTO format_versions (version_id, is_applied) VALUES (999, TRUE)`)
	r.stop()
	fails(t, errorOf(storage.Open(t.Context(), r.options)), storage.ErrNewerFormat)
}
