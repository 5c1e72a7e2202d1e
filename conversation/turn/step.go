package turn

import (
	"valet/conversation/action"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/internal/config"
	"valet/storage"
)

// Step is what a handler wants to happen next.
type Step interface{ step() }

type (
	// Done ends the turn.
	Done struct{}

	// Ask sends what has been said as the open question.
	Ask struct {
		Question Question
		Choices  []phrase.Button
	}

	// Again keeps a question open after an answer that was no good.
	Again struct{ Reason error }

	// Offer leaves a numbered list to pick from.
	Offer struct{ Menu Menu }

	// Do goes on with other work. If that needs a sign-in, it is done afterwards.
	Do struct{ Intent Intent }

	// SignIn sends a link.
	SignIn struct {
		Server    *config.Server
		Reason    phrase.Text // Why, unless the user asked for it.
		Challenge []string    // The server's, if it refused a request.
		Then      Intent      // Nil if nothing waits for it.
	}

	// Propose asks for a yes to writes, unless standing ones cover them all.
	Propose struct {
		Writes  []Write
		MustAsk bool
		// Instead, if set, takes the place of running them on a standing yes.
		Instead func() (Step, error)
	}

	// SetAside takes a step in the middle of a form, which comes back when that work ends.
	SetAside struct {
		Form Form
		Then Step
	}

	// Continue lets the model go on in a turn of its own, so that a crash there cannot repeat a write.
	Continue struct{}
)

// AskAgain is how a handler passes on the error that an answer met.
func AskAgain(reason error) (Step, error) { return Again{reason}, nil }

func (Done) step()     {}
func (Ask) step()      {}
func (Again) step()    {}
func (Offer) step()    {}
func (Do) step()       {}
func (SignIn) step()   {}
func (Propose) step()  {}
func (SetAside) step() {}
func (Continue) step() {}

// Intent is something to do, in a form that can wait in a list, a question or a sign-in.
type Intent interface{ intent() string }

// Kind is one of the lists in a server's catalog.
type Kind string

// The lists.
const (
	Tools     Kind = "tools"
	Resources Kind = "resources"
	Prompts   Kind = "prompts"
)

// Text is always what the user typed after a command, and may start with a server's name unless Server is set.
type (
	// Connect signs in to a server.
	Connect struct {
		Server string
		Then   StoredIntent `json:",omitzero"`
	}

	// Disconnect signs out of one.
	Disconnect struct{ Server string }

	// List shows a page of tools, resources or prompts.
	List struct {
		Kind    Kind
		Text    string
		Earlier []Pick // Those of the pages before.
	}

	// Find uses a tool, resource or prompt by its name.
	Find struct {
		Kind         Kind
		Server, Text string
		Guided       bool // It was picked from a list, so its form also offers the optional arguments.
	}

	// Call runs a tool.
	Call struct {
		action.Call
		Idempotent bool  // A key in its arguments keeps it from taking effect twice.
		From       *Form `json:",omitempty"` // The form that it was filled in with, if any.
	}

	// Open shows a record. Result numbers a held result, and Place is an index into its records.
	Open struct{ Result, Place int }

	// Rerun makes an earlier call again: the last one, or one that the user has saved.
	Rerun struct {
		action.Call
		Changes string // Further name=value, as typed.
		MustAsk bool
	}

	// Act starts a tool on the open record.
	Act struct {
		Server, Tool string
		Connection   string // That the record came through.
		Arguments    []interpret.Filled
		Writes       bool `json:",omitzero"`
	}

	// Read shows the resource at a template's address, with the arguments in its blanks.
	Read struct{ action.Call }

	// Prompt shows a prompt.
	Prompt struct{ action.Call }

	// Consult lets the model go on with a request, or asks it afresh if other talk has moved its history on.
	Consult struct {
		Request string // Empty for whichever is the current one.
		Begun   bool   `json:",omitzero"` // It may have written already, so it is never asked afresh.
	}

	// Schedule lists, adds or removes schedules of one kind. Text is what follows /every, /remind or /watch.
	Schedule struct {
		Kind         storage.ScheduleKind `json:",omitzero"`
		Server, Text string
		// Proposed says that the model wrote Text. It can then only add, and nothing runs or is stored before a yes.
		Proposed bool `json:",omitzero"`
	}

	// Feedback starts a report to a server's makers.
	Feedback struct{ Server, Text string }

	// Problem fits the answers to Feedback's questions to the server's own form.
	Problem struct{ action.Call }

	// Report sends that form.
	Report struct{ action.Call }
)

// The names are stored.
func (Connect) intent() string    { return "connect" }
func (Disconnect) intent() string { return "disconnect" }
func (List) intent() string       { return "list" }
func (Find) intent() string       { return "find" }
func (Call) intent() string       { return "call" }
func (Rerun) intent() string      { return "rerun" }
func (Open) intent() string       { return "open" }
func (Act) intent() string        { return "act" }
func (Read) intent() string       { return "read" }
func (Prompt) intent() string     { return "prompt" }
func (Consult) intent() string    { return "consult" }
func (Schedule) intent() string   { return "schedule" }
func (Feedback) intent() string   { return "feedback" }
func (Problem) intent() string    { return "problem" }
func (Report) intent() string     { return "report" }

// Intents holds one of each kind.
var Intents = []Intent{
	Connect{}, Disconnect{}, List{}, Find{}, Call{}, Rerun{}, Open{}, Act{}, Read{}, Prompt{},
	Consult{}, Schedule{}, Feedback{}, Problem{}, Report{},
}
