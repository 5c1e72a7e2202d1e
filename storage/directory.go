package storage

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
)

// The directory finds and orders everyone who has written, or whom the admin has named, at a cost that does not
// depend on how many they are. Whatever changes a name, an address or a member calls relist.

// Person returns the user who has address as their address or alias, or else the member, whose ID is zero.
func (r Reader) Person(address string) (User, error) {
	user, err := r.FindUser(address)
	if !errors.Is(err, ErrNotFound) {
		return user, err
	}
	member, err := r.Member(address, address)
	if err == nil && member == nil {
		err = ErrNotFound
	}
	return User{Address: address, Member: member}, err
}

// relist brings the directory up to date with whoever has, or had, one of these addresses.
func (tx *Tx) relist(addresses ...string) error {
	listed := []string{""}
	for _, address := range addresses {
		if slices.Contains(listed, address) {
			continue
		}
		person, err := tx.Person(address)
		gone := errors.Is(err, ErrNotFound)
		if err == nil || gone {
			err = tx.exec(`DELETE FROM directory WHERE address IN ($1, $2)`, person.Address, person.Alias)
		}
		if err == nil && !gone {
			err = tx.list(person)
		}
		if err != nil {
			return err
		}
		listed = append(listed, person.Address, person.Alias)
	}
	return nil
}

func (tx *Tx) list(person User) error {
	for _, term := range termsOf(person) {
		err := tx.exec(`INSERT INTO directory (term, address) VALUES ($1, $2) ON CONFLICT DO NOTHING`,
			[]byte(term), person.Address)
		if err != nil {
			return err
		}
	}
	return nil
}

// fillDirectory lists those who were there before it. It reads only the columns of its own format.
func (tx *Tx) fillDirectory() error {
	people, err := collect(tx.Reader, func(row scanner) (person User, err error) {
		person.Member = &Member{}
		err = row.Scan(&person.Address, &person.Alias, &person.Name, &person.Member.Name)
		return person, err
	}, `SELECT address, COALESCE(alias, ''), name, COALESCE((SELECT max(name) FROM members
			WHERE members.address = users.address OR members.address = users.alias), '')
		FROM users WHERE address IS NOT NULL
		UNION ALL SELECT address, '', '', name FROM members
		WHERE NOT EXISTS (SELECT 1 FROM users WHERE users.address = members.address OR alias = members.address)`)
	for i := 0; i < len(people) && err == nil; i++ {
		err = tx.list(people[i])
	}
	return err
}

type directoryEntry struct {
	term    []byte
	address string
}

// entries returns those that come after one, as far as their terms begin with prefix.
func (r Reader) entries(prefix string, after directoryEntry, limit int) ([]directoryEntry, error) {
	return collect(r, func(row scanner) (e directoryEntry, err error) {
		err = row.Scan(&e.term, &e.address)
		return e, err
	}, `SELECT term, address FROM directory WHERE (term, address) > ($1, $2) AND term < $3
		ORDER BY term, address LIMIT $4`, after.term, after.address, []byte(prefix+"\xff\xff"), limit)
}

func (r Reader) people(entries []directoryEntry) (people []User, _ error) {
	for _, entry := range entries {
		if person, err := r.Person(entry.address); err == nil {
			people = append(people, person)
		} else if !errors.Is(err, ErrNotFound) { // Deleted just now.
			return nil, err
		}
	}
	return people, nil
}

// PeopleByName returns a page of people, and where the next one begins if there is one. The first is after "".
func (r Reader) PeopleByName(after string, limit int) (people []User, next string, err error) {
	order, address, _ := strings.Cut(after, "\x00")
	entries, err := r.entries(orderTerm, directoryEntry{[]byte(orderTerm + order), storable(address)}, limit+1)
	if err != nil {
		return nil, "", err
	}
	if len(entries) > limit {
		entries = entries[:limit]
		next = string(entries[limit-1].term[len(orderTerm):]) + "\x00" + entries[limit-1].address
	}
	people, err = r.people(entries)
	return people, next, err
}

// SearchPeople returns, by name, up to limit people: those with a name or an address that begins with search,
// from any word on, or a number that ends with it.
func (r Reader) SearchPeople(search string, limit int) (people []User, more bool, err error) {
	var found []directoryEntry
	seen := map[string]bool{}
	for _, prefix := range prefixesOf(search) {
		for after := (directoryEntry{term: []byte(prefix)}); len(found) <= limit; { // A person may have several.
			entries, err := r.entries(prefix, after, limit+1)
			if err != nil {
				return nil, false, err
			}
			for _, after = range entries {
				if !seen[after.address] {
					seen[after.address], found = true, append(found, after)
				}
			}
			if len(entries) <= limit {
				break
			}
		}
	}
	people, err = r.people(found[:min(len(found), limit)])
	orders := make(map[string]string, len(people))
	for _, person := range people {
		orders[person.Address] = orderOf(person) + "\x00" + person.Address
	}
	slices.SortFunc(people, func(a, b User) int { return cmp.Compare(orders[a.Address], orders[b.Address]) })
	return people, len(found) > limit, err
}

// NewestUsers returns a page of users, starting before the given id, or with the newest if that is zero.
func (r Reader) NewestUsers(before UserID, limit int) ([]User, error) {
	return collect(r, scanUser, selectUsers+`WHERE id < $1 AND address IS NOT NULL ORDER BY id DESC LIMIT $2`,
		cmp.Or(int64(before), math.MaxInt64), limit)
}
