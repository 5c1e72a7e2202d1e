//go:build integration

package whatsapp

import (
	"testing"

	"valet/storage/storagetest"
)

func postgresRig(t *testing.T) *rig {
	options := storagetest.Options(t)
	if options.URL.IsZero() {
		t.Fatal("VALET_TEST_POSTGRES must name a PostgreSQL server")
	}
	return newRigOn(t, options)
}

func TestOnPostgreSQLAnOldPairingIsSealedAndGoesOn(t *testing.T) { sealOldPairing(postgresRig(t)) }

func TestOnPostgreSQLAnotherReplicaTakesOverAndHandsBack(t *testing.T) {
	r := postgresRig(t)
	r.start(nil)
	r.scan()
	crossTalk(r)
	r.await(r.server.WaitAcknowledged)

	first := r.Channel
	r.restart(nil)
	crossTalk(r)
	r.await(r.server.WaitAcknowledged)

	r.stop()
	r.Channel = first
	r.start(nil)
	crossTalk(r)
}
