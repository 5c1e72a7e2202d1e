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

	"valet/storage"
)

// ErrPostgres means that the deployment is not in files of ours.
var ErrPostgres = errors.New("this bot uses PostgreSQL: back it up with pg_dump, keep a copy of the key file, " +
	"and after pg_restore run `bot restore --after-pg-restore`")

const (
	// workPrefix starts the names of a backup's temporary folders.
	workPrefix = ".backup-"
	// abandonedAfter is the age at which such a folder must be that of a backup that was killed.
	abandonedAfter = 6 * time.Hour
)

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
	drafts, err := workFolder(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer os.RemoveAll(drafts)
	copies, err := workFolder(o.DataDir) // They are not sealed yet, so they stay off the backup's disk.
	if err != nil {
		return err
	}
	defer os.RemoveAll(copies)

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
	return storage.SyncDir(filepath.Dir(path))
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

// workFolder makes a temporary folder in dir, and removes those that killed backups have left there.
func workFolder(dir string) (string, error) {
	entries, _ := os.ReadDir(dir) // Making the folder reports what is wrong with dir.
	for _, entry := range entries {
		info, err := entry.Info()
		digits, ours := strings.CutPrefix(entry.Name(), workPrefix)
		ours = ours && entry.IsDir() && digits != "" && strings.Trim(digits, "0123456789") == ""
		if err == nil && ours && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name())) // It may be another user's.
		}
	}
	folder, err := os.MkdirTemp(dir, workPrefix)
	if err != nil {
		return "", fmt.Errorf("write in %s: %w", dir, errors.Unwrap(err))
	}
	return folder, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
