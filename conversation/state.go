package conversation

import (
	"time"

	"valet/conversation/action"
	"valet/conversation/assistant"
	"valet/conversation/form"
)

// state is where one user's conversation stands. It is stored, so it outlives a restart.
//
//	Idle              neither Question nor Calling
//	AwaitingInput     a Question other than an Approval, or Live
//	AwaitingApproval  a Question with an Approval
//	Calling           Calling for a write; a read needs no record, as its message stays in the inbox
//	AwaitingSignIn    a pending attempt, which oauthflow keeps, so that other talk never loses it
type state struct {
	Question *question `json:"question,omitempty"`
	Calling  *calling  `json:"calling,omitempty"`

	Picks  []pick `json:"picks,omitempty"`  // The entries of the last numbered list.
	More   *more  `json:"more,omitempty"`   // What /more continues.
	Paused bool   `json:"paused,omitempty"` // The model's loop waits for a sign-in.

	// Live says that a running call has asked a question, and reads the answer itself.
	Live bool `json:"live,omitempty"`
	// Unasked counts the writes of the current request that ran on a standing yes.
	Unasked int `json:"unasked,omitempty"`
	// Interrupted says that the /cancel in the inbox has stopped something, and had its answer.
	Interrupted bool `json:"interrupted,omitempty"`
}

// question is the one open question. Exactly one of its last group of fields is set.
type question struct {
	ID      string    `json:"id"` // That of the reply that asks it.
	AskedAt time.Time `json:"asked_at"`

	// For a question that takes a yes: its words, to check a quotation against,
	// and whether foreign text has been shown since, which might have asked for a yes of its own.
	Words  string `json:"words,omitempty"`
	Buried bool   `json:"buried,omitempty"`

	Approval   *approval         `json:"approval,omitempty"`
	Form       *openForm         `json:"form,omitempty"`
	Ambiguity  *action.Ambiguity `json:"ambiguity,omitempty"`
	ZoneFor    *string           `json:"zone_for,omitempty"`   // The /every that waits for a time zone.
	Disclosure []assistant.Call  `json:"disclosure,omitempty"` // The model's calls that could pass on a server's data.
	Forget     bool              `json:"forget,omitempty"`
}

// approval is one or more writes that run in order after a yes.
type approval struct {
	Writes []write `json:"writes"`
}

type write struct {
	action.Proposal
	ModelID string `json:"model_id,omitempty"` // The model's name for a call that it proposed.
	Warning string `json:"warning,omitempty"`  // It repeats a write whose outcome is unknown.

	flows []assistant.Flow // They matter only if no question shows the arguments.
}

// calling is committed before a write leaves. Finding it at the start of a turn means that we crashed.
type calling struct {
	Item     string          `json:"item"`   // The Ref of the item whose turn sent it.
	Writes   []write         `json:"writes"` // The one that left, then those that had yet to.
	Approval action.Approval `json:"approval"`
}

// openForm is a form and what it is being filled in for.
type openForm struct {
	Form    *form.Form `json:"form"`
	Purpose purpose    `json:"purpose"`
	Server  string     `json:"server"`
	Name    string     `json:"name"` // Of the tool, prompt or template.
}

type purpose string

const (
	forCall     purpose = "call"
	forPrompt   purpose = "prompt"
	forTemplate purpose = "template"
	forProblem  purpose = "problem" // The three questions of /feedback.
	forReport   purpose = "report"  // What else the server's feedback tool requires.
)

// pick is an entry of a numbered list.
type pick struct {
	Title   string `json:"title"`
	Command string `json:"command"`
	Typed   bool   `json:"typed,omitempty"` // The user wrote the command, and only chooses its server.
}

// more is the next page of a list, or of the held result.
type more struct {
	Command string `json:"command,omitempty"`
	Name    string `json:"name,omitempty"` // Of the tool whose result is held.
	Page    int    `json:"page,omitempty"`
}

const (
	// approvalLife is how long a yes is taken without showing the question again.
	approvalLife = 10 * time.Minute
	// inputLife is how long any text counts as the answer to a question.
	inputLife = 30 * time.Minute
	// stateLife is how long approvals, lists and held results are kept at all.
	stateLife = 24 * time.Hour
	// lateAfter is the age at which a request is no longer carried out.
	lateAfter = time.Hour
)

func (s *state) idle() bool {
	return s.Question == nil && s.Calling == nil && s.Picks == nil && s.More == nil && !s.Paused && !s.Live && s.Unasked == 0 && !s.Interrupted
}

// expire closes a question whose time is up.
func (s *state) expire(now time.Time) {
	q, life := s.Question, inputLife
	if q != nil && q.Approval != nil {
		life = stateLife
	}
	if q != nil && now.Sub(q.AskedAt) > life {
		s.Question = nil
	}
}

// takesYes reports whether the question is one whose yes cannot be taken back.
func (q *question) takesYes() bool { return q.Approval != nil || q.Disclosure != nil || q.Forget }

// bury records that foreign text has been shown since the open question, so that a yes is asked for again.
func (s *state) bury() {
	if q := s.Question; q != nil && q.takesYes() {
		q.Buried = true
	}
}

// expects reports whether text, which is no command, is an answer or a pick.
func (s *state) expects(text string) bool {
	switch q := s.Question; {
	case s.Live:
		return true
	case q == nil:
		return s.picked(text) != nil
	case q.Approval != nil && q.Approval.workspaces() != nil:
		return readVerdict(text) != unclear || q.Approval.workspaceNumber(text) > 0
	case q.takesYes():
		return readVerdict(text) != unclear
	}
	return true
}

// picked returns the entry that text gives the number or the title of.
func (s *state) picked(text string) *pick {
	if n := choose(text, s.Picks, func(p pick) string { return p.Title }); n > 0 && n <= len(s.Picks) {
		return &s.Picks[n-1]
	}
	return nil
}
