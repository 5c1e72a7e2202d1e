package storage

import (
	"errors"
	"testing"

	"valet/internal/secret"
)

func TestOwnedRowsOpenOnlyForTheirUserAndServer(t *testing.T) {
	r := Reader{db: newDB(Options{})}
	r.db.useKeys(Keys{secret.NewKey()})
	sealed := r.sealOwned("connections/x", 1, "crm", []byte("tokens"))
	if body, err := r.unsealOwned("connections/x", 1, "crm", sealed); err != nil || string(body) != "tokens" {
		t.Fatalf("got %q, %v", body, err)
	}
	_, otherUser := r.unsealOwned("connections/x", 2, "crm", sealed)
	_, otherServer := r.unsealOwned("connections/x", 1, "cr", sealed)
	if !errors.Is(otherUser, secret.ErrUnsealable) || !errors.Is(otherServer, secret.ErrUnsealable) {
		t.Fatalf("got %v and %v", otherUser, otherServer)
	}
}
