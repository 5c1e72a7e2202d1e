package conversation

import (
	"time"

	"valet/conversation/phrase"
	"valet/conversation/turn"
	"valet/internal/config"
)

// stateV1 is the state as format 1 stored it: loose fields, and command lines for what was to be done next.
type stateV1 struct {
	Question *struct {
		ID        string
		AskedAt   time.Time `json:"asked_at"`
		Words     string
		Buried    bool
		Approval  *turn.Approval
		Form      *turn.Form
		Ambiguity *turn.Ambiguity
		ZoneFor   *string `json:"zone_for"`
		Forget    bool
	}
	Calling *turn.Calling
	Picks   []struct {
		Title, Command string
		Typed          bool
	}
	More *struct {
		turn.Page
		Command string
	}
	Live, Interrupted bool
}

func decodeState(encoded []byte) (storedState, error) {
	s, err := turn.Decode[storedState](encoded)
	if err != nil || len(encoded) == 0 || s.Version == stateVersion {
		return s, err
	}
	old, err := turn.Decode[stateV1](encoded)
	s = storedState{Pending: old.pending(), Eliciting: old.Live, Cancelled: old.Interrupted}
	if old.More != nil && old.More.Command == "" {
		s.More = &old.More.Page
	}
	return s, err
}

func (old stateV1) pending() (p pending) {
	q := old.Question
	if q != nil && old.Calling == nil {
		p = pending{ID: q.ID, AskedAt: q.AskedAt, Words: q.Words, Overtaken: q.Buried}
	}
	switch is := &p.Is.Pending; {
	case old.Calling != nil:
		*is = *old.Calling
	case q == nil && old.Picks != nil:
		*is = old.menu()
	case q == nil:
	case q.Approval != nil:
		*is = *q.Approval
	case q.Form != nil:
		*is = *q.Form
	case q.Ambiguity != nil:
		*is = *q.Ambiguity
	case q.ZoneFor != nil:
		*is = turn.Zone{Then: turn.Schedule{Text: *q.ZoneFor}}
	case q.Forget:
		*is = turn.Forget{}
	}
	return p
}

func (old stateV1) menu() (menu turn.Menu) {
	for _, pick := range old.Picks {
		name, arguments, _ := phrase.SplitCommand(pick.Command)
		then := intentV1(name, arguments)
		if find, ok := then.(turn.Find); ok {
			find.Guided = !pick.Typed
			then = find
		}
		menu.Picks = append(menu.Picks, turn.Pick{Title: pick.Title, Then: turn.StoredIntent{Intent: then}})
	}
	if old.More != nil {
		name, arguments, _ := phrase.SplitCommand(old.More.Command)
		if list, ok := intentV1(name, arguments).(turn.List); ok {
			menu.Next = &list
		}
	}
	return menu
}

func intentV1(name, arguments string) turn.Intent {
	switch c := commandNamed(name); {
	case name == "connect":
		return turn.Connect{Server: arguments}
	case name == "disconnect":
		return turn.Disconnect{Server: arguments}
	case c != nil && c.intent != nil:
		return c.intent(arguments)
	}
	return nil
}

// decodeIntent reads what waited for a sign-in, also as format 1 kept it with the attempt.
func decodeIntent(settings *config.Config, encoded []byte) (turn.Intent, error) {
	old, err := turn.Decode[struct {
		Command, Request string
		Assistant        bool
	}](encoded)
	switch {
	case err != nil || len(encoded) == 0:
		return nil, err
	case old.Assistant || old.Request != "":
		return turn.Consult{Request: old.Request}, nil
	case old.Command != "":
		return intentV1(expand(settings, old.Command)), nil
	}
	stored, err := turn.Decode[turn.StoredIntent](encoded) // A call has the same form in both.
	return stored.Intent, err
}
