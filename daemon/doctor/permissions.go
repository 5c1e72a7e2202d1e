package doctor

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// file is what decides who may open one.
type file struct {
	path         string
	mode         fs.FileMode
	owner, group int
}

// statFile returns no permissions for a file that is missing, which another check reports.
func statFile(path string) file {
	info, err := os.Stat(path)
	if err != nil {
		return file{}
	}
	owners := info.Sys().(*syscall.Stat_t)
	return file{path, info.Mode(), int(owners.Uid), int(owners.Gid)}
}

// identity is who the bot runs as.
type identity struct {
	user   int
	groups []int
}

func (in Installation) permissions(context.Context) []Check {
	groups, _ := os.Getgroups() // Without them, the advice is only stricter.
	bot := identity{os.Geteuid(), append(groups, os.Getegid())}
	data := []file{statFile(in.Config.DataDir), statFile(in.Config.KeyFile)}
	databases, _ := filepath.Glob(filepath.Join(in.Config.DataDir, "*.db")) // What is no pattern matches nothing.
	for _, path := range databases {
		data = append(data, statFile(path))
	}
	if advice := bot.tighten(data, statFile(in.ConfigFile)); advice != nil {
		const loose = "other users of this machine have access to the bot's files"
		return []Check{Found(Problem, "permissions", loose, advice...)}
	}
	return []Check{pass("permissions", "other users can neither read the data nor change the configuration")}
}

// tighten returns the commands that shut others out, and leave the bot its own way in. data starts with the folder.
func (bot identity) tighten(data []file, configuration file) (advice []string) {
	// A group may read, as when a service manager hands over a file.
	const groupWrite, othersWrite, others = 0o020, 0o002, 0o007

	// Kubernetes' fsGroup lends a volume so, and makes its files writable for that group at every mount.
	folder := data[0]
	lent := folder.owner == 0 && bot.user != 0 &&
		folder.mode&fs.ModeSetgid != 0 && slices.Contains(bot.groups, folder.group)
	for _, f := range data {
		switch byGroup := lent && f.group == folder.group; {
		case f.mode&others == 0 && (byGroup || f.mode&groupWrite == 0):
		case byGroup:
			advice = append(advice, fmt.Sprintf("Run: chmod o-rwx %q", f.path))
		case f.owner == bot.user:
			advice = append(advice, fmt.Sprintf("Run: chmod go-rwx %q", f.path))
		default:
			advice = append(advice, fmt.Sprintf("Run: chown %d %q && chmod go-rwx %[2]q", bot.user, f.path))
		}
	}
	if configuration.mode&(groupWrite|othersWrite) != 0 {
		advice = append(advice, fmt.Sprintf("Run: chmod go-w %q", configuration.path))
	}
	return advice
}
