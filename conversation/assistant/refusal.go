package assistant

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"valet/conversation/assistant/llm"
)

// next gets the model's next step. What a filter objects to may be a past message, which would stop every question,
// so a second request in a row that is declined is tried on its own.
func (r *run) next(ctx context.Context) (reply llm.Reply, err error) {
	h := r.h
	declined := func() bool { return reply.Declined || llm.Is(err, llm.Refused) }
	reply, err = r.complete(ctx)
	if all, used := h.turns, reply.Usage; declined() && h.declined && len(all) > 1 {
		h.turns = all[len(all)-1:]
		r.host.Spend(used)
		if reply, err = r.complete(ctx); err != nil || reply.Declined {
			h.turns = all
			return reply, err
		}
		r.droppedPast = true
	}
	h.declined = declined()
	return reply, err
}

// complete asks the model for its next step, or the fallback if the model cannot answer anyone.
func (r *run) complete(ctx context.Context) (llm.Reply, error) {
	main := r.provider("model", &r.settings.Model.Provider)
	if r.settings.Model.Fallback == nil {
		return r.ask(ctx, main)
	}
	first, second := main, r.provider("model.fallback", r.settings.Model.Fallback)
	if r.options.Now().Before(main.known().downUntil) {
		first, second = second, first
	}
	reply, err := r.ask(ctx, first)
	if err == nil || ctx.Err() != nil || llm.Is(err, llm.Refused, llm.TooLong) {
		return reply, err
	}
	r.options.Log.Warn("trying the other model", "failed", first.client.Section, "error", err)
	if !mendable(err) { // That may be one user's trouble.
		first.learn(func(q *quirks) { q.downUntil = r.options.Now().Add(outageLast) })
	}
	if reply, err := r.ask(ctx, second); err == nil || ctx.Err() != nil {
		return reply, err
	}
	return reply, err
}

// draft is what goes into one request.
type draft struct {
	turns   []turn
	refused []string // Tools that are left to searchTools, whose results no provider reads as a schema.
	photo   *llm.Image
}

// mendable reports whether the provider may take a request with less in it.
func mendable(err error) bool {
	failure, ok := errors.AsType[*llm.Error](err)
	return ok && llm.Is(err, llm.Rejected, llm.TooLong) && failure.Status != http.StatusNotFound
}

// maxBlamed is how many tools are left out one by one. Each costs a request, so past that they all are.
const maxBlamed = 8

// ask sends the conversation, and less of it while the provider refuses. Only what proved necessary stays out.
func (r *run) ask(ctx context.Context, p *provider) (llm.Reply, error) {
	known := p.known().refused
	sent := draft{turns: r.h.turns, refused: known}
	if p.Images {
		sent.photo = r.h.photo
	}
	reply, err := r.send(ctx, p, sent)
	for alias := r.blamedTool(err); alias != "" && len(sent.refused) < len(known)+maxBlamed; alias = r.blamedTool(err) {
		without := sent
		without.refused = append(slices.Clip(sent.refused), alias)
		if reply, err = r.send(ctx, p, without); err != nil && mentions(err, alias) {
			break // The trouble is a past call of the tool, which is no reason to withhold it from everyone.
		}
		sent = without
	}
	tooLong := llm.Is(err, llm.TooLong)
	if mendable(err) {
		for _, sent = range r.simpler(sent, tooLong) {
			if reply, err = r.send(ctx, p, sent); !mendable(err) {
				break
			}
		}
	}
	if err != nil {
		if mendable(err) {
			_ = r.Check(ctx, p.client.Section, p.Provider) // It tells the admin, if the fault is not this request's.
		}
		return reply, err
	}
	if len(sent.refused) > len(known) && !tooLong {
		taken := func(t llm.Tool) bool { return !slices.Contains(sent.refused, t.Name) }
		if refusal := p.try(ctx, slices.DeleteFunc(r.box.direct(known), taken)...); llm.Is(refusal, llm.Rejected) {
			p.withhold(sent.refused, refusal)
		}
	}
	r.droppedPast = r.droppedPast || len(sent.turns) < len(r.h.turns)
	if r.h.turns = sent.turns; p.Images {
		r.h.photo = sent.photo
	}
	return reply, nil
}

var toolPlace, word = regexp.MustCompile(`\btools[.\[](\d+)`), regexp.MustCompile(`[\w-]+`)

func mentions(err error, name string) bool {
	return slices.Contains(word.FindAllString(err.Error(), -1), name)
}

