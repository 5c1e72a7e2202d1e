package assistant

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"valet/conversation/assistant/completions"
	"valet/conversation/assistant/llm"
	"valet/conversation/assistant/messages"
	"valet/conversation/assistant/responses"
	"valet/internal/config"
	"valet/internal/health"
)

// apis has each API's way to ask for a model's next message. An error is an *llm.Error unless ctx has ended.
var apis = map[string]func(context.Context, llm.Client, llm.Request) (llm.Reply, error){
	config.ChatCompletions: completions.Complete,
	config.Responses:       responses.Complete,
	config.Messages:        messages.Complete,
}

const (
	quirksLast = time.Hour   // Then they are found anew: the provider, or the tool, may have changed.
	outageLast = time.Minute // For so long, nobody waits for a model that has failed.
)

// provider is a configured model, with what its refusals have shown. All users share it.
type provider struct {
	*config.Provider
	client llm.Client
	since  time.Time

	mu     sync.Mutex
	quirks quirks
}

// quirks is a value: its map and list are replaced, never changed.
type quirks struct {
	needs     map[string]bool // Of completions.Demands.
	refused   []string        // The aliases of tools whose definitions it does not take.
	downUntil time.Time
}

func (a *Assistant) provider(section string, settings *config.Provider) *provider {
	a.mu.Lock()
	defer a.mu.Unlock()
	now, p := a.options.Now(), a.providers[section]
	if p == nil || p.Provider != settings || now.Sub(p.since) > quirksLast {
		p = &provider{Provider: settings, client: a.client(section, &settings.Endpoint), since: now}
		a.providers[section] = p
		a.options.Health.Clear(section + " tools")
	}
	return p
}

func (p *provider) known() quirks {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.quirks
}

func (p *provider) learn(change func(*quirks)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(&p.quirks)
}

// complete sends a request. If the refusal names one of completions.Demands, it goes once more with that field
// added or taken away, which is remembered unless the provider still objects to the field.
func (p *provider) complete(ctx context.Context, request llm.Request) (llm.Reply, error) {
	api := cmp.Or(p.API, config.ChatCompletions)
	request.Parameters, request.Needs = p.Parameters, p.known().needs
	reply, err := apis[api](ctx, p.client, request)
	names := func(field string) bool { return llm.Is(err, llm.Rejected) && strings.Contains(err.Error(), field) }
	for _, field := range completions.Demands {
		if api != config.ChatCompletions || p.Parameters[field] != nil || !names(field) {
			continue
		}
		needs := map[string]bool{}
		maps.Copy(needs, request.Needs)
		needs[field], request.Needs = !needs[field], needs
		if reply, err = apis[api](ctx, p.client, request); !names(field) {
			p.learn(func(q *quirks) { q.needs = needs })
		}
	}
	return reply, err
}

// try sends the least request with these tools. It holds nobody's words, so a refusal of it is one of every
// question with them, and can be quoted to the admin.
func (p *provider) try(ctx context.Context, tools ...llm.Tool) error {
	_, err := p.complete(ctx, llm.Request{
		System: "This is a test of the connection.", Tools: tools,
		Messages: []*llm.Message{{Role: llm.User, Text: "Reply with one word."}},
	})
	return err
}

// Check sends a model the least request that is like real use: one with a tool.
func (a *Assistant) Check(ctx context.Context, section string, settings *config.Provider) error {
	err := a.provider(section, settings).try(ctx, readMoreTool)
	if mendable(err) {
		a.options.Health.Set(section, health.Problem{
			Code: llm.Code(section, "rejected"), Summary: "The " + section + " provider refuses every request.",
			Advice: "Check " + section + ".name, " + section + ".api and " + section + ".parameters.", Alert: true,
		}, err.Error())
	}
	return err
}

// withhold remembers the tools that the provider has refused, and tells the admin.
func (p *provider) withhold(aliases []string, refusal error) {
	p.learn(func(q *quirks) {
		q.refused = slices.Compact(slices.Sorted(slices.Values(slices.Concat(q.refused, aliases))))
	})
	section := p.client.Section
	p.client.Health.Set(section+" tools", health.Problem{
		Code:    llm.Code(section, "tool_refused"),
		Summary: "The " + section + " provider refuses a tool's definition, so the model has to search for it.",
		Advice:  "Tell the server's makers, or list the tool under its server's tools.exclude.",
	}, clip(strings.Join(p.known().refused, ", "), 300)+": "+refusal.Error())
}
