package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestWrite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "file")
	if err := errors.Join(Write(path, []byte("1"), os.Link), Write(path, []byte("2"), os.Rename)); err != nil {
		t.Fatal(err)
	}
	if err := Write(path, []byte("3"), os.Link); !errors.Is(err, fs.ErrExist) {
		t.Errorf("linking over a file gave %v", err)
	}
	if data, err := os.ReadFile(path); string(data) != "2" {
		t.Errorf("the file holds %q (%v)", data, err)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v (%v)", info, err)
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("drafts are left: %v", entries)
	}
}
