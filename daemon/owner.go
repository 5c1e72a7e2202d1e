package daemon

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"valet/storage"
)

// CheckOwner fails if this process, as under sudo, would replace a bot's files with ones that the bot cannot open.
func CheckOwner(o storage.Options) error { return checkOwner(os.Geteuid(), o) }

func checkOwner(uid int, o storage.Options) error {
	if owner, found := databaseOwner(o.DataDir); found {
		return sameUser(uid, owner, o.DataDir)
	}
	for _, path := range []string{o.KeyPath(), o.DataDir} {
		// These may be root's and lent to the bot, so root's say nothing of who runs it.
		if owner, found := ownerOf(path); found && owner == 0 {
			return nil
		} else if found {
			return sameUser(uid, owner, path)
		}
	}
	return nil
}

func sameUser(uid, owner int, path string) error {
	if uid != owner {
		return fmt.Errorf("run this as the user who owns %s, or the bot could not open what it writes", path)
	}
	return nil
}

func databaseOwner(dataDir string) (uid int, found bool) {
	entries, _ := os.ReadDir(dataDir) // Opening the database reports what is wrong with the folder.
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".db" {
			return ownerOf(filepath.Join(dataDir, entry.Name()))
		}
	}
	return 0, false
}

func ownerOf(path string) (uid int, found bool) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, false
	}
	return int(info.Sys().(*syscall.Stat_t).Uid), true
}
