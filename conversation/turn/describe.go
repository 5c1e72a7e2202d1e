package turn

import (
	"cmp"
	"errors"
	"math"
	"net/http"

	"valet/channel"
	"valet/conversation/action"
	"valet/conversation/assistant"
	"valet/conversation/assistant/llm"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/internal/config"
	"valet/internal/locale"
	"valet/mcpclient"
	"valet/oauthflow"
)

// ServerOf returns the server that an error concerns, or nil.
func ServerOf(err error) *config.Server {
	if failure, ok := errors.AsType[*action.Error](err); ok {
		return failure.Server
	}
	return nil
}

// NeedsSignIn reports whether only a new or wider sign-in can get past err.
func NeedsSignIn(err error) bool {
	_, needed := SignInFor(err)
	return needed
}

// SignInFor returns the sign-in that can get past err, if one can.
func SignInFor(err error) (step SignIn, ok bool) {
	step.Server = ServerOf(err)
	failure, refused := errors.AsType[*mcpclient.Error](err)
	switch {
	case step.Server == nil:
	case errors.Is(err, oauthflow.ErrNotConnected):
		step.Reason = phrase.NotConnected(step.Server.Title)
	case errors.Is(err, oauthflow.ErrSignInNeeded):
		step.Reason = phrase.SignInEnded(step.Server.Title)
	case refused && failure.Kind == mcpclient.Unauthorized:
		step.Reason, step.Challenge = phrase.SignInRejected(step.Server.Title), failure.Challenge
		if step.Challenge == nil {
			step.Challenge = []string{""} // Even a bare 401 shows that the server has a sign-in.
		}
	case refused && failure.Kind == mcpclient.NeedsScope:
		step.Reason, step.Challenge = phrase.NeedsScope(step.Server.Title), failure.Challenge
	}
	return step, !step.Reason.IsZero()
}

// Describe words an error. It says nothing of one that is the bot's own, such as the database's.
func Describe(err error) phrase.Text {
	server := ServerOf(err)
	if signIn, ok := SignInFor(err); ok {
		return signIn.Reason.Then(phrase.SendConnect(server.Name))
	}
	if failure, ok := errors.AsType[*action.ContextError](err); ok {
		heading := phrase.NoContext(server.Title, render.Name(failure.Tool))
		return phrase.Lines(heading, Opening(failure.Refusal), contextCause(server, failure))
	}
	if refusal, ok := errors.AsType[*action.AccountError](err); ok && refusal.Account.Label() == "" {
		return phrase.AccountUnreadable(server.Title).Then(phrase.RunDoctor(server.Name))
	} else if ok {
		found := phrase.AccountNotAllowed(server.Title, refusal.Account.Label())
		if w := refusal.Instead; w != nil {
			command := "/call " + server.Name + " " + server.Context.Switch + " " + render.Line(w.ID, 200)
			return found.Then(phrase.UseAllowedWorkspace(w.Name, command))
		}
		return found.Then(phrase.UseAllowedAccount(server.Name))
	}
	if refusal, ok := errors.AsType[*action.WorkspaceError](err); ok {
		return phrase.WorkspaceNotAllowed(refusal.Name)
	}
	if failure, ok := errors.AsType[*action.SwitchError](err); ok {
		return phrase.Lines(phrase.NotSwitched(server.Title, failure.To.Name), Opening(failure.Answer))
	}
	if refusal, ok := errors.AsType[phrase.Refusal](err); ok { // A ContextError may wrap one, and comes first.
		return *refusal.Text
	}
	if failure, ok := errors.AsType[*mcpclient.Error](err); ok && server != nil {
		cause, next := ServerTrouble(server, failure)
		return phrase.Lines(cause.Then(next), quoteDetail(failure))
	}
	if failure, ok := errors.AsType[*llm.Error](err); ok {
		return modelTrouble(failure)
	}
	switch {
	case errors.Is(err, action.ErrNoSuchTool):
		return phrase.ToolGone(server.Title, server.Name)
	case errors.Is(err, action.ErrNotInRole):
		return phrase.NotInRole(server.Title)
	case errors.Is(err, action.ErrToolChanged):
		return phrase.ToolChanged
	case errors.Is(err, action.ErrNotARead):
		return phrase.NoLongerARead
	}
	return phrase.Text{}
}

// quoteDetail says more of a failure, unless that would only repeat its status.
func quoteDetail(failure *mcpclient.Error) phrase.Text {
	why := phrase.WhyNoAnswer(failure)
	if why.IsZero() && (failure.Detail == "" || failure.Detail == http.StatusText(failure.Status)) {
		return phrase.Text{}
	}
	return phrase.Rendered(func(language locale.Language) channel.Text {
		return render.Quote(render.Line(cmp.Or(why.In(language), failure.Detail), 300))
	})
}

func contextCause(server *config.Server, e *action.ContextError) phrase.Text {
	setting := "servers." + server.Name + ".context." + e.Setting
	switch {
	case e.Setting == "":
		return Describe(&action.Error{Server: server, Err: e.Err})
	case e.Err != nil:
		return phrase.NoContextTool(setting)
	}
	return phrase.CheckAccount(server.Title, setting)
}

