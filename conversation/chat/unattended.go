package chat

import (
	"context"
	"slices"

	"valet/conversation/action"
	"valet/conversation/assistant"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/turn"
)

// Watcher takes part in a request that is run to find what is new.
type Watcher interface {
	// Read is given each result, perhaps side by side, and returns what the model gets in its place.
	Read(context.Context, action.Call, *interpret.Result) *interpret.Result
	// Announce reports whether the answer is to be shown, and if so says its heading.
	Announce(answer string) bool
}

// Unattended answers a request with nobody there to ask, and with no history. It needs a sign-in at each of
// needed, and at some server. It returns the servers that the model read from. watcher may be nil.
func (s *Service) Unattended(
	ctx context.Context, t *turn.Turn, request assistant.Request, needed []string, watcher Watcher,
) ([]string, error) {
	h, err := s.newHost(ctx, t, action.Scheduled)
	if err != nil {
		return nil, err
	}
	h.watcher = watcher
	servers := h.Servers(ctx)
	anyConnected := slices.ContainsFunc(servers, func(s assistant.Server) bool { return s.Connected })
	for _, server := range servers {
		if !server.Connected && (!anyConnected || slices.Contains(needed, server.Name)) {
			return nil, h.signInError(server.Name)
		}
	}
	history := &assistant.History{ReadOnly: true}
	request.Language = t.LanguageForModel()
	history.Ask(request)
	stop, err := h.run(ctx, history)
	if err != nil {
		return nil, err
	} else if stop.SignIn != "" {
		return nil, h.signInError(stop.SignIn)
	}
	used := slices.Compact(slices.Sorted(slices.Values(h.used)))
	if watcher != nil && !watcher.Announce(stop.Answer.Markdown) {
		return used, nil
	}
	showAnswer(t, stop)

	said := map[string]bool{}
	for _, call := range stop.Refused {
		server := t.Servers.EvenIfGone(call.Server)
		refusal := phrase.NotSentUnattended(render.Label(call.Tool), server.Title).Then(risk(t, call))
		if !said[refusal.String()] {
			said[refusal.String()] = true
			t.Say(refusal)
		}
	}
	if len(said) > 0 {
		t.Say(phrase.HowToTrust)
	}
	return used, nil
}
