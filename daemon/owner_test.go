package daemon

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"valet/storage"
)

func TestOnlyTheBotsUserMayReplaceItsFiles(t *testing.T) {
	o := storage.Options{DataDir: t.TempDir()}
	bot := cmp.Or(os.Geteuid(), 61234) // Anyone but root.
	for _, c := range []struct{ add, named string }{
		{o.DataDir, o.DataDir}, {o.KeyPath(), o.KeyPath()}, {filepath.Join(o.DataDir, "valet.db"), o.DataDir},
	} {
		if c.add != o.DataDir {
			if err := os.WriteFile(c.add, nil, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if err := os.Chown(c.add, bot, -1); err != nil {
			t.Fatal(err)
		}
		if err := checkOwner(bot, o); err != nil {
			t.Errorf("with %s the bot's user got: %v", c.add, err)
		}
		if err := checkOwner(0, o); err == nil || !strings.Contains(err.Error(), c.named+",") {
			t.Errorf("with %s root got: %v", c.add, err)
		}
	}
	if err := checkOwner(bot, storage.Options{DataDir: "/"}); err != nil {
		t.Errorf("a folder of root's gave: %v", err)
	}
}
