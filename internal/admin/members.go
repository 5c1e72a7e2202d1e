package admin

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"valet/conversation/dispatch"
	"valet/storage"
)

// Change is what became of a person.
type Change struct {
	User  User    `json:"user"`
	Ended []Ended `json:"ended"`
}

// Allow lets a person use the given servers, or all. It ends their sign-ins at any other.
func (s *Service) Allow(ctx context.Context, person string, servers []string) (Change, error) {
	user, err := s.find(s.DB.Read(ctx), person)
	if err != nil && !errors.Is(err, errSilent) {
		return Change{}, err
	}
	user.Member = &storage.Member{}
	if user.Member.Servers, err = s.serverNames(servers); err != nil {
		return Change{}, err
	}
	err = s.DB.Write(ctx, func(tx *storage.Tx) error {
		if err := tx.ConfirmHolder(user); err != nil {
			return err
		}
		return tx.SetMember(cmp.Or(user.Alias, user.Address), *user.Member)
	})
	var ended tally
	if err == nil && user.ID != 0 {
		err = s.signOut(ctx, user.ID, &ended, func(server string) bool { return !user.Member.MayUse(server) })
	}
	return Change{s.describe(user), ended.list()}, err
}

func (s *Service) serverNames(typed []string) (names []string, err error) {
	for _, name := range typed {
		server, err := ServerNamed(s.Config(), name)
		if err != nil {
			return nil, err
		}
		names = append(names, server.Name)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// Remove shuts a person out, whatever the allow list says, revokes their sign-ins and deletes their records.
// If it fails half-way they are shut out already, and it can be repeated.
func (s *Service) Remove(ctx context.Context, person string) (Change, error) {
	ctx = context.WithoutCancel(ctx)
	user, err := s.find(s.DB.Read(ctx), person)
	if err != nil && !errors.Is(err, errSilent) {
		return Change{}, err
	}
	user.Member = &storage.Member{Removed: true}
	var ended tally
	err = s.DB.Write(ctx, func(tx *storage.Tx) error { return tx.SetMember(user.Address, *user.Member) })
	if err == nil && user.ID != 0 {
		err = s.erase(ctx, user, &ended)
	}
	return Change{s.describe(user), ended.list()}, err
}

func (s *Service) erase(ctx context.Context, user storage.User, ended *tally) error {
	selves, err := s.DB.Read(ctx).Predecessors(user.ID)
	if err != nil {
		return err
	}
	selves = append(selves, user.ID)
	for _, id := range selves {
		if err := s.signOut(ctx, id, ended, func(string) bool { return true }); err != nil {
			return err
		}
	}
	return s.DB.Write(ctx, func(tx *storage.Tx) error {
		for _, id := range selves {
			if err := tx.DeleteUser(id); err != nil {
				return err
			}
		}
		if user.Alias == "" {
			return nil
		}
		// They may write with either address, so both are shut out.
		// A blank user ties the two together, so that allowing one lifts both.
		if err := tx.SetMember(user.Alias, *user.Member); err != nil {
			return err
		}
		blank, err := tx.AddUser(user.Address, time.Now())
		if err != nil {
			return err
		}
		blank.Alias = user.Alias
		return tx.DescribeUser(blank)
	})
}

// Invitation lets in whoever first sends its code.
type Invitation struct {
	Code      string    `json:"code"`
	Links     []string  `json:"links"` // Each opens the bot's chat on one network with the code typed in.
	Servers   []string  `json:"servers,omitempty"`
	ExpiresAt time.Time `json:"expires_at"`
}

// InvitationLife is how long an invitation lasts unless the admin says otherwise.
const InvitationLife = 24 * time.Hour

// Invite makes an invitation to the given servers, or to all.
func (s *Service) Invite(ctx context.Context, servers []string, life time.Duration) (invitation Invitation, err error) {
	if life <= 0 {
		return invitation, errors.New("an invitation must last some time, such as 48h")
	}
	invitation = Invitation{Links: []string{}, ExpiresAt: time.Now().Add(life).Truncate(time.Millisecond)}
	if invitation.Servers, err = s.serverNames(servers); err != nil {
		return invitation, err
	}
	if invitation.Code, err = dispatch.Invite(ctx, s.DB, invitation.Servers, invitation.ExpiresAt); err != nil {
		return invitation, err
	}
	for _, network := range s.Channels {
		if link := network.ChatLink(invitation.Code); link != "" {
			invitation.Links = append(invitation.Links, link)
		}
	}
	return invitation, nil
}

// String words an invitation for a terminal.
func (i Invitation) String() string {
	lines := []string{"To let someone in, have them send the bot this code. It works once, until " +
		i.ExpiresAt.Local().Format("Mon 2 Jan 15:04 MST") + ":", "  " + i.Code}
	for _, link := range i.Links {
		lines = append(lines, "They can open this link, or point their camera at its QR code:", "  "+link, drawQR(link))
	}
	return strings.Join(append(lines, "Their next message: /connect"), "\n")
}
