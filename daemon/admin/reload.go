package admin

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"valet/internal/config"
	"valet/storage"
)

// Reloaded names the keys that a reload found changed, and the people whom that concerns.
type Reloaded struct {
	Applied     []string `json:"applied"`
	NeedRestart []string `json:"need_restart"` // They keep their old values until then.

	Gained  People `json:"gained,omitzero"`  // They are served now.
	Lost    People `json:"lost,omitzero"`    // They are no longer.
	Changed People `json:"changed,omitzero"` // Their role, or its limits, are not what they were.
}

// People counts some, and holds the first MaxPage of them as they are now.
type People struct {
	Count int    `json:"count"`
	First []User `json:"first"`
}

func (p *People) add(user User) {
	if p.Count++; p.Count <= MaxPage {
		p.First = append(p.First, user)
	}
}

// Reload puts the configuration file into force, or else changes nothing.
func (s *Service) Reload(context.Context) (Reloaded, error) {
	if s.Reconfigure == nil {
		return Reloaded{}, ErrStopped
	}
	return s.Reconfigure(true)
}

// RecordReload adds to changes whose access a reload has changed, and audits both.
func (s *Service) RecordReload(ctx context.Context, before, after *config.Config, changes *Reloaded) error {
	if len(changes.Applied) == 0 {
		return nil
	}
	if slices.Contains(changes.Applied, "access") || slices.Contains(changes.Applied, "roles") {
		listed := slices.Compact(slices.Sorted(slices.Values(slices.Concat(before.Listed(), after.Listed()))))
		err := everyone(s.DB.Read(ctx), listed, func(user storage.User) { s.compare(before, after, user, changes) })
		if err != nil {
			return err
		}
	}
	entries := []storage.AuditEntry{action("reload", storage.User{}, "changed "+strings.Join(changes.Applied, ", "))}
	note := func(people People, what string) {
		for _, user := range people.First {
			detail := what + ": " + user.MayUse()
			entries = append(entries, action("reload", storage.User{ID: user.ID, Address: user.Address}, detail))
		}
	}
	note(changes.Gained, "gained access")
	note(changes.Lost, "lost access")
	note(changes.Changed, "changed access")
	return s.record(ctx, entries...)
}

func (s *Service) compare(before, after *config.Config, user storage.User, changes *Reloaded) {
	was, is := s.Bot.Rights(before, user), s.Bot.Rights(after, user)
	oldRole, newRole := was.Role(), is.Role()
	oldRole.Members, newRole.Members = nil, nil
	switch {
	case is.Admitted() && !was.Admitted():
		changes.Gained.add(s.describeUnder(after, user))
	case was.Admitted() && !is.Admitted():
		changes.Lost.add(s.describeUnder(after, user))
	case is.Admitted() && !reflect.DeepEqual(oldRole, newRole):
		changes.Changed.add(s.describeUnder(after, user))
	}
}

// everyone visits each person once: the users, the members who have not written, and the rest of listed.
func everyone(r storage.Reader, listed []string, visit func(storage.User)) error {
	visited := map[string]bool{}
	once := func(user storage.User) {
		if !visited[user.Address] {
			visit(user)
		}
		visited[user.Address], visited[cmp.Or(user.Alias, user.Address)] = true, true
	}
	users, err := r.Users(0, MaxPage)
	for ; len(users) > 0; users, err = r.Users(users[len(users)-1].ID, MaxPage) {
		for _, user := range users {
			once(user)
		}
	}
	if err != nil {
		return err
	}
	members, err := r.Members("", MaxPage)
	for ; len(members) > 0; members, err = r.Members(members[len(members)-1].Address, MaxPage) {
		for _, member := range members {
			once(storage.User{Address: member.Address, Member: &member})
		}
	}
	for _, address := range listed {
		once(storage.User{Address: address})
	}
	return err
}
