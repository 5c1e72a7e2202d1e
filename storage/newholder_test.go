package storage_test

import (
	"errors"
	"testing"

	"valet/storage"
	"valet/storage/storagetest"
)

func TestAMarksNameCannotBeWorkedOutFromTheNumber(t *testing.T) {
	names := map[string]bool{}
	for range 2 {
		r := newRig(t).addSpecimen()
		holder := r.supersede(alice)
		var name string
		check(t, r.SQL().QueryRow(`SELECT min(name) FROM settings WHERE name LIKE 'new-holder/%'`).Scan(&name))
		names[name] = true

		r.stop()
		must(storage.RotateKey(t.Context(), r.options))
		equal(t, must(r.start().read().FormerHolder(holder)), alice)
	}
	equal(t, len(names), 2)
}

func TestANewHolderIsNoticedAfterTheLastOneIsForgotten(t *testing.T) {
	lid, number, keys := aliceUser.Address, aliceUser.Alias, aliceUser.Identity
	for name, c := range map[string]struct {
		writes             storage.User
		damaged, confirmed bool
		marked             bool
	}{
		"the same person":           {writes: aliceUser},
		"the same person by number": {writes: storage.User{Address: number, Identity: keys}},
		"keys not known yet":        {writes: storage.User{Address: lid}},
		"a stranger":                {writes: storage.User{Address: "whatsapp:2@lid", Identity: "other"}},
		"other keys":                {writes: storage.User{Address: lid, Identity: "other"}, marked: true},
		"the number at another LID": {writes: storage.User{Address: "whatsapp:2@lid", Alias: number}, marked: true},
		"let in beforehand":         {writes: storage.User{Address: number, Identity: "other"}, confirmed: true},
		"a damaged note":            {writes: aliceUser, damaged: true, marked: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.write(func(tx *storage.Tx) error {
				return errors.Join(errorOf(tx.AddUser(lid, now)), tx.DescribeUser(aliceUser),
					tx.ForgetUser(alice), tx.DropForgotten(alice))
			})
			if c.damaged {
				storagetest.Damage(t, r.options, "settings", "name LIKE 'last-holder/%'")
			}
			if c.confirmed {
				r.write(func(tx *storage.Tx) error { return tx.ConfirmHolder(storage.User{Address: number}) })
			}
			r.write(func(tx *storage.Tx) error { return tx.CompareWithForgotten(c.writes) })
			equal(t, must(r.read().FormerHolder(c.writes)) != 0, c.marked)
		})
	}
}
