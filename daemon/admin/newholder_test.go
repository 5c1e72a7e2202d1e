package admin

import (
	"testing"
	"time"

	"valet/storage"
	"valet/storage/storagetest"
)

func TestANewHolderIsListedUntilAllowedAgain(t *testing.T) {
	s := newService(t, `access: {allow: "whatsapp:*"}`)
	storagetest.Write(t, s.DB, func(tx *storage.Tx) error {
		earlier := must(tx.AddUser("whatsapp:900000000001@lid", time.Now()))
		earlier.Alias = "whatsapp:+15550100001"
		_, err := tx.Supersede(earlier, time.Now())
		return err
	})
	locked := func() bool { return must(s.Users(t.Context(), "", 0)).Users[0].NewHolder }
	if !locked() {
		t.Error("the list does not show the new holder")
	}
	must(s.Allow(t.Context(), "+1 555 010 0001", Terms{}))
	if locked() {
		t.Error("allowing them did not lift the lock")
	}
}
