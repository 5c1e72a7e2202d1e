//go:build integration

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"valet/daemon/admin"
	"valet/internal/config"
	"valet/storage/pgtest"
)

func TestPairAndReloadAmongReplicas(t *testing.T) {
	const replicas = 3
	server, client := guardedWhatsApp(t)
	m := newMachine(t, client)
	postgres, err := pgtest.Start()
	m.must(err)
	t.Cleanup(func() { m.must(postgres.Stop()) })
	m.must(os.MkdirAll(filepath.Dir(config.DefaultPath()), 0o700))
	m.must(os.WriteFile(config.DefaultPath(), fmt.Appendf(nil, "database: %q\nservers: {}\n", postgres.URL), 0o600))
	settings, err := config.Load("")
	m.must(err)

	first, _ := m.start("serve")
	m.await(first, `scan this`)
	for range replicas - 1 {
		m.start("serve")
	}
	var sockets []admin.Socket
	for deadline := time.Now().Add(time.Minute); len(sockets) < replicas; time.Sleep(10 * time.Millisecond) {
		if sockets, err = admin.Sockets(t.Context(), settings.DataDir); err != nil || time.Now().After(deadline) {
			t.Fatalf("%d replicas listen: %v", len(sockets), err)
		}
	}

	for _, args := range [][]string{{"pair", "--json"}, {"pair", "--json", "--relink"}} {
		out, paired := m.start(args...)
		var offer admin.Pairing
		m.must(json.Unmarshal([]byte(m.await(out, `.*\n`)), &offer))
		m.must(server.Scan(offer.QR))
		m.must(paired())
		m.must(server.WaitOnline(t.Context()))
		if status, err := m.run("status"); err != nil || !strings.Contains(status, server.Owner.Number()) {
			t.Errorf("status gave %v and:\n%s", err, status)
		}
	}

	_, err = m.run("servers", "add", "http://127.0.0.1:1/mcp", "--no-probe")
	m.must(err)
	for _, socket := range sockets {
		status, err := admin.GetStatus.Run(t.Context(), admin.Target{Socket: socket}, admin.Request{})
		if err != nil || len(status.Servers) != 1 {
			t.Errorf("a replica has the servers %v: %v", status.Servers, err)
		}
	}
}
