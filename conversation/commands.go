package conversation

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"valet/conversation/browse"
	"valet/conversation/chat"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/schedule"
	"valet/conversation/signin"
	"valet/conversation/tools"
	"valet/conversation/turn"
	"valet/internal/config"
	"valet/internal/nearest"
	"valet/storage"
)

// Command is a chat command, as /help and a network's menu show it.
type Command struct {
	Name            string
	Arguments, Help phrase.Text

	on event // By default command. A glance leaves the open question or list as it is.
	// A command that may have to wait for a sign-in or a choice has an intent. Any other has run.
	intent func(arguments string) turn.Intent
	run    func(r *router, ctx context.Context, arguments string) (turn.Step, error)
}

// Commands lists the chat commands.
func Commands() []Command { return slices.Clone(commands) }

var commands []Command

// The table is filled in here because /help, which is in it, reads it.
func init() {
	list := func(kind turn.Kind) func(string) turn.Intent {
		return func(text string) turn.Intent { return turn.List{Kind: kind, Text: text} }
	}
	find := func(kind turn.Kind) func(string) turn.Intent {
		return func(text string) turn.Intent { return turn.Find{Kind: kind, Text: text} }
	}
	timed := func(kind storage.ScheduleKind) func(string) turn.Intent {
		return func(text string) turn.Intent { return turn.Schedule{Kind: kind, Text: text} }
	}
	feedback := func(text string) turn.Intent { return turn.Feedback{Text: text} }
	commands = []Command{
		{Name: "connect", Arguments: phrase.TakesServer, Help: phrase.HelpConnect, run: (*router).connect},
		{Name: "tools", Arguments: phrase.TakesWords, Help: phrase.HelpTools, on: lookUp, intent: list(turn.Tools)},
		{Name: "call", Arguments: phrase.TakesTool, Help: phrase.HelpCall, on: lookUp, intent: find(turn.Tools)},
		{Name: "more", Help: phrase.HelpMore, on: glance, run: (*router).more},
		{Name: "raw", Help: phrase.HelpRaw, on: glance, run: withTurn(raw)},
		{Name: "again", Arguments: phrase.TakesChanges, Help: phrase.HelpAgain, on: lookUp, run: withTurn(tools.Again)},
		{Name: "save", Arguments: phrase.TakesOwnName, Help: phrase.HelpSave, on: glance, run: withTurn(save)},
		{Name: "cancel", Help: phrase.HelpCancel, on: cancel},
		{Name: "status", Help: phrase.HelpStatus, on: glance, run: (*router).status},
		{Name: "servers", Help: phrase.HelpServers, on: lookUp, run: withTurn(browse.Servers)},
		{Name: "resources", Arguments: phrase.TakesWords, Help: phrase.HelpResources,
			on: lookUp, intent: list(turn.Resources)},
		{Name: "read", Arguments: phrase.TakesAddress, Help: phrase.HelpRead, on: lookUp, intent: find(turn.Resources)},
		{Name: "prompts", Arguments: phrase.TakesWords, Help: phrase.HelpPrompts,
			on: lookUp, intent: list(turn.Prompts)},
		{Name: "prompt", Arguments: phrase.TakesName, Help: phrase.HelpPrompt, on: lookUp, intent: find(turn.Prompts)},
		{Name: "every", Arguments: phrase.TakesSchedule, Help: phrase.HelpEvery,
			on: lookUp, intent: timed(storage.Repeat)},
		{Name: "remind", Arguments: phrase.TakesSchedule, Help: phrase.HelpRemind,
			on: lookUp, intent: timed(storage.Reminder)},
		{Name: "watch", Arguments: phrase.TakesWatch, Help: phrase.HelpWatch,
			on: lookUp, intent: timed(storage.Watch)},
		{Name: "zone", Arguments: phrase.TakesPlace, Help: phrase.HelpZone,
			on: lookUp, run: withTurn(schedule.Zone)},
		{Name: "language", Arguments: phrase.TakesLanguage, Help: phrase.HelpLanguage,
			on: glance, run: (*router).language},
		{Name: "always", Arguments: phrase.TakesOff, Help: phrase.HelpAlways, run: withTurn(tools.Always)},
		{Name: "feedback", Arguments: phrase.TakesServer, Help: phrase.HelpFeedback, intent: feedback},
		{Name: "new", Help: phrase.HelpNew, run: withTurn(chat.Clear)},
		{Name: "disconnect", Arguments: phrase.TakesServer, Help: phrase.HelpDisconnect, run: (*router).disconnect},
		{Name: "forget", Help: phrase.HelpForget, run: withTurn(signin.AskForget)},
		{Name: "help", Help: phrase.HelpHelp, on: glance, run: withTurn(help)},
	}
}

