package conversation

import (
	"context"
	"errors"

	"valet/conversation/action"
	"valet/conversation/assistant"
	"valet/conversation/render"
	"valet/mcpclient"
	"valet/storage"
)

// runWrites sends approved writes in order, stopping at the first that does not go through.
func (t *turn) runWrites(ctx context.Context, writes []write, approved action.Approval) error {
	for i, w := range writes {
		c, report, err := t.runWrite(ctx, writes[i:], approved)
		if changed, ok := errors.AsType[*action.ChangedError](err); ok {
			t.say("The %s changed after I asked, so I haven't sent it. Please check it again.", render.List(changed.Topics, "and"))
			writes[i].Drifted = changed.Drifted
			return t.askAgain(ctx, writes[i:])
		}
		if unproven, ok := errors.AsType[*action.SwitchError](err); ok && unproven.Words != "" {
			t.paragraph(plain("I haven't sent it yet. I asked %s to switch to %s, and it answered:", c.Server.Title, unproven.To.Name),
				said(unproven.Answer))
			for j := i; j < len(writes); j++ {
				if writes[j].Server == w.Server {
					writes[j].Accepted = unproven.Words
				}
			}
			return t.askAgain(ctx, writes[i:])
		}
		if err != nil {
			if describe(err) != nil || interrupted(ctx) {
				t.say("%s was not done; nothing was written.", titleOf(w.Call))
				t.sayUnsent(writes[i+1:])
				byModel := w.Origin == action.Model // Its loop goes on if the error leads to a sign-in.
				t.state.Paused, t.resume.Assistant = byModel, byModel
			}
			return err
		}
		if err := t.report(ctx, c, w, report); err != nil {
			return err
		}
		if report.Unclear() || report.Result.Outcome == mcpclient.Failed || report.Result.Outcome == mcpclient.NeedsResolution {
			if err := t.abandon(ctx, writes[i+1:]); err != nil {
				return err
			}
			break
		}
	}
	if writes[0].Origin == action.Model && !interrupted(ctx) {
		t.Become(assistantItem, nil) // A turn of its own, so that a crash in it cannot repeat a write.
	}
	return nil
}

// runWrite sends the first of writes, after committing that it is about to.
func (t *turn) runWrite(ctx context.Context, writes []write, approved action.Approval) (*action.Connection, action.Report, error) {
	c, err := t.openNamed(ctx, writes[0].Server)
	if err != nil {
		return nil, action.Report{}, err
	}
	p, err := t.loadProfile(ctx)
	if err != nil {
		return nil, action.Report{}, err
	}
	call := writes[0].Call
	report, err := c.Write(ctx, writes[0].Proposal, approved, func() error {
		if t.state.Calling != nil { // It left in a session that the server had lost, and did not run.
			return nil
		}
		t.state.Calling = &calling{Item: t.Ref, Writes: writes, Approval: approved}
		p.markUnsettled(call, t.now())
		if err := t.markUnconfirmed(ctx, c.Server, call); err != nil {
			return err
		}
		return t.commit()
	})
	if t.state.Calling != nil && (err != nil || !report.Unclear()) {
		p.settle(call, err == nil && report.MayHaveChanged())
	}
	t.state.Calling = nil
	t.briefings.forget(c) // The write may have changed the context, or found it changed.
	return c, report, err
}

// abandon gives up writes that were approved on the strength of one that did not go through.
func (t *turn) abandon(ctx context.Context, writes []write) error {
	t.sayUnsent(writes)
	for _, w := range writes { // Only the model proposes several.
		if err := t.tellAssistant(ctx, w.ModelID, assistant.WriteReport{Summary: "Not sent, because the one before it did not go through."}); err != nil {
			return err
		}
	}
	return nil
}

func (t *turn) sayUnsent(writes []write) {
	for _, w := range writes {
		t.say("I didn't send the next one, %s.", titleOf(w.Call))
	}
}

func titleOf(call action.Call) string { return render.Label(safeName(call.Tool)) }

// reportInterrupted speaks for a turn that died after its write had left.
func (t *turn) reportInterrupted(ctx context.Context, left *calling) error {
	t.state.Calling = nil
	w := left.Writes[0]
	attendant{t}.Audit(storage.AuditEntry{Server: w.Server, Tool: w.Tool, Origin: string(w.Origin), Approval: string(left.Approval), Outcome: action.OutcomeUnknown})
	defer t.sayUnsent(left.Writes[1:])
	c, err := t.openNamed(ctx, w.Server)
	if err != nil {
		// The unknown outcome is the news. The next request will meet this error.
		verdict := unknownOutcome(w.Call, "I was interrupted.")
		t.paragraph(verdict, plain("Check on the server before you ask for it again."))
		return t.tellAssistant(ctx, w.ModelID, assistant.WriteReport{Summary: verdict.String(), Verify: true})
	}
	return t.report(ctx, c, w, action.Report{Check: c.ReadBack(ctx, w.Call, nil)})
}
