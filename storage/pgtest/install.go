package pgtest

import (
	"errors"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
)

// findPrograms returns the folder of initdb and postgres: Debian's, the one that scripts/setup
// installs, or the one on PATH.
func findPrograms() (string, error) {
	_, thisFile, _, _ := runtime.Caller(0)
	candidates, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	candidates = append(candidates, filepath.Join(thisFile, "../../../.tools/postgres/bin/initdb"), "initdb")
	for _, candidate := range candidates {
		if initdb, err := exec.LookPath(candidate); err == nil {
			initdb, err = filepath.EvalSymlinks(initdb) // postgres is beside the real file.
			return filepath.Dir(initdb), err
		}
	}
	return "", errors.New("PostgreSQL is not installed: run `make setup`")
}

// unprivileged is the user to run as if this process is root's, which PostgreSQL refuses. Otherwise it is nil.
func unprivileged() (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, uidErr := strconv.Atoi(nobody.Uid)
	gid, gidErr := strconv.Atoi(nobody.Gid)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
}
