package admin

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"valet/conversation/dispatch"
	"valet/storage"
)

// Invitation lets in whoever first sends its code.
type Invitation struct {
	ID        string    `json:"id"`
	Code      string    `json:"code,omitempty"` // It is not stored, so only a new invitation has it, and its links.
	Links     []string  `json:"links,omitzero"` // Each opens the bot's chat on one network with the code typed in.
	ExpiresAt time.Time `json:"expires_at"`
	Terms
}

func invitationOf(stored storage.Invitation) Invitation {
	return Invitation{ID: stored.ID, ExpiresAt: stored.ExpiresAt, Terms: termsOf(stored.Member)}
}

// InvitationLife is how long an invitation lasts unless the admin says otherwise.
const InvitationLife = 24 * time.Hour

// Invite makes an invitation.
func (s *Service) Invite(ctx context.Context, terms Terms, life time.Duration) (Invitation, error) {
	if life <= 0 {
		return Invitation{}, errors.New("an invitation must last some time, such as 48h")
	}
	member, err := s.apply(terms, storage.Member{})
	if err != nil {
		return Invitation{}, err
	}
	code := dispatch.NewInvitationCode()
	invitation := Invitation{
		ID: storage.InvitationID(code), Code: code, Links: []string{}, Terms: termsOf(member),
		ExpiresAt: time.Now().Add(life).Truncate(time.Millisecond),
	}
	for _, network := range s.Channels {
		if link := network.ChatLink(code); link != "" {
			invitation.Links = append(invitation.Links, link)
		}
	}
	return invitation, s.DB.Write(ctx, func(tx *storage.Tx) error {
		entry := action("invite", storage.User{}, "invitation "+invitation.ID+": "+invitation.Limits())
		return errors.Join(tx.AddInvitation(code, member, invitation.ExpiresAt), tx.AddAudit(entry))
	})
}

// Invitations lists those that still work.
func (s *Service) Invitations(ctx context.Context) ([]Invitation, error) {
	stored, err := s.DB.Read(ctx).Invitations(time.Now())
	open := make([]Invitation, len(stored))
	for i := range stored {
		open[i] = invitationOf(stored[i])
	}
	return open, err
}

// Uninvite cancels an invitation, given its id or its code.
func (s *Service) Uninvite(ctx context.Context, typed string) (Invitation, error) {
	id := strings.ToLower(strings.TrimSpace(typed))
	if code := dispatch.FindInvitationCode(typed); code != "" {
		id = storage.InvitationID(code)
	}
	var cancelled storage.Invitation
	err := s.DB.Write(ctx, func(tx *storage.Tx) (err error) {
		if cancelled, err = tx.CancelInvitation(id, time.Now()); err != nil {
			return err
		}
		return tx.AddAudit(action("uninvite", storage.User{}, "invitation "+id))
	})
	if errors.Is(err, storage.ErrNotFound) {
		err = fmt.Errorf("no open invitation is %q; if it has been used, `bot audit --kind admin` says by whom", id)
	}
	return invitationOf(cancelled), err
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
