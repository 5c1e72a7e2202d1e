package admin

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mdp/qrterminal/v3"

	"valet/channel/whatsapp"
	"valet/internal/config"
	"valet/storage"
)

// ErrNoWhatsApp means that there is nothing to pair.
var ErrNoWhatsApp = errors.New("this bot does not run WhatsApp; set whatsapp.enabled and start it with `bot serve`")

// Pairing is the state of the WhatsApp link. Whoever sees QR or Code can link their own account.
type Pairing struct {
	Linked  bool   `json:"linked"`
	Number  string `json:"number,omitempty"`
	QR      string `json:"qr,omitempty"`      // The content of the QR code to scan now.
	Code    string `json:"code,omitempty"`    // The code to type into the phone now.
	Problem string `json:"problem,omitempty"` // Why there is no link and nothing to scan, and what to do.
}

// String tells an admin at a terminal what to do next.
func (p Pairing) String() string {
	switch {
	case p.Problem != "":
		return "WhatsApp is not linked: " + p.Problem
	case p.QR != "":
		return "On the bot's phone, open WhatsApp > Linked devices > Link a device, and scan this:\n" + drawQR(p.QR)
	case p.Code != "":
		return "On the bot's phone, open WhatsApp > Linked devices > Link with phone number, and type: " + p.Code
	case p.Linked:
		return "Linked to " + p.Number + "."
	}
	return ""
}

func drawQR(content string) string {
	var drawing strings.Builder
	qrterminal.GenerateHalfBlock(content, qrterminal.L, &drawing)
	return strings.TrimRight(drawing.String(), "\n")
}

// PairingOf describes the channel's state.
func PairingOf(p whatsapp.Pairing) Pairing {
	pairing := Pairing{Linked: p.Linked, Number: p.Number, QR: p.QR, Code: p.Code}
	if p.Err != nil {
		pairing.Problem = p.Err.Error()
	}
	return pairing
}

// Pairing returns the state of the WhatsApp link. It fails with ErrStopped or ErrNoWhatsApp.
func (s *Service) Pairing(context.Context) (Pairing, error) {
	switch {
	case s.Started.IsZero():
		return Pairing{}, ErrStopped
	case s.WhatsApp == nil:
		return Pairing{}, ErrNoWhatsApp
	}
	return PairingOf(s.WhatsApp.Pairing()), nil
}

// linked reports whether the bot has keys to an account, even if it cannot connect just now.
func (s *Service) linked() bool { return s.WhatsApp != nil && s.WhatsApp.Number() != "" }

// Pair starts pairing, unless a QR code is on offer already. It spares an existing link.
func (s *Service) Pair(ctx context.Context, phone string) error {
	switch now, err := s.Pairing(ctx); {
	case err != nil:
		return err
	case s.linked():
		return errors.New("an account is linked already; `bot pair --relink` logs it out and links another")
	case now.QR != "" && phone == "":
		return nil
	}
	return s.Relink(ctx, phone)
}

// Relink logs out the linked account, if any, and starts pairing: by code if phone is given, else by QR.
func (s *Service) Relink(ctx context.Context, phone string) error {
	if _, err := s.Pairing(ctx); err != nil {
		return err
	}
	if phone != "" {
		address, err := config.Address(phone)
		if err != nil {
			return fmt.Errorf("%q: %w", phone, err)
		}
		number, ok := strings.CutPrefix(address, "whatsapp:+")
		if !ok {
			return fmt.Errorf("%q: expected the bot's own phone number", phone)
		}
		phone = "+" + number
	}
	err := s.WhatsApp.Relink(ctx, phone)
	if errors.Is(err, whatsapp.ErrNotRunning) {
		return fmt.Errorf("%w; pair on the replica that holds it", err)
	} else if err != nil {
		return err
	}
	return s.record(ctx, action("pair", storage.User{}, ""))
}

// Welcome is how to begin once an account is linked.
type Welcome struct {
	Invitation *Invitation `json:"invitation,omitempty"` // Only while nobody has written.
	SelfChat   bool        `json:"self_chat"`
}

// Welcome invites the first user. A bot that has users hands out no code unasked.
func (s *Service) Welcome(ctx context.Context) (Welcome, error) {
	welcome := Welcome{SelfChat: s.Config().WhatsApp.SelfChat}
	users, err := s.DB.Read(ctx).Users(0, 1)
	if err != nil || len(users) > 0 {
		return welcome, err
	}
	invitation, err := s.Invite(ctx, Terms{}, InvitationLife)
	welcome.Invitation = &invitation
	return welcome, err
}

// String words a welcome for a terminal.
func (w Welcome) String() string {
	if w.Invitation == nil {
		return "Everyone's sign-ins are as they were. `bot users invite` lets another person in."
	}
	text := w.Invitation.String()
	if w.SelfChat {
		text += "\nOr send /help in the linked account's \"message yourself\" chat."
	}
	return text
}
