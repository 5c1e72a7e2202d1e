package admin

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"valet/access"
	"valet/internal/config"
	"valet/storage"
)

// Access says whether someone is served, or why not.
type Access = access.State

// The usual kinds of access. Package access has the rest.
const (
	Allowed = access.Allowed
	Removed = access.Removed
)

// User is someone who has written to the bot, or whom the admin has named.
type User struct {
	ID          storage.UserID `json:"id,omitempty"`   // Zero until they write.
	Address     string         `json:"address"`        // With their phone number, if that is known.
	Name        string         `json:"name,omitempty"` // The admin's for them, or else their own.
	Access      Access         `json:"access"`
	Role        string         `json:"role,omitempty"`
	ReadOnly    bool           `json:"read_only,omitempty"`
	Servers     []string       `json:"servers,omitempty"`    // Those that they may use; none means all, unless NoServers.
	NoServers   bool           `json:"no_servers,omitempty"` // Their own limit and their role's have none in common.
	Connections []Connection   `json:"connections,omitempty"`
	Tokens      storage.Tokens `json:"tokens_30_days,omitzero"`

	// NewHolder means that their number may have changed hands, so servers with no sign-in of their own are locked.
	NewHolder bool `json:"new_holder,omitempty"`
}

// MayUse words what a user may do.
func (u User) MayUse() string {
	switch u.Access {
	case access.Removed:
		return "nothing: removed"
	case access.NotAllowed:
		return "nothing: not on the allow list"
	case access.UnknownRole:
		return "nothing: the configuration has no role " + u.Role
	case access.TwoRoles:
		return "nothing: their number and their id are in two roles"
	}
	servers := cmp.Or(strings.Join(u.Servers, ", "), "all servers")
	if u.NoServers {
		servers = "no server"
	}
	switch {
	case u.ReadOnly:
		return servers + " (role " + u.Role + ", read-only)"
	case u.Role != "":
		return servers + " (role " + u.Role + ")"
	}
	return servers
}

// Connection is a user's sign-in at a server.
type Connection struct {
	Server    string    `json:"server"`
	Account   string    `json:"account,omitempty"` // As last read, where the server says.
	Verified  bool      `json:"verified"`
	UsedAt    time.Time `json:"used_at"`
	ExpiresAt time.Time `json:"token_expires_at,omitzero"` // Of the access token, which is refreshed.
	EndsAt    time.Time `json:"ends_at,omitzero"`          // When the user has to sign in again, if known.
}

// UserPage lists those who have written, oldest first, and then those who have not.
type UserPage struct {
	Users []User `json:"users"`
	Next  string `json:"next,omitempty"` // The cursor of the next page, if there may be one.
}

// A cursor is one of these stages, a dot, and the last key that the stage has shown.
const (
	writtenStage = "user"
	memberStage  = "member"
	listedStage  = "listed"
)

// window is how many addresses one page examines in search of people who have not written.
const window = 200

// Users returns a page of people. An empty cursor means the first, and a zero limit 50.
// A page may be short though more follow.
func (s *Service) Users(ctx context.Context, cursor string, limit int) (UserPage, error) {
	r, page := s.DB.Read(ctx), UserPage{Users: []User{}}
	limit, err := pageSize(limit)
	if err != nil {
		return page, err
	}
	stages := []struct {
		name string
		list func(r storage.Reader, after string, room int) (users []User, last string, err error)
	}{{writtenStage, s.written}, {memberStage, s.silentMembers}, {listedStage, s.silentListed}}

	name, after, _ := strings.Cut(cmp.Or(cursor, writtenStage), ".")
	for len(stages) > 0 && stages[0].name != name {
		stages = stages[1:]
	}
	if len(stages) == 0 {
		return page, errCursor
	}
	for _, stage := range stages {
		users, last, err := stage.list(r, after, limit-len(page.Users))
		if errors.Is(err, errMore) {
			page.Next, err = stage.name+"."+last, nil
		}
		if page.Users = append(page.Users, users...); err != nil || page.Next != "" {
			return page, err
		}
		after = ""
	}
	return page, nil
}