func withTurn(
	run func(context.Context, *turn.Turn, string) (turn.Step, error),
) func(*router, context.Context, string) (turn.Step, error) {
	return func(r *router, ctx context.Context, arguments string) (turn.Step, error) {
		return run(ctx, r.turn, arguments)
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

// expand splits a command line, with or without its slash, seeing through an admin's shortcut.
func expand(settings *config.Config, line string) (name, arguments string) {
	name, arguments, _ = phrase.SplitCommand("/" + strings.TrimPrefix(line, "/"))
	if shortcut := settings.Shortcuts[name]; shortcut != "" && commandNamed(name) == nil {
		name, arguments, _ = phrase.SplitCommand(shortcut + " " + arguments)
	}
	return name, arguments
}

// meantAsCommand reports whether the message is a command without its slash: "Help", or "connect crm".
// Where a model could read it instead, only "more" after a page counts.
func meantAsCommand(t *turn.Turn, menu turn.Menu) bool {
	name, rest := phrase.FirstWord(t.Message.Text)
	name = phrase.Bare(name)
	if t.Settings.Model != nil {
		return name == "more" && rest == "" && (t.Results.More != nil || menu.Next != nil || menu.Record != nil)
	}
	return name != "" && commandNamed(name) != nil && (rest == "" || t.Servers.Named(rest) != nil)
}

func commandEvent(ctx context.Context, t *turn.Turn) (event, error) {
	name, _ := expand(t.Settings, t.Message.Text)
	if c := commandNamed(name); c != nil {
		return cmp.Or(c.on, command), nil
	}
	saved, err := tools.LoadSaved(ctx, t)
	if _, own := saved[name]; own || err != nil {
		return lookUp, err
	}
	names := slices.Concat(slices.Sorted(maps.Keys(t.Settings.Shortcuts)), slices.Sorted(maps.Keys(saved)))
	for _, known := range commands {
		names = append(names, known.Name)
	}
	if meant, ok := nearest.Name(name, names); ok {
		return "", phrase.NearCommand(render.Line(name, 40), meant).Suggesting(name, meant)
	}
	return "", phrase.NoSuchCommand(render.Line(name, 40)).Err()
}

func (r *router) onCommand(ctx context.Context) (turn.Step, error) {
	name, arguments := expand(r.turn.Settings, r.turn.Message.Text)
	c := commandNamed(name)
	if c == nil {
		return runSaved(ctx, r.turn, name, arguments)
	} else if c.intent != nil {
		return turn.Do{Intent: c.intent(arguments)}, nil
	}
	return c.run(r, ctx, arguments)
}

func (r *router) connect(_ context.Context, typed string) (turn.Step, error) {
	return r.turn.ChooseServer(typed, r.turn.Servers.All(), func(server string) turn.Intent {
		return turn.Connect{Server: server, Then: r.pending.menu().Waiting}
	})
}

func (r *router) disconnect(ctx context.Context, typed string) (turn.Step, error) {
	return r.signIns.DisconnectTyped(ctx, r.turn, typed)
}

func (r *router) more(ctx context.Context, arguments string) (turn.Step, error) {
	menu := r.pending.menu()
	if menu.Next != nil && r.turn.Results.More == nil {
		// Not as a new request, which would withdraw the list even if this fails.
		return r.do(ctx, turn.List{Kind: menu.Next.Kind, Text: menu.Next.Text, Earlier: menu.Picks})
	}
	if menu.Numbered() < len(menu.Picks) && r.turn.Results.More == nil {
		return tools.ListActions(r.turn, menu, len(menu.Picks))
	}
	var open *turn.Menu
	if !r.pending.isQuestion() {
		open = &menu
	}
	return r.turn.Reply.ShowMore(ctx, r.turn.Words().All.Has(arguments), open)
}

func raw(ctx context.Context, t *turn.Turn, _ string) (turn.Step, error) {
	return turn.Done{}, t.Reply.ShowRaw(ctx)
}

func (r *router) status(ctx context.Context, _ string) (turn.Step, error) {
	if err := r.signIns.Status(ctx, r.turn); err != nil {
		return nil, err
	}
	return r.pointToQuestion()
}

// pointToQuestion ends a reply by saying that a question is still open, if one is.
func (r *router) pointToQuestion() (turn.Step, error) {
	if r.turn.Reply.Asks = r.pending.isQuestion(); r.turn.Reply.Asks {
		r.turn.Say(phrase.QuestionOpen)
	}
	return turn.Done{}, nil
}

func help(ctx context.Context, t *turn.Turn, _ string) (turn.Step, error) {
	t.Say(phrase.HelpIntro(t.Settings.Name))
	if t.Settings.Model != nil {
		t.Say(phrase.HelpWithModel)
	}
	var rows []phrase.Text
	for _, c := range commands {
		rows = append(rows, phrase.Labelled(phrase.Verbatim("/"+c.Name).Then(c.Arguments).In(t.Language), c.Help))
	}
	for _, name := range slices.Sorted(maps.Keys(t.Settings.Shortcuts)) {
		rows = append(rows, phrase.HelpShortcut(name, t.Settings.Shortcuts[name]))
	}
	saved, err := tools.LoadSaved(ctx, t)
	if err != nil {
		return nil, err
	}
	return t.Finish(phrase.Rows(append(rows, saved.Rows(taken(t.Settings))...)))
}
