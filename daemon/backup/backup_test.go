package backup

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"valet/storage"
	"valet/storage/storagetest"
)

// deployment is a running bot's storage: one user, a profile, an open question, and a pairing with one row.
type deployment struct {
	*testing.T
	options storage.Options
	db      *storage.DB
	user    storage.UserID
}

func newDeployment(t *testing.T, profile string) deployment {
	d := deployment{T: t, options: storage.Options{DataDir: t.TempDir()}}
	d.db = storagetest.OpenWith(t, d.options)
	d.user = storagetest.AddUser(t, d.db, "console:alice")
	storagetest.Write(t, d.db, func(tx *storage.Tx) error {
		return errors.Join(tx.PutDocument(d.user, "profile", []byte(profile), time.Time{}),
			tx.PutDocument(d.user, storage.StateDocument, []byte("question"), time.Time{}))
	})
	pairing, _ := storagetest.SQL(t, d.options, storage.PairingFile)
	defer pairing.Close()
	_, err := pairing.Exec(`CREATE TABLE device (name); INSERT INTO device VALUES (?)`, profile)
	d.check(err)
	return d
}

func (d deployment) check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d deployment) save(withKey bool) string {
	d.Helper()
	path := filepath.Join(d.TempDir(), "odd ?#% name.zip")
	d.check(Save(d.Context(), d.options, path, withKey))
	return path
}

// holds reads the records and the pairing at options, and says what is in them.
func (d deployment) holds(options storage.Options) string {
	d.Helper()
	db := storagetest.OpenWith(d.T, options)
	defer db.Close()
	read := db.Read(d.Context())
	profile, err := read.Document(d.user, "profile", time.Now())
	d.check(err)
	state, err := read.Document(d.user, storage.StateDocument, time.Now())
	d.check(err)
	items, err := read.Inbox(d.user)
	d.check(err)
	pairing, _ := storagetest.SQL(d.T, options, storage.PairingFile)
	defer pairing.Close()
	var device string
	d.check(pairing.QueryRow(`SELECT name FROM device`).Scan(&device))
	for _, item := range items {
		state = append(state, item.Kind...)
	}
	return string(profile) + ", " + device + ", " + string(state)
}

func (d deployment) files() map[string]string {
	files := map[string]string{}
	d.check(filepath.WalkDir(d.options.DataDir, func(path string, _ fs.DirEntry, err error) error {
		text, _ := os.ReadFile(path) // A folder counts by its name.
		files[path] = string(text)
		return err
	}))
	return files
}

