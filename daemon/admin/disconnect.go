package admin

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"valet/oauthflow"
	"valet/storage"
)

// Ended counts the sign-ins at a server that were deleted, by what became of them at its issuer.
type Ended struct {
	Server      string `json:"server"`
	Revoked     int    `json:"revoked"`
	NotOffered  int    `json:"revocation_not_offered"`
	Unconfirmed int    `json:"revocation_unconfirmed"`
}

// tally gathers Ended by server. It is safe for concurrent use.
type tally struct {
	mu      sync.Mutex
	servers map[string]Ended
}

func (t *tally) add(server string, revocation oauthflow.Revocation) {
	t.mu.Lock()
	defer t.mu.Unlock()
	ended := t.servers[server]
	ended.Server = server
	switch revocation {
	case oauthflow.Revoked:
		ended.Revoked++
	case oauthflow.NotOffered:
		ended.NotOffered++
	default:
		ended.Unconfirmed++
	}
	if t.servers == nil {
		t.servers = map[string]Ended{}
	}
	t.servers[server] = ended
}

func (t *tally) list() []Ended {
	all := []Ended{}
	for _, server := range slices.Sorted(maps.Keys(t.servers)) {
		all = append(all, t.servers[server])
	}
	return all
}

// Disconnect signs a user out of a server, or of all if server is empty. They may connect again.
// The user is a phone number, an address or "id:7".
func (s *Service) Disconnect(ctx context.Context, user, server string) ([]Ended, error) {
	found, err := s.find(s.DB.Read(ctx), user)
	if err != nil {
		return nil, err
	}
	var ended tally
	err = s.signOut(ctx, found.ID, &ended, func(name string) bool { return server == "" || strings.EqualFold(name, server) })
	if err == nil && server != "" && len(ended.servers) == 0 {
		_, err = ServerNamed(s.Config(), server)
	}
	if err == nil {
		err = s.record(ctx, actionAt(strings.ToLower(server), "disconnect", found))
	}
	return ended.list(), err
}

// signOut ends a user's sign-ins at the servers that are picked, and counts them.
func (s *Service) signOut(ctx context.Context, user storage.UserID, ended *tally, picked func(server string) bool) error {
	revocations, err := s.Bot.SignOut(ctx, user, picked)
	for server, revocation := range revocations {
		ended.add(server, revocation)
	}
	return err
}

// Retire signs everyone out of a server that has left the configuration.
func (s *Service) Retire(ctx context.Context, server string) ([]Ended, error) {
	const batch, atOnce = 256, 8
	server = strings.ToLower(server)
	if s.Config().Servers[server] != nil {
		return nil, fmt.Errorf("the running bot still has %s; it reads another configuration file than this command", server)
	}
	var ended tally
	for ctx.Err() == nil {
		users, err := s.DB.Read(ctx).ConnectedUsers(server, batch)
		if err != nil {
			return ended.list(), err
		} else if len(users) == 0 {
			return ended.list(), s.record(ctx, actionAt(server, "retire", storage.User{}))
		}
		var group errgroup.Group
		group.SetLimit(atOnce)
		for _, user := range users {
			group.Go(func() error {
				if err := ctx.Err(); err != nil {
					return err
				}
				return s.signOut(ctx, user, &ended, func(name string) bool { return name == server })
			})
		}
		if err := group.Wait(); err != nil {
			return ended.list(), err
		}
	}
	return ended.list(), ctx.Err()
}

// ResetServer forgets the bot's registration at a server, so that the next sign-in registers afresh.
func (s *Service) ResetServer(ctx context.Context, name string) error {
	server, err := ServerNamed(s.Config(), name)
	if err != nil {
		return err
	}
	if err := s.Bot.Flow().ResetClient(ctx, server); err != nil {
		return err
	}
	return s.record(ctx, actionAt(server.Name, "reset", storage.User{}))
}
