package conversation

import (
	"context"
	"maps"
	"slices"

	"valet/channel"
	"valet/conversation/render"
	"valet/internal/nearest"
	"valet/storage"
)

// Command is a chat command, as /help and a network's menu show it.
type Command struct {
	Name, Arguments, Help string

	run   func(t *turn, ctx context.Context, arguments string) error
	aside bool // It leaves the open question and list as they are.
}

// Commands lists the chat commands.
func Commands() []Command { return slices.Clone(commands) }

var commands []Command

// The table is filled in here because /help, which is in it, reads it.
func init() {
	commands = []Command{
		{"connect", "[server]", "sign in to a server", (*turn).connect, false},
		{"tools", "[words]", "list or search what you can do", (*turn).listTools, false},
		{"call", "tool [name=value]", "run a tool; I ask for what is missing", (*turn).call, false},
		{"more", "", "show the next page", (*turn).showMore, true},
		{"cancel", "", "stop what is running or open", (*turn).cancel, true},
		{"status", "", "show your connections", (*turn).status, true},
		{"servers", "", "list the servers", (*turn).listServers, false},
		{"resources", "[words]", "list documents", (*turn).listResources, false},
		{"read", "address", "show a document", (*turn).readResource, false},
		{"prompts", "[words]", "list prepared prompts", (*turn).listPrompts, false},
		{"prompt", "name", "show a prompt", (*turn).getPrompt, false},
		{"every", "[when what]", "list or add schedules", (*turn).every, false},
		{"always", "[off]", "list or end your standing approvals", (*turn).listStanding, false},
		{"feedback", "[server]", "report a problem to a server's makers", (*turn).feedback, false},
		{"new", "", "start a fresh conversation", (*turn).clearHistory, false},
		{"disconnect", "[server]", "sign out of a server", (*turn).disconnect, false},
		{"forget", "", "sign out everywhere and delete your data", (*turn).askForget, false},
		{"help", "", "show this list", (*turn).help, true},
	}
}

func commandNamed(name string) *Command {
	if name == "start" || name == "" { // Telegram's first message, and a lone slash.
		name = "help"
	}
	if i := slices.IndexFunc(commands, func(c Command) bool { return c.Name == name }); i >= 0 {
		return &commands[i]
	}
	return nil
}

// expand returns a command line's name and arguments, seeing through an admin's shortcut.
func (t *turn) expand(line string) (name, arguments string) {
	name, arguments, _ = splitCommand(line)
	if shortcut := t.settings.Shortcuts[name]; shortcut != "" && commandNamed(name) == nil {
		name, arguments, _ = splitCommand(shortcut + " " + arguments)
	}
	return name, arguments
}

func (t *turn) command(ctx context.Context, line string) error {
	name, arguments := t.expand(line)
	c := commandNamed(name)
	if c == nil {
		names := slices.Sorted(maps.Keys(t.settings.Shortcuts))
		for _, known := range commands {
			names = append(names, known.Name)
		}
		if meant, ok := nearest.Name(name, names); ok {
			return refuse("I don't know /%s. Did you mean /%s?", render.Line(name, 40), meant)
		}
		return refuse("I don't know /%s. Send /help for the commands.", render.Line(name, 40))
	}
	if !c.aside {
		t.newRequest()
	}
	t.resume = resume{Command: line}
	return c.run(t, ctx, arguments)
}

func (t *turn) help(context.Context, string) error {
	t.say("I'm %s. I work in your own accounts, and ask before I change anything.", t.settings.Name)
	if t.settings.Model != nil {
		t.say("Ask in your own words, or use a command:")
	}
	var list []channel.Text
	for _, c := range commands {
		list = append(list, plain("%s: %s", trim("/"+c.Name+" "+c.Arguments), c.Help))
	}
	for _, name := range slices.Sorted(maps.Keys(t.settings.Shortcuts)) {
		list = append(list, plain("/%s: short for %s", name, t.settings.Shortcuts[name]))
	}
	t.paragraph(list...)
	return nil
}

// cancel closes what is open. What was running has been interrupted, and has said so, by now.
func (t *turn) cancel(ctx context.Context, _ string) error {
	pending, err := t.flow.Pending(context.WithoutCancel(ctx), t.User.ID)
	if err != nil {
		return err
	}
	waiting, err := t.flow.HoldsRequest(context.WithoutCancel(ctx), t.User.ID)
	if err != nil {
		return err
	}
	cancelSignIns := func(tx *storage.Tx) error { return t.flow.Cancel(tx, t.User.ID) }
	switch q := t.state.Question; {
	case q != nil && q.Approval != nil:
		t.say("Cancelled; nothing was written.")
	case q == nil && t.state.Interrupted: // The turn that was stopped has answered.
	case q == nil && len(pending) > 0:
		t.say("Cancelled the sign-in; its link no longer works.")
		t.Stage(cancelSignIns)
	case q == nil && waiting:
		t.say("Cancelled the request that was waiting for a sign-in.")
		t.Stage(cancelSignIns)
	case q != nil:
		t.say("Cancelled.")
	default:
		t.say("There is nothing to cancel.")
	}
	t.state = state{}
	return nil
}

// onPlainText handles words that are neither a command nor an answer.
func (t *turn) onPlainText(ctx context.Context) error {
	m := t.Message
	switch {
	case t.meantAsCommand(m.Text):
		return t.command(ctx, "/"+m.Text)
	case t.settings.Model != nil && (m.Text != "" || m.Attachment != nil):
		return t.askAssistant(ctx)
	case m.Attachment != nil && m.Attachment.Voice:
		return errCannotListen
	case m.Attachment != nil:
		return t.refuseFile(ctx)
	case readVerdict(m.Text) != unclear:
		return refuse("I have no question open, so I did nothing.")
	}
	return t.pointOnward(ctx, m.Text)
}

// meantAsCommand reports whether text is a command without its slash: "Help", or "connect crm".
// Where a model could read it instead, only "more" after a page counts.
func (t *turn) meantAsCommand(text string) bool {
	name, rest := firstWord(text)
	name = bare(name)
	if t.settings.Model != nil {
		return name == "more" && rest == "" && t.state.More != nil
	}
	return name != "" && commandNamed(name) != nil && (rest == "" || t.serverNamed(rest) != nil)
}
