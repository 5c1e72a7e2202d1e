package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"valet/internal/atomicfile"
	"valet/internal/secret"
)

// Rotation is what RotateKey did.
type Rotation struct {
	Resumed    bool   // It finished one that had been interrupted.
	Resealed   int    // Rows.
	Unreadable int    // Rows that no key opened. They are left as they were.
	RetiredKey string // The file with the old key, which earlier backups need.
}

// RotateKey seals every record under a new key, while no daemon or replica runs. Until it is done the
// key file holds both keys, so after a crash the bot still starts and another call finishes the work.
func RotateKey(ctx context.Context, o Options) (done Rotation, err error) {
	db, err := OpenStopped(ctx, o)
	if err != nil {
		return done, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	keys, err := ReadKeys(db.keyFile)
	if err != nil {
		return done, err
	}
	done.Resumed = len(keys) > 1
	if !done.Resumed {
		keys = slices.Insert(keys, 0, secret.NewKey())
		if err := replaceKeyFile(db.keyFile, keys); err != nil {
			return done, fmt.Errorf("write the new key: %w", err)
		}
	}
	db.useKeys(keys)

	if err := db.resealAll(ctx, &done); err != nil {
		return done, fmt.Errorf("%w; nothing is lost: run `bot keys rotate` again to finish", err)
	}
	rotated := AdminAction("rotate", User{}, "", time.Now())
	if err := db.Write(ctx, func(tx *Tx) error { return tx.AddAudit(rotated) }); err != nil {
		return done, err
	}
	done.RetiredKey = retiredName(db.keyFile)
	if err := atomicfile.Write(done.RetiredKey, keys[1:].Text(), os.Link); err != nil {
		return done, err
	}
	return done, replaceKeyFile(db.keyFile, keys[:1])
}

// InstallKey writes a key file. A different key that was there is kept beside it, under the name returned.
func InstallKey(keys Keys, keyFile string) (retired string, err error) {
	if holdsKeys(keyFile, keys) {
		return "", nil
	}
	retired = retiredName(keyFile)
	if err := os.Rename(keyFile, retired); errors.Is(err, fs.ErrNotExist) {
		retired = ""
	} else if err != nil {
		return "", err
	}
	// In place, since a draft would be a stray copy if we died. A restore that dies here is repeated.
	if err := os.MkdirAll(filepath.Dir(keyFile), 0o700); err != nil {
		return retired, err
	}
	file, err := os.OpenFile(keyFile, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return retired, err
	}
	_, err = file.Write(keys.Text())
	return retired, errors.Join(err, file.Sync(), file.Close(), atomicfile.SyncDir(filepath.Dir(keyFile)))
}

func holdsKeys(keyFile string, keys Keys) bool {
	held, err := ReadKeys(keyFile)
	return err == nil && slices.Equal(held, keys)
}

func retiredName(keyFile string) string {
	return keyFile + ".retired-" + time.Now().UTC().Format("20060102-150405.000")
}

// replaceKeyFile writes through a symbolic link, which a rename would replace.
func replaceKeyFile(path string, keys Keys) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, keys.Text(), os.Rename)
}
