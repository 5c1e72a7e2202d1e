package storage_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"valet/storage"
)

func describe(tx *storage.Tx, address, alias, name string) error {
	user, err := tx.AddUser(address, now)
	user.Alias, user.Name = alias, name
	return errors.Join(err, tx.DescribeUser(user))
}

func addressesOf(people []storage.User) string {
	var addresses []string
	for _, person := range people {
		addresses = append(addresses, strings.TrimPrefix(person.Address, "console:"))
	}
	return strings.Join(addresses, " ")
}

func TestPeopleAreFoundAsAnAdminTypes(t *testing.T) {
	r := newRig(t)
	r.write(func(tx *storage.Tx) error {
		return errors.Join(
			describe(tx, "console:zoe", "", "Zoë María O’Brien-Øst"), describe(tx, "console:taro", "", "山田太郎"),
			describe(tx, "console:ivan", "", "Иван 100% _x"), describe(tx, "console:blank", "", "🙂"),
			describe(tx, "whatsapp:900001@lid", "whatsapp:+15550100042", "maria"),
			tx.SetMember("whatsapp:+15550100042", storage.Member{Name: "Accounts Desk"}),
			tx.SetMember("console:silent", storage.Member{Name: "Mario Sample"}))
	})
	const lid = "whatsapp:900001@lid"
	for search, want := range map[string]string{
		"ZOE": "zoe", "zoe\u0308 obr": "zoe", "O'Brien": "zoe", "ost, zoë": "zoe", "Zoë María O’Brien-Øst": "zoe",
		"mari": lid + " silent zoe", "desk": lid, "太郎": "taro", "иВАН": "ivan", "console:bla": "blank",
		"+1 (555) 010-0042": lid, "whatsapp:+1555": lid, "0042": lid, "001 555 010": lid, "0555 010 0042": lid,
		"aria": "", "zoe desk": "", "%": "", "_": "", "\x00": "", "": "", "0043": "",
	} {
		people, more, err := r.read().SearchPeople(search, 9)
		if got := addressesOf(people); got != want || more || err != nil {
			t.Errorf("%q finds %q, want %q; more: %t, %v", search, got, want, more, err)
		}
	}
	people, more, err := r.read().SearchPeople("mari", 2)
	equal(t, []any{len(people), more, err}, []any{2, true, nil})
	people, more, err = r.read().SearchPeople("zoe", 1) // She has more terms than that.
	equal(t, []any{len(people), more, err}, []any{1, false, nil})

	var all []storage.User
	for after, first := "", true; first || after != ""; first = false {
		people, after, err = r.read().PeopleByName(after, 2)
		check(t, err)
		all = append(all, people...)
	}
	equal(t, addressesOf(all), lid+" silent zoe ivan taro blank")
}

func TestTheDirectoryFollowsEveryChange(t *testing.T) {
	r, random := newRig(t), rand.New(rand.NewPCG(1, 2))
	dump := func(tx *storage.Tx) []string { return must(storage.DumpDirectory(tx)) }
	undo := errors.New("undo")
	for step := range 400 {
		address, alias := fmt.Sprintf("whatsapp:%d@lid", random.IntN(4)), fmt.Sprint("whatsapp:+1555", random.IntN(4))
		name, change := fmt.Sprint("Name ", step), random.IntN(9)
		r.write(func(tx *storage.Tx) error {
			user, err := tx.UserAt(address)
			switch {
			case change == 0:
				return tx.SetMember([]string{address, alias}[step%2], storage.Member{Name: name, Role: "intern"})
			case change == 1:
				return errorOf(tx.AddUser(address, now))
			case change < 5 || err != nil:
				return describe(tx, address, []string{alias, alias, ""}[step%3], name)
			case change == 5:
				return errorOf(tx.Supersede(user, now))
			case change == 6:
				return tx.RemoveUser(user, now)
			case change == 7:
				return tx.ForgetUser(user.ID)
			}
			return tx.DeleteUser(user.ID)
		})
		fails(t, r.Write(t.Context(), func(tx *storage.Tx) error {
			kept := dump(tx)
			check(t, storage.RebuildDirectory(tx))
			if rebuilt := dump(tx); !slices.Equal(kept, rebuilt) {
				t.Errorf("after change %d at step %d it holds\n%q, want\n%q", change, step, kept, rebuilt)
			}
			return undo
		}), undo)
		if t.Failed() {
			return
		}
	}
}
