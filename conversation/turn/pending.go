package turn

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"valet/conversation/action"
	"valet/conversation/assistant"
	"valet/conversation/form"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
)

// Pending is the one thing that a conversation waits for: a Question, a Menu or a Calling.
type Pending interface{ pending() string }

// Question is something that the user has been asked.
type Question interface {
	Pending
	answer(context.Context, Answers) (Step, error)
}

// Answer calls the method of handlers that takes q's kind of question.
func Answer(ctx context.Context, q Question, handlers Answers) (Step, error) {
	return q.answer(ctx, handlers)
}

// Answers has a method for each kind of Question, so a new kind does not compile until the machine handles it.
type Answers interface {
	Approval(context.Context, Approval) (Step, error)
	Disclosure(context.Context, Disclosure) (Step, error)
	Forget(context.Context, Forget) (Step, error)
	Form(context.Context, Form) (Step, error)
	Ambiguity(context.Context, Ambiguity) (Step, error)
	Zone(context.Context, Zone) (Step, error)
	Plan(context.Context, Plan) (Step, error)
}

type (
	// Approval asks about one or more writes that run in order after a yes.
	Approval struct {
		Writes []Write `json:"writes"`
	}

	// Disclosure asks about the model's calls that could pass on a server's data.
	Disclosure struct{ Calls []assistant.Call }

	// Forget asks whether to erase the user.
	Forget struct{}

	// Form asks for an argument.
	Form struct {
		Form    *form.Form `json:"form"`
		Purpose Purpose    `json:"purpose"`
		Server  string     `json:"server"`
		Name    string     `json:"name"` // Of the tool, prompt or template.

		Filled  []interpret.Filled `json:"filled,omitempty"`  // The values that the bot has chosen.
		Offered []interpret.Filled `json:"offered,omitempty"` // The records that a number picks as the answer.
		Sought  string             `json:"sought,omitempty"`  // The name that it was set aside to look up.
		// Typed holds the names that were typed for ids, by argument, until their questions' turn.
		Typed map[string]string `json:"typed,omitempty"`
		// Connection is the one whose records were picked. In another account their ids may be others'.
		Connection string `json:"connection,omitempty"`

		MustAsk      bool `json:"must_ask,omitempty"`      // No standing yes covers it.
		OffersShared bool `json:"offers_shared,omitempty"` // A yes answers with what the user shared before.
	}

	// Ambiguity passes on a server's question about an argument.
	Ambiguity struct {
		Call action.Call `json:"call"`
		interpret.Ambiguity
		// Chosen is the user's answer, kept while they are asked which argument it is for.
		Chosen *interpret.Candidate `json:"answer,omitempty"`
	}

	// Zone asks for the time zone that a schedule needs.
	Zone struct {
		Then  Schedule
		Alone bool `json:",omitzero"` // No schedule waits for it.
	}

	// Plan asks whether to store a schedule, reminder or watch that the model has proposed.
	Plan struct {
		From  Schedule
		Shown json.RawMessage // What From came to when it was shown, which is what a yes stores.
	}

	// Menu is a numbered list. Unlike a question, it is dropped without a word.
	Menu struct {
		Picks []Pick
		Next  *List // What /more continues with.
		// Waiting is a request that met no connection, and goes on after a /connect that comes next.
		Waiting StoredIntent `json:",omitzero"`
		Record  *OpenRecord  `json:",omitempty"` // Set if the picks are the tools that act on it.
		IsNews  bool         `json:",omitzero"`  // A watch left it, so the next may replace it.
		// More is the next page of the records that are offered, or that the open one was picked from.
		More *Page `json:",omitempty"`
	}

	// Calling is committed before a write leaves. Finding it at the start of a turn means that the bot crashed.
	Calling struct {
		Item     string          `json:"item"`   // The Ref of the item whose turn sent it.
		Writes   []Write         `json:"writes"` // The one that left, then those that had yet to.
		Approval action.Approval `json:"approval"`
	}
)

// The names are stored.
func (Approval) pending() string   { return "approval" }
func (Disclosure) pending() string { return "disclosure" }
func (Forget) pending() string     { return "forget" }
func (Form) pending() string       { return "form" }
func (Ambiguity) pending() string  { return "ambiguity" }
func (Zone) pending() string       { return "zone" }
func (Plan) pending() string       { return "plan" }
func (Menu) pending() string       { return "menu" }
func (Calling) pending() string    { return "calling" }

var pendings = []Pending{Approval{}, Disclosure{}, Forget{}, Form{}, Ambiguity{}, Zone{}, Plan{}, Menu{}, Calling{}}

