package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"valet/internal/atomicfile"
)

// installingMark is the file in a stage that says that data_dir has begun to change.
const installingMark = "installing"

// Stage is a folder in data_dir where a restore prepares its files. If the process dies, the folder stays,
// and keeps a bot from starting on no database or on half of two: see checkSQLiteIsCurrent.
type Stage struct {
	Dir string

	dataDir   string
	lock      io.Closer
	installed bool
}

// Replaced says where a restore has put what was there. Each is empty if there was none.
type Replaced struct{ Databases, Key string }

// NewStage locks data_dir until Close.
func NewStage(dataDir string) (_ *Stage, err error) {
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return nil, err
	}
	s := &Stage{dataDir: dataDir}
	if s.lock, err = LockDataDir(dataDir); err != nil {
		return nil, err
	}
	if s.Dir, err = os.MkdirTemp(dataDir, restorePrefix); err == nil {
		err = atomicfile.SyncDir(dataDir)
	}
	if err != nil {
		return nil, errors.Join(err, s.lock.Close())
	}
	return s, nil
}

// WouldReplace reports whether there is a database, or another key than the given one.
func (s *Stage) WouldReplace(keys Keys, keyFile string) bool {
	return len(databaseFiles(s.dataDir)) > 0 || exists(keyFile) && !holdsKeys(keyFile, keys)
}

// Install puts the stage's databases and their key in place. Wherever it is cut short, no file is lost.
func (s *Stage) Install(keys Keys, keyFile string) (old Replaced, err error) {
	if err := atomicfile.Write(filepath.Join(s.Dir, installingMark), nil, os.Rename); err != nil {
		return old, err
	}
	if old.Key, err = InstallKey(keys, keyFile); err != nil {
		return old, err
	}
	if old.Databases, err = s.setAside(); err != nil {
		return old, err
	}
	if err := moveFiles(databaseFiles(s.Dir), s.Dir, s.dataDir); err != nil {
		return old, err
	}
	s.installed = true
	return old, nil
}

// setAside links the old records instead of moving them. They stay until the new ones are renamed over them,
// so that a second try still finds the Restrictions.
func (s *Stage) setAside() (folder string, err error) {
	names := databaseFiles(s.dataDir)
	if len(names) == 0 {
		return "", nil
	}
	if folder, err = os.MkdirTemp(s.dataDir, time.Now().UTC().Format("replaced-20060102-")); err != nil {
		return "", err
	}
	if i := slices.Index(names, RecordsFile); i >= 0 {
		names = slices.Delete(names, i, i+1)
		if err := os.Link(filepath.Join(s.dataDir, RecordsFile), filepath.Join(folder, RecordsFile)); err != nil {
			return "", err
		}
	}
	return folder, moveFiles(names, s.dataDir, folder)
}

// Close unlocks data_dir. A restore that was refused leaves no trace, one that is complete also clears the
// traces of earlier tries, and one that was cut short or failed half-way leaves its folder.
func (s *Stage) Close(failure error) (err error) {
	switch {
	case s.installed:
		err = removeStages(s.dataDir)
	case exists(filepath.Join(s.Dir, installingMark)):
	case cutShort(failure) && !exists(filepath.Join(s.dataDir, RecordsFile)):
		for _, name := range databaseFiles(s.Dir) { // The next try needs their room.
			err = errors.Join(err, os.Remove(filepath.Join(s.Dir, name)))
		}
	default:
		err = os.RemoveAll(s.Dir)
	}
	return errors.Join(err, s.lock.Close())
}

// cutShort tells a signal or a failing disk from a refusal of the archive.
func cutShort(err error) bool {
	if file, ok := errors.AsType[*fs.PathError](err); ok && (file.Op == "write" || file.Op == "sync") {
		return true
	}
	return err != nil && (errors.Is(err, context.Canceled) || isFull(err))
}

// removeStages needs data_dir locked.
func removeStages(dataDir string) (err error) {
	for _, stage := range pathsIn(dataDir, restorePrefix) {
		err = errors.Join(err, os.RemoveAll(stage))
	}
	return err
}
