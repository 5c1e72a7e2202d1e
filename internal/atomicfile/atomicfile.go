// Package atomicfile writes a file so that a crash leaves either all of it or none.
package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
)

// Write syncs data to an owner-only draft beside path, making the folder if need be, and then calls
// publish: os.Rename to replace a file, or os.Link to fail if there is one.
func Write(path string, data []byte, publish func(draft, path string) error) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, ".draft-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(data)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := publish(draft.Name(), path); err != nil {
		return err
	}
	return SyncDir(dir)
}

// SyncDir makes the renames in a folder durable.
func SyncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
