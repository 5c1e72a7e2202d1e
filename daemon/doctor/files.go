package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"

	"valet/storage"
)

// lowSpace is the number of free bytes below which a disk is worth a warning.
const lowSpace = 100 << 20

func (in Installation) storage(ctx context.Context) []Check {
	switch {
	case errors.Is(in.DBErr, storage.ErrNoDatabase):
		return []Check{Found(Warning, "database", in.DBErr.Error())}
	case errors.Is(in.DBErr, storage.ErrMissingKey), errors.Is(in.DBErr, storage.ErrWrongKey):
		return []Check{Found(Problem, "key", in.DBErr.Error())}
	case in.DBErr != nil:
		return []Check{Found(Problem, "database", in.DBErr.Error())}
	}
	key := pass("key", "%s opens the database", in.Config.KeyFile)
	if _, err := os.Stat(in.Config.KeyFile); err != nil {
		key = Found(Problem, "key", err.Error(),
			"Put the key file back before the bot stops: nothing can be read without it.")
	}
	return []Check{key, in.database(ctx)}
}

func (in Installation) database(ctx context.Context) Check {
	if err := in.DB.Verify(ctx); err != nil {
		return Found(Problem, "database", err.Error(), "`bot status` says what to do.")
	}
	users, inbox, outbox, err := in.DB.Read(ctx).Totals()
	if err != nil {
		return Found(Problem, "database", err.Error())
	}
	var disk syscall.Statfs_t
	if err := syscall.Statfs(in.Config.DataDir, &disk); err != nil {
		return Found(Problem, "database", "data_dir: "+err.Error())
	}
	if free := disk.Bavail * uint64(disk.Bsize); free < lowSpace {
		return Found(Warning, "database", fmt.Sprintf("%d MiB free in %s", free>>20, in.Config.DataDir),
			"Free some space.")
	}
	return pass("database", "users: %v, messages waiting: %v, replies waiting: %v", users, inbox, outbox)
}
