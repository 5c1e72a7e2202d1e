package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"valet/conversation/dispatch"
	"valet/conversation/signin"
	"valet/storage"
)

// Change is what became of a person.
type Change struct {
	User  User    `json:"user"`
	Ended []Ended `json:"ended"`

	WritesKept bool `json:"writes_kept,omitempty"` // After a removal, the audit still has writes of theirs.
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
	return Change{User: s.describe(user), Ended: ended.list()}, err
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
// The audit of their writes stays unless it is erased. If it fails half-way they are shut out already,
// and it can be repeated.
func (s *Service) Remove(ctx context.Context, person string, erase bool) (Change, error) {
	ctx = context.WithoutCancel(ctx)
	user, err := s.find(s.DB.Read(ctx), person)
	if errors.Is(err, errSilent) {
		err = s.requireKnown(s.DB.Read(ctx), user)
	}
	if err != nil {
		return Change{}, err
	}
	user.Member = &storage.Member{Removed: true}
	var ended tally
	err = s.DB.Write(ctx, func(tx *storage.Tx) error { return tx.SetMember(user.Address, *user.Member) })
	if err == nil && user.ID != 0 {
		err = s.delete(ctx, user, &ended)
	}
	if err == nil && erase {
		err = s.DB.Write(ctx, func(tx *storage.Tx) error { return tx.EraseAudit(user) })
	}
	change := Change{User: s.describe(user), Ended: ended.list()}
	if err == nil {
		change.WritesKept, err = s.DB.Read(ctx).WritesInAudit(user)
	}
	return change, err
}

// requireKnown fails for an address that means nobody to this bot. It is most likely mistyped,
// and the person who was meant would stay in.
func (s *Service) requireKnown(r storage.Reader, silent storage.User) error {
	member, err := r.Member(silent.Address, silent.Address)
	if err != nil || member != nil || s.Bot.Admits(silent) {
		return err
	}
	if audited, err := r.InAudit(silent); err != nil || audited {
		return err
	}
	return fmt.Errorf("nobody was removed: %s has not written to the bot and is not allowed to; see `bot users list`",
		silent.Address)
}

// turnPatience is how long a removal waits for the user's running turn.
const turnPatience = 30 * time.Second

func (s *Service) delete(ctx context.Context, user storage.User, ended *tally) error {
	selves, err := s.DB.Read(ctx).Predecessors(user.ID)
	if err != nil {
		return err
	}
	for _, id := range append(selves, user.ID) {
		if err := s.signOut(ctx, id, ended, signin.EveryServer); err != nil {
			return err
		}
	}
	// A write that is under way reaches the audit only if its turn can still commit.
	waiting, cancel := context.WithTimeout(ctx, turnPatience)
	defer cancel()
	if err := s.Bot.AwaitTurn(waiting, user.ID); err != nil && waiting.Err() == nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *storage.Tx) error { return tx.RemoveUser(user, time.Now()) })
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
