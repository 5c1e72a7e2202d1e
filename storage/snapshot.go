package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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

// AuditFile appends to the audit of the SQLite file in dataDir, whether or not a bot runs on it.
// It has no key, so the entry must hold nothing to seal. It refuses an older format, which it must not upgrade.
func AuditFile(ctx context.Context, dataDir string, entry AuditEntry) error {
	return readFile(ctx, filepath.Join(dataDir, RecordsFile), func(r Reader) error {
		const firstWithAdminEntries = 5
		format, err := column[int](r.row(`SELECT max(version_id) FROM ` + versionTable))
		if err != nil {
			return err
		} else if format < firstWithAdminEntries {
			return errors.New("the database is yet to be upgraded, and its audit has only calls")
		}
		return (&Tx{Reader: r}).AddAudit(entry)
	})
}

func requireFile(path string) error {
	_, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w at %s: check data_dir and --config", ErrNoDatabase, path)
	}
	return err
}
