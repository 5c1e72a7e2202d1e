package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"valet/internal/atomicfile"

	"github.com/gofrs/flock"
)

// The errors of edits wrap these.
var (
	ErrServerExists = errors.New("there is already a server of this name")
	ErrNoSuchServer = errors.New("there is no server of this name")
)

// AddServer adds a server to the file at path, and keeps the rest as it is.
// An empty path means DefaultPath. A missing file is made.
func AddServer(path string, server NewServer) error {
	server.Name = strings.ToLower(server.Name)
	return edit(path, func(d *document) error {
		if slices.Contains(d.names(), server.Name) {
			return fmt.Errorf("%s: %w", server.Name, ErrServerExists)
		}
		if err := checkDraft(server.alone()); err != nil {
			return err
		}
		return d.insert(server.lines(d.serverIndent()), append([]string{server.Name}, d.names()...))
	})
}

// RemoveServer removes a server from the file at path, and keeps the rest as it is.
// An empty path means DefaultPath.
func RemoveServer(path, name string) error {
	name = strings.ToLower(name)
	return edit(path, func(d *document) error {
		if !slices.Contains(d.names(), name) {
			return fmt.Errorf("%s: %w", name, ErrNoSuchServer)
		}
		return d.remove(name)
	})
}

func edit(path string, change func(*document) error) error {
	path = cmp.Or(path, DefaultPath())
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // Or the rename would replace the link.
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// The folder is locked because the file itself is about to be replaced.
	lock := flock.New(filepath.Dir(path), flock.SetFlag(os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()

	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	d, err := openDocument(path, string(text))
	if err != nil {
		return err
	}
	before := d.problems()
	if err := change(d); err != nil {
		return err
	}
	for _, problem := range d.problems() {
		if !slices.ContainsFunc(before, func(old Problem) bool { return old.Key == problem.Key }) {
			return fmt.Errorf("nothing is changed, since the bot could then not start: %s: %s",
				problem.Key, problem.Message)
		}
	}
	return WriteFile(path, []byte(d.text()))
}

// problems returns the mistakes in the document as it stands.
func (d *document) problems() []Problem {
	_, err := build(d.root, d.path, true)
	if found, ok := errors.AsType[*Error](err); ok {
		return found.Problems
	}
	return nil
}

// WriteFile replaces the file at path in one step, making its folder if need be. The file is its
// owner's alone. One that root edits keeps its owner, or the daemon could no longer read it.
func WriteFile(path string, text []byte) error {
	err := atomicfile.Write(path, text, func(draft, path string) error {
		if err := keepOwner(draft, path); err != nil {
			return err
		}
		return os.Rename(draft, path)
	})
	// A file that is mounted by itself is busy.
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) || errors.Is(err, syscall.EBUSY) {
		return fmt.Errorf("cannot replace %s; edit it by hand, or let user %d write to its folder, "+
			"which in a container must be mounted whole: %w", path, os.Geteuid(), err)
	}
	return err
}

func keepOwner(draft, path string) error {
	old, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || os.Geteuid() != 0 {
		return nil
	} else if err != nil {
		return err
	}
	owner := old.Sys().(*syscall.Stat_t)
	if old.Mode().Perm() == 0o640 { // root:valet, as services' files are often kept.
		err = os.Chmod(draft, 0o640)
	}
	return errors.Join(err, os.Chown(draft, int(owner.Uid), int(owner.Gid)))
}
