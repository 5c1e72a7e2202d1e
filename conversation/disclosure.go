package conversation

import (
	"context"
	"slices"

	"valet/channel"
	"valet/conversation/action"
	"valet/conversation/assistant"
	"valet/conversation/render"
)

// trust is a user's lasting yes to a flow. It lapses if the admin gives the recipient another address.
type trust struct {
	assistant.Flow
	URL string `json:"url"`
}

// Trusts implements assistant.Host.
func (h *host) Trusts(flow assistant.Flow) bool {
	if from := h.settings.Servers[flow.From]; from != nil && slices.Contains(from.ShareWith, flow.To) {
		return true
	}
	return slices.ContainsFunc(h.trusted, func(given trust) bool {
		covers := given.From == flow.From && given.To == flow.To && (given.OpenWorld || !flow.OpenWorld)
		return covers && given.URL == h.settings.Servers[flow.To].URL
	})
}

// askDisclosure shows the calls in which the model could pass on a server's data.
func (t *turn) askDisclosure(held []assistant.Call) error {
	var paragraphs []channel.Text
	for _, call := range held {
		arguments, err := render.Arguments(call.Arguments)
		if err != nil {
			return refuse("I can't show what I would send in full (%v), so I sent nothing. Ask for less.", err)
		}
		heading := marked(render.QuestionMark, "Send this to "+t.serverOrGhost(call.Server).Title+"?")
		paragraphs = append(paragraphs,
			lines(heading, plain("%s", titleOf(action.Call{Tool: call.Tool})), arguments), plain("%s", t.risk(call)))
	}
	t.flush()
	for _, p := range paragraphs {
		t.paragraph(p)
	}
	t.say("Reply yes or no. Reply always to let such data go there without asking.")
	t.ask(question{Disclosure: held}, yesOrNo...)
	return nil
}

// risk says why a call is held.
func (t *turn) risk(call assistant.Call) string {
	var sources []string
	for _, flow := range call.Flows {
		sources = append(sources, t.serverOrGhost(flow.From).Title)
	}
	words := "The model wrote this, so it may hold data from " + render.List(sources, "or") + "."
	if call.Flows[0].OpenWorld {
		words += " This tool can pass it on beyond " + t.serverOrGhost(call.Server).Title + "."
	}
	return words
}

func (t *turn) answerDisclosure(ctx context.Context, q *question) error {
	verdict := readVerdict(t.Message.Text)
	if verdict == no {
		return refuse("All right, I didn't send it.")
	}
	if doubt := t.doubt(q); doubt != "" {
		t.say("%s", doubt)
		return t.askDisclosure(q.Disclosure)
	}
	if verdict == always {
		if err := t.addTrust(ctx, q.Disclosure); err != nil {
			return err
		}
	}
	history, err := t.loadHistory(ctx)
	if err != nil {
		return err
	}
	history.Approve(q.Disclosure)
	return t.continueAssistant(ctx)
}

func (t *turn) addTrust(ctx context.Context, calls []assistant.Call) error {
	p, err := t.loadProfile(ctx)
	if err != nil {
		return err
	}
	var added []string
	for _, call := range calls {
		for _, flow := range call.Flows {
			if given := (trust{flow, t.serverOrGhost(flow.To).URL}); !slices.Contains(p.Trusted, given) {
				p.Trusted, added = append(p.Trusted, given), append(added, t.flowInWords(flow))
			}
		}
	}
	t.say("From now on I won't ask before %s. /always off undoes that.", render.List(added, "or"))
	return nil
}

func (t *turn) flowInWords(flow assistant.Flow) string {
	words := "data from " + t.serverOrGhost(flow.From).Title + " goes to " + t.serverOrGhost(flow.To).Title
	if flow.OpenWorld {
		words += "'s tools that reach beyond it"
	}
	return words
}

// withFlows returns the writes that a standing yes to their tool does not settle, because of what they may carry.
func withFlows(writes []write) (held []assistant.Call) {
	for _, w := range writes {
		if w.flows != nil {
			held = append(held, assistant.Call{Server: w.Server, Tool: w.Tool, Arguments: w.Arguments, Flows: w.flows})
		}
	}
	return held
}

// sayRefused tells the owner of a schedule what it went without.
func (t *turn) sayRefused(refused []assistant.Call) {
	var said []string
	for _, call := range refused {
		name := t.serverOrGhost(call.Server).Title
		words := "I didn't send " + titleOf(action.Call{Tool: call.Tool}) + " to " + name + ". " + t.risk(call)
		if !slices.Contains(said, words) {
			said = append(said, words)
			t.say("%s", words)
		}
	}
	if said != nil {
		t.say("A schedule can't ask you first. To allow it, make the same request here and reply always.")
	}
}