func (q Approval) answer(ctx context.Context, a Answers) (Step, error)   { return a.Approval(ctx, q) }
func (q Disclosure) answer(ctx context.Context, a Answers) (Step, error) { return a.Disclosure(ctx, q) }
func (q Forget) answer(ctx context.Context, a Answers) (Step, error)     { return a.Forget(ctx, q) }
func (q Form) answer(ctx context.Context, a Answers) (Step, error)       { return a.Form(ctx, q) }
func (q Ambiguity) answer(ctx context.Context, a Answers) (Step, error)  { return a.Ambiguity(ctx, q) }
func (q Zone) answer(ctx context.Context, a Answers) (Step, error)       { return a.Zone(ctx, q) }
func (q Plan) answer(ctx context.Context, a Answers) (Step, error)       { return a.Plan(ctx, q) }

// Purpose is what a Form is filled in for.
type Purpose string

// The purposes.
const (
	ForCall     Purpose = "call"
	ForPrompt   Purpose = "prompt"
	ForTemplate Purpose = "template"
	ForProblem  Purpose = "problem"
	ForReport   Purpose = "report"
)

// Intent returns what to do with a complete form's arguments.
func (q Form) Intent(arguments []byte) Intent {
	call := action.Call{Server: q.Server, Tool: q.Name, Arguments: arguments}
	switch q.Purpose {
	case ForPrompt:
		return Prompt{call}
	case ForTemplate:
		return Read{call}
	case ForProblem:
		return Problem{call}
	case ForReport:
		return Report{call}
	}
	return Call{Call: call, From: &q}
}

// HoldsGuess reports whether the bot has chosen or read one of the values, which no standing yes then covers.
func (q *Form) HoldsGuess() bool { return q != nil && (q.Filled != nil || q.Form.HasTypedTimes()) }

// FormOf returns the form that a step asks about or has completed, or nil.
func FormOf(step Step) *Form {
	switch step := step.(type) {
	case Ask:
		if f, ok := step.Question.(Form); ok {
			return &f
		}
	case Do:
		call, _ := step.Intent.(Call)
		return call.From
	}
	return nil
}

// Write is a write on its way from being proposed to being sent.
type Write struct {
	action.Proposal
	ModelID    string  `json:"model_id,omitempty"` // The model's name for a call that it proposed.
	Idempotent bool    `json:"idempotent,omitempty"`
	Repeats    *Repeat `json:"repeats,omitempty"`
	From       *Form   `json:"from,omitempty"` // What an amendment changes, if the user typed the write.
}

// Repeat is an earlier try at a write, whose outcome is unknown.
type Repeat struct {
	At             time.Time
	Found, Missing bool // Whether a read shows its effect, or no record of it. Neither, if no read can tell.
}

// Intent returns what a sign-in that interrupts the write goes on with.
func (w Write) Intent() Intent {
	if w.Origin == action.Model {
		return Consult{}
	}
	return Call{Call: w.Call, Idempotent: w.Idempotent, From: w.From}
}

// AmendedBy reports whether text changes the write's arguments.
func (q Approval) AmendedBy(text string) bool {
	return q.Writes[0].From != nil && q.Writes[0].From.Form.Amends(text)
}

// Switchable returns the first write whose server has several workspaces, or the zero Write.
func (q Approval) Switchable() Write {
	if i := slices.IndexFunc(q.Writes, func(w Write) bool { return len(w.Account.Workspaces) > 1 }); i >= 0 {
		return q.Writes[i]
	}
	return Write{}
}

// WorkspaceNumber returns the number that text gives, or that of the workspace that it names, or 0.
func (q Approval) WorkspaceNumber(text string) int {
	workspaces := q.Switchable().Account.Workspaces
	if workspaces == nil {
		return 0
	}
	return phrase.Choose(text, workspaces, func(w interpret.Workspace) string { return w.Name })
}

// WriteEvent tells a Listener what became of an approved or declined write.
type WriteEvent struct {
	Write    Write
	Approval action.Approval // Empty if the user declined it.
	Report   *action.Report  // Nil if it was not sent. A listener may know better, and amend it.
	Skipped  bool            // It was not sent because the one before it did not go through.

	Verdict func() phrase.Text // The receipt's first line, as Report stands.
	Closing []phrase.Text      // What listeners have to add to the receipt.
}

// Listener hears of writes, and cannot make one.
type Listener func(context.Context, *Turn, *WriteEvent) error
