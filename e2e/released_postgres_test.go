//go:build integration

package e2e

import (
	"os"
	"testing"

	"valet/storage/pgtest"
)

func TestAReleasedPairingMovesToPostgreSQL(t *testing.T) {
	t.Parallel()
	server, err := pgtest.Start()
	check(t, err)
	t.Cleanup(func() { check(t, server.Stop()) })
	database, err := server.NewDatabase()
	check(t, err)

	u := upgrade(t, "testdata/released/0f84ea6")
	u.command("migrate", "--to", database)
	settings, err := os.ReadFile(u.config)
	check(t, err)
	check(t, os.WriteFile(u.config, append(settings, "database: "+database+"\n"...), 0o600))
	continuePairing(u)
}