// errMore is how a stage says that it stopped before its end.
var errMore = errors.New("more follow")

func (s *Service) written(r storage.Reader, after string, room int) (users []User, last string, err error) {
	id, err := strconv.ParseInt(cmp.Or(after, "0"), 10, 64)
	if err != nil {
		return nil, "", errCursor
	}
	stored, err := r.Users(storage.UserID(id), room+1)
	if err != nil || len(stored) == 0 {
		return nil, "", err
	}
	shown := stored[:min(room, len(stored))]
	if users, err = s.inFull(r, shown); err == nil && len(stored) > room {
		err = errMore
	}
	return users, shown[len(shown)-1].ID.String(), err
}

// inFull describes people with their connections.
func (s *Service) inFull(r storage.Reader, people []storage.User) ([]User, error) {
	users := make([]User, len(people))
	for i, person := range people {
		if users[i] = s.describe(person); person.ID == 0 {
			continue
		}
		former, err := r.FormerHolder(person)
		if err != nil {
			return nil, err
		}
		connections, err := r.ConnectionSummaries(person.ID)
		if err != nil {
			return nil, err
		}
		if users[i].Tokens, err = r.TokensOfUser(person.ID, time.Now()); err != nil {
			return nil, err
		}
		users[i].NewHolder = former != 0
		for _, c := range connections {
			users[i].Connections = append(users[i].Connections,
				Connection{c.Server, c.Account.Name, c.Verified, c.UsedAt, c.ExpiresAt, c.EndsAt})
		}
	}
	return users, nil
}

func (s *Service) silentMembers(r storage.Reader, after string, room int) ([]User, string, error) {
	members, err := r.Members(after, window+1)
	if err != nil {
		return nil, "", err
	}
	candidates := make([]storage.User, len(members))
	for i := range members {
		candidates[i] = storage.User{Address: members[i].Address, Member: &members[i]}
	}
	return s.silent(r, candidates, after, room)
}

func (s *Service) silentListed(r storage.Reader, after string, room int) ([]User, string, error) {
	var candidates []storage.User
	for _, address := range s.Config().Listed() {
		if address <= after || len(candidates) > window {
			continue
		}
		if member, err := r.Member(address, address); err != nil {
			return nil, "", err
		} else if member == nil {
			candidates = append(candidates, storage.User{Address: address})
		}
	}
	return s.silent(r, candidates, after, room)
}

// silent picks out the candidates who have not written.
func (s *Service) silent(r storage.Reader, candidates []storage.User, last string, room int) (users []User, _ string, _ error) {
	for i, candidate := range candidates {
		_, err := r.FindUser(candidate.Address)
		unknown := errors.Is(err, storage.ErrNotFound)
		switch {
		case err != nil && !unknown:
			return nil, "", err
		case i == window || unknown && len(users) == room:
			return users, last, errMore
		case unknown:
			users = append(users, s.describe(candidate))
		}
		last = candidate.Address
	}
	return users, last, nil
}

func (s *Service) describe(stored storage.User) User { return s.describeUnder(s.Config(), stored) }

func (s *Service) describeUnder(settings *config.Config, stored storage.User) User {
	rights := s.Bot.Rights(settings, stored)
	servers, limited := rights.Servers()
	user := User{
		ID: stored.ID, Address: cmp.Or(stored.Alias, stored.Address), Name: stored.Name, Access: rights.State(),
		Role: rights.Role().Name, ReadOnly: rights.Role().ReadOnly,
		Servers: servers, NoServers: limited && len(servers) == 0,
	}
	if stored.Member != nil {
		user.Name = cmp.Or(stored.Member.Name, stored.Name)
	}
	return user
}
