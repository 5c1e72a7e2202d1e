package conversation

import (
	"bytes"
	"context"
	"time"

	"valet/conversation/action"
	"valet/conversation/schedule"
)

const profileDocument = "profile"

// profile is what lasts about a user, besides their sign-ins, history and schedules.
type profile struct {
	Zone    string            `json:"zone,omitempty"`
	Open    map[string]string `json:"open,omitempty"` // The address of each connected server that has no sign-in.
	Always  []standing        `json:"always,omitempty"`
	Trusted []trust           `json:"trusted,omitempty"`

	Unsettled   []unsettled  `json:"unsettled,omitempty"`
	Unconfirmed *action.Call `json:"unconfirmed,omitempty"` // Feedback that may or may not have arrived.
	Receipts    []receipt    `json:"receipts,omitempty"`

	stored []byte
}

// loadProfile returns the user's profile. Changes to it are saved with the turn.
func (t *turn) loadProfile(ctx context.Context) (*profile, error) {
	if t.profile == nil {
		stored, err := t.document(ctx, profileDocument)
		if err != nil {
			return nil, err
		}
		p, err := decode[profile](stored)
		if err != nil {
			return nil, err
		}
		p.stored, t.profile = encode(p), &p
	}
	return t.profile, nil
}

func (t *turn) saveProfile() {
	if p := t.profile; p != nil {
		if encoded := encode(p); !bytes.Equal(encoded, p.stored) {
			p.stored = encoded
			t.keep(profileDocument, encoded, forGood)
		}
	}
}

// location returns the user's time zone, or UTC until they have named one.
func (p *profile) location() *time.Location { return zoneNamed(p.Zone) }

func zoneNamed(name string) *time.Location {
	if name != "" {
		if zone, err := schedule.Zone(name); err == nil {
			return zone
		}
	}
	return time.UTC
}

// clock words a moment in the user's time zone.
func (p *profile) clock(at time.Time) string {
	return at.In(p.location()).Format("Mon 2 Jan at 15:04 MST")
}
