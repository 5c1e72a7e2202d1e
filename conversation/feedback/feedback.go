// Package feedback takes a user's report of a problem to a server's makers, and keeps the receipt.
package feedback

import (
	"context"
	"fmt"
	"slices"

	"valet/conversation/action"
	"valet/conversation/form"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/tools"
	"valet/conversation/turn"
	"valet/internal/config"
	"valet/internal/locale"
)

const maxReceipts = 10

// Start asks what the problem is, unless the last report has yet to arrive or the user wants their receipts.
func Start(ctx context.Context, t *turn.Turn, f turn.Feedback) (turn.Step, error) {
	if f.Server != "" {
		return ask(ctx, t, f.Server, f.Text)
	}
	p, err := t.Store.Profile(ctx)
	if err != nil {
		return nil, err
	}
	if t.Words().Receipts.Has(f.Text) {
		return listReceipts(t, p)
	}
	if i := slices.IndexFunc(p.Unsettled, func(u turn.Unsettled) bool { return isReport(t, u.Call) }); i >= 0 {
		t.Say(phrase.FeedbackUnheard)
		return turn.Do{Intent: turn.Call{Call: p.Unsettled[i].Call, Idempotent: true}}, nil
	}
	takers := slices.DeleteFunc(t.Servers.All(), func(s *config.Server) bool { return s.Feedback.Submit == "" })
	if len(takers) == 0 {
		return t.Finish(phrase.NoFeedbackAtAll)
	}
	name, observed := phrase.FirstWord(f.Text)
	if t.Servers.Named(f.Text) != nil {
		name, observed = f.Text, ""
	} else if t.Servers.Named(name) == nil {
		name, observed = "", f.Text
	}
	return t.ChooseServer(name, takers, func(server string) turn.Intent {
		return turn.Feedback{Server: server, Text: observed}
	})
}

func isReport(t *turn.Turn, call action.Call) bool {
	server, err := t.Servers.Get(call.Server)
	return err == nil && call.Tool == server.Feedback.Submit
}

// questions is the schema of the bot's own three questions.
func questions(language locale.Language) []byte {
	question := func(title, description phrase.Text) []byte {
		return turn.Encode(map[string]string{
			"type": "string", "title": title.In(language), "description": description.In(language),
		})
	}
	return fmt.Appendf(nil, `{"type":"object","additionalProperties":false,"required":["observed","expected","steps"],`+
		`"properties":{"observed":%s,"expected":%s,"steps":%s}}`,
		question(phrase.TitleObserved, phrase.AskObserved), question(phrase.TitleExpected, phrase.AskExpected),
		question(phrase.TitleSteps, phrase.AskSteps))
}

func ask(ctx context.Context, t *turn.Turn, name, observed string) (turn.Step, error) {
	server, err := t.Servers.Get(name)
	if err != nil {
		return nil, err
	}
	if server.Feedback.Submit == "" {
		return t.Finish(phrase.NoFeedbackThere(server.Title))
	}
	if _, _, err := t.Servers.Tool(ctx, action.Call{Server: name, Tool: server.Feedback.Submit}); err != nil {
		return nil, err
	}
	answers := form.AskAll(questions(t.Language))
	answers.Language = t.Language
	if observed != "" && answers.Answer(observed) == nil {
		t.Say(phrase.FeedbackIntroTwo(server.Title))
	} else {
		t.Say(phrase.FeedbackIntro(server.Title))
	}
	f := turn.Form{Form: answers, Purpose: turn.ForProblem, Server: name, Name: server.Feedback.Submit}
	return tools.Fill(ctx, t, f)
}

// Draft fits the three answers to the live schema, and asks for whatever else that requires.
func Draft(ctx context.Context, t *turn.Turn, answers turn.Problem) (turn.Step, error) {
	p, err := turn.Decode[problem](answers.Arguments)
	if err != nil {
		return nil, err
	}
	_, tool, err := t.Servers.Tool(ctx, answers.Call)
	if err != nil {
		return nil, err
	}
	report, misfits := p.draft(tool.Schema)
	for _, misfit := range misfits {
		t.Say(turn.Describe(misfit))
	}
	f := turn.Form{Form: report, Purpose: turn.ForReport, Server: answers.Server, Name: answers.Tool}
	return tools.Fill(ctx, t, f)
}

// Propose shows the report for approval, less what looks private.
func Propose(report turn.Report) (turn.Step, error) {
	report.Arguments = redact(report.Arguments)
	return turn.Do{Intent: turn.Call{Call: report.Call, Idempotent: true}}, nil
}

// OnWrite is the turn.Listener that recognises a receipt, reads the report back, and keeps the receipt's id.
func OnWrite(ctx context.Context, t *turn.Turn, event *turn.WriteEvent) error {
	call, r := event.Write.Call, event.Report
	if declined := event.Approval == ""; !isReport(t, call) || r == nil && !declined {
		return nil
	}
	p, err := t.Store.Profile(ctx)
	if err != nil {
		return err
	}
	if r != nil && r.Result != nil && interpret.IsReceipt(r.Result).Likely {
		r.Result.Outcome = interpret.Applied
	}
	if r != nil && r.Unclear() {
		if event.Write.Idempotent && !r.Check.Found() {
			event.Closing = append(event.Closing, phrase.FeedbackRetry)
		}
		return nil
	}
	p.Unsettled = slices.DeleteFunc(p.Unsettled, func(u turn.Unsettled) bool {
		return u.Server == call.Server && u.Tool == call.Tool
	})
	if r == nil || !r.Outcome().Accepted() || interpret.ReceiptID(r.Result).Likely == "" {
		return nil
	}
	receipt := turn.Receipt{Server: call.Server, ID: interpret.ReceiptID(r.Result).Likely, At: t.Now()}
	if !r.Check.Found() {
		readBack(ctx, t, receipt, r)
	}
	p.Receipts = append(p.Receipts[max(0, len(p.Receipts)+1-maxReceipts):], receipt)
	event.Closing = append(event.Closing, phrase.ReceiptKept)
	return nil
}

// readBack uses the tool that the configuration names, whatever that calls the receipt's id.
func readBack(ctx context.Context, t *turn.Turn, receipt turn.Receipt, r *action.Report) {
	call := action.Call{Server: receipt.Server, Tool: t.Servers.EvenIfGone(receipt.Server).Feedback.Get}
	c, tool, err := t.Servers.Tool(ctx, call)
	if err == nil {
		call.Arguments, err = action.TypedArguments(tool, string(turn.Encode(receipt.ID)))
	}
	if err != nil {
		return
	}
	result, err := c.Read(ctx, action.Check, call)
	r.Check = &interpret.ReadBack{Tool: call.Tool, Failed: err != nil || result.Outcome == interpret.Failed}
	if !r.Check.Failed {
		r.Check.Record = result
	}
}

func listReceipts(t *turn.Turn, p *turn.Profile) (turn.Step, error) {
	var entries []turn.Entry
	for _, r := range p.Receipts {
		if server, err := t.Servers.Get(r.Server); err == nil {
			typed, at := server.Feedback.Get+" "+string(turn.Encode(r.ID)), r.At.In(p.Location())
			read := turn.Find{Kind: turn.Tools, Server: r.Server, Text: typed}
			entries = append(entries, turn.Entry{Title: r.ID, Note: phrase.ReceiptTime(at), Then: read})
		}
	}
	if entries == nil {
		return t.Finish(phrase.NoReceipts)
	}
	return t.Offer(phrase.Receipts, entries, turn.Menu{})
}
