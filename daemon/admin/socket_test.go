package admin

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestReplicasShareADeepDataDirAndClearOnlyTheirOwnDeadSockets(t *testing.T) {
	ctx, dataDir := t.Context(), filepath.Join(t.TempDir(), strings.Repeat("deep", 40))
	crashed := must(Listen(ctx, dataDir)).(tidyListener)
	elsewhere := must(Listen(ctx, dataDir)).(tidyListener)
	foreign := filepath.Join(socketFolder(dataDir), "another-host.sock")
	if err := os.Rename(elsewhere.path, foreign); err != nil {
		t.Fatal(err)
	}
	crashed.Listener.Close()
	elsewhere.Listener.Close()
	if live := must(Sockets(ctx, dataDir)); live != nil {
		t.Fatalf("dead sockets count as running bots: %v", live)
	}

	service := newService(t, "name: Jeeves")
	server := &http.Server{Handler: service.Handler(), ReadHeaderTimeout: time.Minute}
	defer server.Close()
	first, second := must(Listen(ctx, dataDir)), must(Listen(ctx, dataDir))
	go func() { _ = server.Serve(first) }()
	go func() { _ = server.Serve(second) }()

	live := must(Sockets(ctx, dataDir))
	if all := must(os.ReadDir(socketFolder(dataDir))); len(live) != 2 || len(all) != 3 {
		t.Fatalf("%d live sockets among %v", len(live), all)
	}
	must(os.Stat(foreign))
	for _, socket := range live {
		if status := must(GetStatus.Run(ctx, Target{Socket: socket}, Request{})); status.Name != "Jeeves" {
			t.Errorf("%s answers %+v", socket, status)
		}
	}
	for _, path := range []string{socketFolder(dataDir), string(live[0])} {
		if mode := must(os.Stat(path)).Mode().Perm(); mode&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, mode)
		}
	}
}
