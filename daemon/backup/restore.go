package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"valet/storage"
)

// Request is an archive to restore, and how.
type Request struct {
	Archive string
	KeyFile string // Defaults to the archive's key, or else the deployment's.
	Force   bool   // Replace what is there.
}

// Restored is what a restore did.
type Restored struct {
	Replaced         storage.Replaced
	Told             int  // Users who will hear that what they had open is void.
	KeptRestrictions bool // The replaced database could be read, and its removals and limits still hold.
}

// Restore puts an archive in place of a stopped deployment. It unpacks, checks and voids
// a copy first, so a refusal leaves the deployment as it was.
func Restore(ctx context.Context, o storage.Options, request Request) (done Restored, err error) {
	if !o.URL.IsZero() {
		return done, ErrPostgres
	}
	stage, err := storage.NewStage(o.DataDir)
	if err != nil {
		return done, err
	}
	defer func() { err = errors.Join(err, stage.Close(errors.Join(err, ctx.Err()))) }()
	keys, err := unpack(ctx, request, o.KeyPath(), stage.Dir)
	if err != nil {
		return done, err
	}
	if !request.Force && stage.WouldReplace(keys, o.KeyPath()) {
		return done, fmt.Errorf("%s already has a database or another key: "+
			"add --force to replace them; the old files are kept", o.DataDir)
	}

	// A database that cannot be read must not stand in the way of its cure.
	restrictions, unreadable := storage.Restrictions(ctx, o.DataDir)
	done.KeptRestrictions = unreadable == nil
	if done.Told, err = Void(ctx, storage.Options{DataDir: stage.Dir, Keys: keys}, restrictions...); err != nil {
		return done, err
	}
	if done.Replaced, err = stage.Install(keys, o.KeyPath()); err != nil {
		return done, fmt.Errorf("%w; the restore is unfinished: run it again with --force", err)
	}
	return done, nil
}

// unpack writes the archive's databases into dir, and returns the keys, which it has checked against them.
func unpack(ctx context.Context, request Request, presentKey, dir string) (keys storage.Keys, err error) {
	archive, err := openArchive(request.Archive)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	source := cmp.Or(request.KeyFile, presentKey)
	if request.KeyFile == "" && archive.has(keyMember) {
		source = "the key in " + request.Archive
		keys, err = archive.keys()
	} else {
		keys, err = storage.ReadKeys(source)
	}
	if err == nil {
		err = archive.unpack(dir, keys)
	}
	if err == nil {
		err = verify(ctx, storage.Options{DataDir: dir, Keys: keys})
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, storage.ErrWrongKey) {
		return nil, fmt.Errorf("%s is not the key of this backup, or is missing: "+
			"name the key that it was made under with --key; nothing was changed", source)
	}
	return keys, err
}

func verify(ctx context.Context, o storage.Options) error {
	db, err := storage.OpenStopped(ctx, o)
	if err != nil {
		return err
	}
	return errors.Join(db.Verify(ctx), db.Close())
}

// Void drops what was under way in a stopped database that has been restored, and counts the users it will tell.
// The restrictions are newer than the database, and overrule it.
func Void(ctx context.Context, o storage.Options, restrictions ...storage.Restriction) (told int, err error) {
	db, err := storage.OpenStopped(ctx, o)
	if err != nil {
		return 0, err
	}
	if err = db.Restrict(ctx, restrictions, time.Now()); err == nil {
		told, err = db.VoidPending(ctx, time.Now())
	}
	return told, errors.Join(err, db.Close())
}
