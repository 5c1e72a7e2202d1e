// Package backup saves a SQLite deployment as one sealed zip file, and puts it back.
package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"valet/internal/atomicfile"
	"valet/storage"
)

// ErrPostgres means that the deployment is not in files of ours.
var ErrPostgres = errors.New("this bot uses PostgreSQL: back it up with pg_dump, keep a copy of the key file, " +
	"and after pg_restore run `bot restore --after-pg-restore`")

// Save writes a new, owner-only archive at path. The daemon may be running.
func Save(ctx context.Context, o storage.Options, path string, withKey bool) error {
	if !o.URL.IsZero() {
		return ErrPostgres
	}
	if exists(path) {
		return fmt.Errorf("%s already exists: name a new file", path)
	}
	if err := storage.RequireSQLite(o.DataDir); err != nil {
		return err
	}
	keys, err := storage.ReadKeys(o.KeyPath())
	if err != nil {
		return fmt.Errorf("read the key that seals the backup: %w", err)
	}
	drafts, removeDrafts, err := workFolder(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer removeDrafts()
	copies, removeCopies, err := workFolder(o.DataDir) // They are not sealed yet, so they stay off the backup's disk.
	if err != nil {
		return err
	}
	defer removeCopies()

	databases, err := snapshot(ctx, o.DataDir, copies)
	if err != nil {
		return err
	}
	draft := filepath.Join(drafts, "archive")
	err = writeFile(draft, func(w io.Writer) error { return pack(w, copies, databases, keys, withKey) })
	if err != nil {
		return err
	}
	// The key must fit the records. That is checked last, since opening the copy may upgrade it.
	db, err := storage.OpenStopped(ctx, storage.Options{DataDir: copies, KeyFile: o.KeyPath(), Keys: keys})
	if err != nil {
		return err
	}
	_ = db.Close() // The copy is thrown away.
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	return atomicfile.SyncDir(filepath.Dir(path))
}

// Audit records a backup in the deployment, running or stopped.
func Audit(ctx context.Context, o storage.Options, withKey bool) error {
	detail := "without the key"
	if withKey {
		detail = "with the key"
	}
	return storage.AuditFile(ctx, o.DataDir, storage.AdminAction("backup", storage.User{}, detail, time.Now()))
}

// snapshot copies the databases, and returns their names.
func snapshot(ctx context.Context, from, to string) (databases []string, err error) {
	databases = []string{storage.RecordsFile}
	if exists(filepath.Join(from, storage.PairingFile)) { // First: what it has acknowledged by then is in the records.
		databases = []string{storage.PairingFile, storage.RecordsFile}
	}
	for _, name := range databases {
		if err := storage.Snapshot(ctx, filepath.Join(from, name), filepath.Join(to, name)); err != nil {
			return nil, err
		}
	}
	return databases, nil
}

const (
	// workPrefix starts the name of a backup's temporary folder, which is locked for as long as the backup runs.
	workPrefix = ".backup-"
	// workFiles is the folder inside it that is made once it is locked.
	workFiles = "files"
)

// workFolder makes a temporary folder in dir.
func workFolder(dir string) (path string, remove func(), err error) {
	ClearAbandoned(dir)
	folder, err := os.MkdirTemp(dir, workPrefix)
	if err != nil {
		return "", nil, fmt.Errorf("write in %s: %w", dir, errors.Unwrap(err))
	}
	lock, err := storage.LockDataDir(folder)
	if err != nil { // On a disk that has no locks, ClearAbandoned gets none either.
		lock = io.NopCloser(nil)
	}
	remove = func() { _ = errors.Join(lock.Close(), os.RemoveAll(folder)) }
	path = filepath.Join(folder, workFiles)
	return path, remove, os.Mkdir(path, 0o700)
}

// ClearAbandoned removes the temporary folders that killed backups have left in dir, but for those of other users.
func ClearAbandoned(dir string) {
	entries, _ := os.ReadDir(dir) // Whoever uses dir next reports what is wrong with it.
	for _, entry := range entries {
		digits, ours := strings.CutPrefix(entry.Name(), workPrefix)
		if !ours || !entry.IsDir() || digits == "" || strings.Trim(digits, "0123456789") != "" {
			continue
		}
		folder := filepath.Join(dir, entry.Name())
		info, err := entry.Info()
		if err != nil || !exists(filepath.Join(folder, workFiles)) && time.Since(info.ModTime()) < time.Minute {
			continue // Its backup may be about to lock it.
		}
		if lock, err := storage.LockDataDir(folder); err == nil {
			_ = errors.Join(lock.Close(), os.RemoveAll(folder))
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