// ServerTrouble words a failed request as its cause and the next step.
func ServerTrouble(server *config.Server, e *mcpclient.Error) (cause, next phrase.Text) {
	name, step := server.Title, phrase.Verbatim(render.Name(e.Step))
	if e.Status != 0 {
		step = phrase.AtStep(e.Status, render.Name(e.Step))
	}
	switch e.Kind {
	case mcpclient.Forbidden:
		return phrase.Forbidden(name, step), phrase.AskForAccess
	case mcpclient.NoToken:
		if errors.Is(e, oauthflow.ErrClientRefused) {
			return phrase.ClientRefused(name), phrase.OnlyAdminHelps(server.Name)
		}
		return phrase.CannotRenew(name), phrase.StillSignedIn
	case mcpclient.Unavailable:
		return phrase.NotAnswering(name, step), phrase.TryLater
	case mcpclient.Timeout:
		return phrase.TookTooLong(name, step), phrase.TryOrAskLess
	case mcpclient.RateLimited, mcpclient.Busy:
		return phrase.ServerBusy(name), phrase.TryIn(max(1, int(math.Ceil(e.RetryAfter.Minutes()))))
	case mcpclient.TooLarge:
		return phrase.AnswerTooLarge(name, step), phrase.AskForLess
	case mcpclient.Blocked:
		return phrase.AddressBlocked(name), phrase.RunDoctor(server.Name)
	case mcpclient.Cancelled:
		return phrase.CallCancelled, phrase.SendAgain
	case mcpclient.OldTransport:
		return phrase.OldTransport(name), phrase.NeedsNewAddress
	}
	return phrase.AnswerUnusable(name, step), phrase.RunDoctor(server.Name)
}

func modelTrouble(e *llm.Error) phrase.Text {
	switch e.Kind {
	case llm.RateLimited:
		return phrase.ModelBusy.Then(phrase.CommandsStillWork)
	case llm.OutOfCredit:
		return phrase.ModelOutOfCredit.Then(phrase.CommandsStillWork)
	case llm.BadKey, llm.Rejected:
		return phrase.ModelRejects.Then(phrase.CommandsStillWork)
	case llm.Refused:
		return phrase.ModelDeclines
	case llm.Truncated:
		return phrase.ModelCutOff
	case llm.Malformed:
		return phrase.ModelMalformed.Then(phrase.CommandsStillWork)
	case llm.TooManySteps:
		return phrase.ModelTooManySteps
	case llm.OverBudget:
		return phrase.ModelOverBudget.Then(phrase.CommandsStillWork)
	case llm.TooLong:
		return phrase.ModelTooLong
	}
	return phrase.ModelUnreachable.Then(phrase.CommandsStillWork)
}

// Unusable says why the bot does not act on a message of some kind. It returns nil for the kinds that it reads.
func Unusable(kind channel.Kind) error {
	switch kind {
	case channel.Typed, channel.Button, channel.Reaction:
		return nil
	case channel.Edit:
		return phrase.NoEdits.Err()
	case channel.Forward:
		return phrase.NoForwards.Err()
	case channel.Contact:
		return phrase.NoContacts.Err()
	case channel.Sticker:
		return phrase.NoStickers.Err()
	case channel.Location:
		return phrase.NoLocations.Err()
	}
	return phrase.NoSuchKind.Err()
}

// ActingAs words an account as " as Alice, for Heron Labs", or as much of that as is known.
func ActingAs(a interpret.Account) phrase.Text {
	switch hasWorkspaces := a.Workspaces != nil; {
	case a.Person != "" && a.Name != "" && hasWorkspaces:
		return phrase.AsPersonInWorkspace(a.Person, a.Name)
	case a.Person != "" && a.Name != "":
		return phrase.AsPersonFor(a.Person, a.Name)
	case a.Person != "":
		return phrase.AsPerson(a.Person)
	case a.Name != "" && hasWorkspaces:
		return phrase.InWorkspace(a.Name)
	case a.Name != "":
		return phrase.ForAccount(a.Name)
	}
	return phrase.Text{}
}

// Workspaces lists an account's workspaces, where a token reaches more than one.
func Workspaces(a interpret.Account, row func(number int, name phrase.Text) phrase.Text) phrase.Text {
	if len(a.Workspaces) < 2 {
		return phrase.Text{}
	}
	rows := []phrase.Text{phrase.Workspaces}
	for i, w := range a.Workspaces {
		name := phrase.Verbatim(w.Name)
		if w.Active {
			name = phrase.ActiveWorkspace(w.Name)
		}
		rows = append(rows, row(i+1, name))
	}
	return phrase.Rows(rows)
}

// DataFlow words a flow of data from one server to another.
func (t *Turn) DataFlow(flow assistant.Flow) phrase.Text {
	from, to := t.Servers.EvenIfGone(flow.From).Title, t.Servers.EvenIfGone(flow.To).Title
	if flow.OpenWorld {
		return phrase.DataFlowBeyond(from, to)
	}
	return phrase.DataFlow(from, to)
}
