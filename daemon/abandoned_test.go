package daemon_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"valet/channel/whatsapp/whatsapptest"
)

func TestAStartClearsAKilledBackupsCopy(t *testing.T) {
	network, dataDir := whatsapptest.NewServer(), t.TempDir()
	t.Cleanup(network.Close)
	killed := filepath.Join(dataDir, ".backup-1")
	if err := os.MkdirAll(filepath.Join(killed, "files"), 0o700); err != nil {
		t.Fatal(err)
	}
	startObservedIn(t, dataDir, network, "")
	if _, err := os.Stat(killed); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the folder is still there: %v", err)
	}
}
