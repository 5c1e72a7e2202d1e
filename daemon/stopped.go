package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"valet/daemon/admin"
	"valet/internal/config"
	"valet/storage"
)

// Open assembles a bot without running it, so that an admin can work on a stopped one.
// Where no bot has run it makes nothing, and fails with storage.ErrNoDatabase.
func Open(ctx context.Context, settings *config.Config, o Options) (*admin.Service, io.Closer, error) {
	o.Quiet = true
	d := newDaemon(settings, o)
	if err := d.assemble(ctx, openExisting); err != nil {
		return nil, nil, errors.Join(err, d.Close())
	}
	d.closers = append(d.closers, func() error {
		d.bot.Close()
		return nil
	})
	return d.admin, d, nil
}

func openExisting(ctx context.Context, o storage.Options) (*storage.DB, error) {
	if o.URL.IsZero() {
		if owner, found := databaseOwner(o.DataDir); found && owner != os.Geteuid() { // Files that we made here would lock the bot out.
			return nil, fmt.Errorf("the bot is stopped, so run this as the user who owns the files in %s", o.DataDir)
		}
		db, err := storage.OpenStopped(ctx, o)
		if errors.Is(err, storage.ErrNoDatabase) {
			err = fmt.Errorf("%w in %s yet; `bot serve` makes it, or --config names another bot's file", storage.ErrNoDatabase, o.DataDir)
		}
		return db, err
	}
	// Replicas may be running on other machines, so this joins them.
	if _, err := os.Stat(o.KeyPath()); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w (%s): copy it from another replica, or run `bot serve` if this is the first", storage.ErrMissingKey, o.KeyPath())
	}
	return storage.Open(ctx, o)
}