// blamedTool is the server's tool that a refusal points at, by its place in the request or by name, or "".
func (r *run) blamedTool(err error) string {
	if !llm.Is(err, llm.Rejected) {
		return ""
	}
	place := toolPlace.FindStringSubmatch(err.Error())
	for i, t := range r.box.direct(r.box.refused) {
		if place != nil && place[1] == strconv.Itoa(i) || place == nil && mentions(err, t.Name) {
			return t.Name
		}
	}
	return ""
}

// simpler lists the drafts to try after d, which was the last one sent.
func (r *run) simpler(d draft, tooLong bool) (drafts []draft) {
	if d.photo != nil { // Each provider has its own formats and sizes. The request says that it may be missing.
		d.photo = nil
		drafts = append(drafts, d)
	}
	// Signed reasoning is void once anything before it has changed, and another model may not take it at all.
	if turns, changed := neutral(d.turns, !tooLong); changed {
		d.turns = turns
		drafts = append(drafts, d)
	}
	noTools := draft{turns: d.turns, refused: slices.Clip(d.refused)}
	noPast := draft{turns: d.turns[len(d.turns)-1:], refused: d.refused}
	for _, t := range r.box.direct(d.refused) {
		noTools.refused = append(noTools.refused, t.Name)
	}
	neither := draft{turns: noPast.turns, refused: noTools.refused}
	switch hasTools, hasPast := len(noTools.refused) > len(d.refused), len(d.turns) > 1; {
	case hasTools && hasPast && tooLong:
		drafts = append(drafts, noPast, noTools, neither)
	case hasTools && hasPast:
		drafts = append(drafts, noTools, noPast, neither)
	case hasTools || hasPast:
		drafts = append(drafts, neither)
	}
	for limit := pageBytes / 4; tooLong && limit >= 1<<10; limit /= 4 {
		if turns, cut := edited(neither.turns, func(m *message) bool { return m.cutResult(limit) }); cut {
			drafts = append(drafts, draft{turns: turns, refused: neither.refused})
		}
	}
	return drafts
}

const cutToFit = "The rest was more than you can take. Ask for less at a time, or tell the user what you did not see."

// cutResult shortens a result's data to limit bytes.
func (m *message) cutResult(limit int) (cut bool) {
	note, data, _ := strings.Cut(m.Text, "<data>\n")
	data, _, _ = strings.Cut(data, "\n</data>")
	if cut = m.Role == llm.Result && len(data) > limit; cut {
		m.Text = note + fence(clip(data, limit)) + "\n" + cutToFit
	}
	return cut
}

// edited returns a copy of turns with each message edited, and whether any edit changed something.
func edited(turns []turn, edit func(*message) (changed bool)) (_ []turn, changed bool) {
	turns = slices.Clone(turns)
	for i := range turns {
		turns[i].Messages = slices.Clone(turns[i].Messages)
		for j := range turns[i].Messages {
			changed = edit(&turns[i].Messages[j]) || changed
		}
	}
	return turns, changed
}

// neutral takes out what a provider has put into turns for itself: its reasoning and, if asked, its ids for calls.
func neutral(turns []turn, ids bool) (_ []turn, changed bool) {
	return edited(turns, func(m *message) bool {
		had, id := m.dropReasoning(), m.CallID
		if ids {
			m.CallID = plainID(id)
			for i := range m.Calls {
				m.Calls[i].ID = plainID(m.Calls[i].ID)
			}
		}
		return had || m.CallID != id
	})
}

var isPlainID = regexp.MustCompile(`^([a-zA-Z0-9]{9})?$`)

// plainID is a call's id in the narrowest form that a provider asks for, which is Mistral's.
func plainID(id string) string {
	if isPlainID.MatchString(id) {
		return id
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(id)))[:9]
}

func (r *run) send(ctx context.Context, p *provider, d draft) (llm.Reply, error) {
	if r.request.System == "" || !slices.Equal(r.box.refused, d.refused) {
		r.box.refused = d.refused
		r.request.System, r.request.Tools = r.box.systemPrompt(r.settings.Name), r.box.definitions()
	}
	messages := r.request.Messages[:0]
	for _, t := range d.turns {
		for i := range t.Messages {
			messages = append(messages, &t.Messages[i].Message)
		}
	}
	if current := r.h.current().Messages; d.photo != nil {
		messages[len(messages)-len(current)] = &llm.Message{Role: llm.User, Text: current[0].Text, Image: d.photo}
	}
	r.request.Messages = messages
	reply, err := p.complete(ctx, r.request)
	if err == nil {
		r.options.OnUsage(p.client.Section, reply.Usage)
	}
	return reply, err
}
