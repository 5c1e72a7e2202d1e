package admin

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"valet/access"
	"valet/internal/config"
	"valet/storage"
)

// User is someone who has written to the bot, or whom the admin has named.
type User struct {
	ID          storage.UserID `json:"id,omitempty"`   // Zero until they write.
	Address     string         `json:"address"`        // With their phone number, if that is known.
	Name        string         `json:"name,omitempty"` // The admin's for them, or else their own.
	Access      access.State   `json:"access"`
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

// A cursor is one of these stages, and then the last key that the stage has passed.
const (
	writtenStage = "user."
	memberStage  = "member." // In the database's order, which on PostgreSQL is its locale's, and so not that of the next.
	listedStage  = "listed."
)

// window is how many addresses one page examines in search of people who have not written.
const window = 200

// Users returns a page of people. An empty cursor means the first, and a zero limit 50.
// A page may be short though more follow.
func (s *Service) Users(ctx context.Context, cursor string, limit int) (page UserPage, err error) {
	r := s.DB.Read(ctx)
	if limit, err = pageSize(limit); err != nil {
		return page, err
	}
	if after, listed := strings.CutPrefix(cursor, listedStage); listed {
		return s.addConfigured(r, page, limit, after)
	}
	after, silent := strings.CutPrefix(cursor, memberStage)
	if !silent {
		if page, err = s.written(r, cursor, limit); err != nil || page.Next != "" {
			return page, err
		}
		after = ""
	}
	members, err := r.Members(after, window+1)
	if err != nil {
		return page, err
	}
	var addresses []string
	for _, member := range members {
		addresses = append(addresses, member.Address)
	}
	if page, err = s.addSilent(r, page, limit, memberStage, after, addresses); err != nil || page.Next != "" {
		return page, err
	}
	return s.addConfigured(r, page, limit, "")
}

func (s *Service) written(r storage.Reader, cursor string, limit int) (page UserPage, err error) {
	id, err := strconv.ParseInt(cmp.Or(strings.TrimPrefix(cursor, writtenStage), "0"), 10, 64)
	if err != nil {
		return page, errCursor
	}
	stored, err := r.Users(storage.UserID(id), limit+1)
	if err != nil {
		return page, err
	}
	if len(stored) > limit {
		stored, page.Next = stored[:limit], writtenStage+stored[limit-1].ID.String()
	}
	page.Users, err = s.inFull(r, stored)
	return page, err
}

// addConfigured fills a page with those whom only the configuration names.
func (s *Service) addConfigured(r storage.Reader, page UserPage, limit int, after string) (UserPage, error) {
	addresses := slices.DeleteFunc(s.Config().Listed(), func(address string) bool { return address <= after })
	return s.addSilent(r, page, limit, listedStage, after, addresses)
}

// addSilent fills a page with a stage's people who have not written, from its addresses that come after one.
func (s *Service) addSilent(r storage.Reader, page UserPage, limit int, stage, after string, addresses []string) (UserPage, error) {
	page.Users = append([]User{}, page.Users...) // Never null in JSON.
	for i, address := range addresses {
		person, err := r.Person(address)
		wanted := person.ID == 0 && (person.Member != nil) == (stage == memberStage)
		switch {
		case err != nil && !errors.Is(err, storage.ErrNotFound):
			return page, err
		case i == window || wanted && len(page.Users) == limit:
			page.Next = stage + after
			return page, nil
		case wanted:
			page.Users = append(page.Users, s.describe(person))
		}
		after = address
	}
	return page, nil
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