func TestABackupOfARunningBotIsRestoredElsewhere(t *testing.T) {
	d := newDeployment(t, "old")
	var archive string
	storagetest.Write(t, d.db, func(tx *storage.Tx) error {
		err := tx.PutDocument(d.user, "profile", []byte("uncommitted"), time.Time{})
		archive = d.save(true)
		return err
	})

	elsewhere := storage.Options{DataDir: filepath.Join(t.TempDir(), "new"), KeyFile: filepath.Join(t.TempDir(), "keys", "valet")}
	done, err := Restore(t.Context(), elsewhere, Request{Archive: archive})
	d.check(err)
	if done != (Restored{Told: 1}) {
		t.Errorf("did %+v", done)
	}
	for _, path := range []string{archive, elsewhere.KeyFile, filepath.Join(elsewhere.DataDir, storage.RecordsFile), filepath.Join(elsewhere.DataDir, storage.PairingFile)} {
		if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
	if got := d.holds(elsewhere); got != "old, old, restored" {
		t.Errorf("restored %q", got)
	}
}

func TestForceKeepsWhatItReplacesUsable(t *testing.T) {
	archive, d := newDeployment(t, "old").save(true), newDeployment(t, "new")
	d.check(d.db.Close())
	done, err := Restore(t.Context(), d.options, Request{Archive: archive, Force: true})
	d.check(err)
	if got := d.holds(d.options); got != "old, old, restored" {
		t.Errorf("restored %q", got)
	}
	if got := d.holds(storage.Options{DataDir: done.Replaced.Databases, KeyFile: done.Replaced.Key}); got != "new, new, question" {
		t.Errorf("kept %q", got)
	}
}

func TestARefusedRestoreChangesNothing(t *testing.T) {
	d := newDeployment(t, "new")
	own, foreign := d.save(false), newDeployment(t, "foreign").save(false)
	if _, err := Restore(t.Context(), d.options, Request{Archive: own, Force: true}); !errors.Is(err, storage.ErrInUse) {
		t.Errorf("under a running bot: %v", err)
	}
	d.check(d.db.Close())

	whole, err := os.ReadFile(own)
	d.check(err)
	flipped := bytes.Clone(whole)
	flipped[len(flipped)*3/4]++
	forced := func(content []byte) Request {
		path := filepath.Join(t.TempDir(), "archive")
		d.check(os.WriteFile(path, content, 0o600))
		return Request{Archive: path, Force: true}
	}
	zipOf := func(emptyMember string) []byte {
		var content bytes.Buffer
		archive := zip.NewWriter(&content)
		_, err := archive.Create(emptyMember)
		d.check(errors.Join(err, archive.Close()))
		return content.Bytes()
	}

	before := d.files()
	for want, request := range map[string]Request{
		"add --force":                {Archive: own},
		"not the key of this backup": {Archive: foreign, Force: true},
		"or is missing":              {Archive: own, Force: true, KeyFile: filepath.Join(d.options.DataDir, "absent")},
		"not a whole file":           forced(whole[:len(whole)/2]),
		"unpack valet.db":            forced(flipped),
		"it has no valet.db":         forced(zipOf("notes.txt")),
		"there is no database":       forced(zipOf(storage.RecordsFile)),
	} {
		if _, err := Restore(t.Context(), d.options, request); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if !maps.Equal(d.files(), before) {
			t.Fatalf("%q changed the data folder", want)
		}
	}
}

func TestABackupWithAKeyThatDoesNotFitIsRefused(t *testing.T) {
	d, dir := newDeployment(t, "old"), t.TempDir()
	d.options.KeyFile = newDeployment(t, "foreign").options.KeyPath()
	err := Save(t.Context(), d.options, filepath.Join(dir, "backup.zip"), true)
	if left, _ := os.ReadDir(dir); !errors.Is(err, storage.ErrWrongKey) || len(left) > 0 {
		t.Errorf("got %v, and left %v", err, left)
	}
}

func TestNothingInABackupCanBeReadWithoutTheKey(t *testing.T) {
	d := newDeployment(t, "a device's name")
	abandoned := filepath.Join(d.options.DataDir, workPrefix+"1")
	d.check(errors.Join(os.Mkdir(abandoned, 0o700), os.Chtimes(abandoned, time.Time{}, time.Now().Add(-time.Hour))))
	path := d.save(false)
	archive, err := zip.OpenReader(path)
	d.check(err)
	defer archive.Close()
	for _, member := range archive.File {
		content, err := fs.ReadFile(archive, member.Name)
		d.check(err)
		if !bytes.HasPrefix(content, []byte("age-encryption.org/v1")) || bytes.Contains(content, []byte("console:alice")) {
			t.Errorf("%s is not sealed", member.Name)
		}
	}
	for _, dir := range []string{d.options.DataDir, filepath.Dir(path)} {
		if left, _ := filepath.Glob(filepath.Join(dir, workPrefix+"*")); left != nil {
			t.Errorf("left %v", left)
		}
	}
}

func TestAStreamThatIsCutShortIsNotTakenForWhole(t *testing.T) {
	d := newDeployment(t, "old")
	keys, err := storage.ReadKeys(d.options.KeyPath())
	d.check(err)
	var sealed bytes.Buffer
	d.check(seal(&sealed, d.options.KeyPath(), keys[0]))
	content, err := unseal(bytes.NewReader(sealed.Bytes()[:sealed.Len()-1]), keys)
	if err == nil {
		_, err = io.ReadAll(content)
	}
	if err == nil || errors.Is(err, storage.ErrWrongKey) {
		t.Errorf("got %v", err)
	}
}

func TestAnInterruptedRestoreStartsNoEmptyBotAndLeavesNoKey(t *testing.T) {
	d, fresh := newDeployment(t, "old"), storage.Options{DataDir: t.TempDir()}
	request := Request{Archive: d.save(true)}
	key, err := os.ReadFile(d.options.KeyPath())
	d.check(err)
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Restore(interrupted, fresh, request); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	for path, content := range (deployment{T: t, options: fresh}).files() {
		if strings.Contains(content, string(key)) {
			t.Errorf("the key is in %s", path)
		}
	}
	if _, err := storage.Open(t.Context(), fresh); !errors.Is(err, storage.ErrUnfinishedRestore) {
		t.Fatalf("a start gave %v", err)
	}
	_, err = Restore(t.Context(), fresh, request)
	d.check(err)
	if got := d.holds(fresh); got != "old, old, restored" {
		t.Errorf("restored %q", got)
	}
}

func TestARestoreOntoAFullDiskStartsNoEmptyBotAndGivesItsRoomBack(t *testing.T) {
	d := deployment{T: t, options: storage.Options{DataDir: t.TempDir()}}
	stage, err := storage.NewStage(d.options.DataDir)
	d.check(err)
	part := filepath.Join(stage.Dir, storage.RecordsFile)
	d.check(os.WriteFile(part, []byte("the first half"), 0o600))
	d.check(stage.Close(&os.PathError{Op: "write", Path: part, Err: syscall.EDQUOT}))
	if _, err := storage.Open(t.Context(), d.options); !errors.Is(err, storage.ErrUnfinishedRestore) || exists(part) {
		t.Errorf("a start gave %v, and the part is there: %t", err, exists(part))
	}
}

func TestARestoreThatFailsHalfWayStopsTheStartUntilItIsRepeated(t *testing.T) {
	d := newDeployment(t, "old")
	request := Request{Archive: d.save(true), Force: true}
	storagetest.Write(t, d.db, func(tx *storage.Tx) error { return tx.SetMember("console:bob", storage.Member{Removed: true}) })
	d.check(d.db.Close())

	// A stage that a kill left before anything changed is only litter.
	litter := filepath.Join(d.options.DataDir, ".restore-1")
	d.check(os.Mkdir(litter, 0o700))
	if got := d.holds(d.options); got != "old, old, question" || exists(litter) {
		t.Errorf("after a restore that changed nothing: %q", got)
	}

	unwritable := storage.Options{DataDir: d.options.DataDir, KeyFile: filepath.Join(request.Archive, "key")}
	if _, err := Restore(t.Context(), unwritable, request); err == nil || !strings.Contains(err.Error(), "unfinished") {
		t.Fatalf("got %v", err)
	}
	if _, err := storage.Open(t.Context(), d.options); !errors.Is(err, storage.ErrUnfinishedRestore) {
		t.Fatalf("a start gave %v", err)
	}
	done, err := Restore(t.Context(), d.options, request)
	d.check(err)
	bob, err := storagetest.OpenWith(t, d.options).Read(t.Context()).Member("console:bob", "")
	if err != nil || bob == nil || !bob.Removed || !done.KeptRestrictions {
		t.Errorf("Bob is %+v after %+v: %v", bob, done, err)
	}
}

func TestARestoreCuresADamagedDatabase(t *testing.T) {
	d := newDeployment(t, "old")
	archive := d.save(false)
	d.check(d.db.Close())
	d.check(os.WriteFile(filepath.Join(d.options.DataDir, storage.RecordsFile), bytes.Repeat([]byte("noise"), 2000), 0o600))
	done, err := Restore(t.Context(), d.options, Request{Archive: archive, Force: true})
	d.check(err)
	if got := d.holds(d.options); got != "old, old, restored" || done.KeptRestrictions {
		t.Errorf("restored %q, as %+v", got, done)
	}
}

func TestTheNextBackupClearsAKilledOnesCopyAndSparesARunningOnes(t *testing.T) {
	d := newDeployment(t, "a device's name")
	running, finish, err := workFolder(d.options.DataDir)
	d.check(err)
	defer finish()
	killed := leaveCopy(d)
	d.save(false)
	if exists(killed) || !exists(running) {
		t.Errorf("kept the killed one's: %v; kept the running one's: %v", exists(killed), exists(running))
	}
}

// leaveCopy leaves what a backup does that was killed a moment ago, and returns its folder.
func leaveCopy(d deployment) string {
	folder := filepath.Join(d.options.DataDir, workPrefix+"1")
	d.check(os.MkdirAll(filepath.Join(folder, workFiles), 0o700))
	_, err := snapshot(d.Context(), d.options.DataDir, filepath.Join(folder, workFiles))
	d.check(err)
	return folder
}
