package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// Snapshot copies one moment of a SQLite file to a new, owner-only one.
// It takes no lock that a daemon would wait for.
func Snapshot(ctx context.Context, from, to string) error {
	return readFile(ctx, from, func(r Reader) error {
		if err := os.WriteFile(to, nil, 0o600); err != nil {
			return err
		}
		if _, err := r.execute(`VACUUM INTO ?`, sqliteURL(to, "")); err != nil {
			return fmt.Errorf("copy %s: %w", from, err)
		}
		return nil
	})
}

func requireFile(path string) error {
	_, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w at %s: check data_dir and --config", ErrNoDatabase, path)
	}
	return err
}
