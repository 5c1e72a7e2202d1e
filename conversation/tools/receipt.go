package tools

import (
	"context"
	"errors"

	"valet/conversation/action"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/turn"
	"valet/internal/config"
	"valet/mcpclient"
)

// receipt states what became of a write. These words are the bot's even when the model proposed it.
func (s Writes) receipt(ctx context.Context, c *action.Connection, event *turn.WriteEvent) (turn.Step, error) {
	t, w, r := s.Turn, event.Write, event.Report
	event.Verdict = func() phrase.Text { return s.verdict(ctx, c.Server, w.Tool, *r) }
	if err := s.tell(ctx, event); err != nil {
		return nil, err
	}
	var step turn.Step = turn.Done{}
	switch typed := w.Origin == action.Typed; {
	case r.Result == nil:
		if t.Say(event.Verdict()); typed {
			t.Results.Remember(ctx, w.Call)
		}
	case typed && interpret.FindsRecords(w.Tool).Likely:
		step = t.Reply.ShowListing(ctx, event.Verdict(), w.Call, r.Result)
	case typed:
		t.Reply.Show(ctx, event.Verdict(), w.Call, r.Result)
	default:
		t.Reply.ShowAside(ctx, event.Verdict(), w.Call, r.Result)
	}
	if r.Check.Found() {
		showCheck(ctx, t, w.Call, r.Check)
	} else if r.Outcome() == interpret.Unknown && !w.Idempotent {
		t.Say(wayToCheck(ctx, c, w.Tool))
	}
	for _, closing := range event.Closing {
		t.Say(closing)
	}
	return step, nil
}

// verdict words a write's outcome, claiming no more than was checked.
func (s Writes) verdict(ctx context.Context, server *config.Server, tool string, r action.Report) phrase.Text {
	title, name := s.Turn.Servers.Label(server.Name, tool), server.Title
	switch r.Outcome() {
	case interpret.Unknown:
		if r.Check == nil || r.Check.Failed {
			return phrase.WriteUnknown(title, whyUnknown(ctx, server, r))
		}
		return phrase.WriteUnknown(title, whyUnknown(ctx, server, r)).Then(checked(r.Check))
	case interpret.Applied:
		if r.Check != nil && r.Check.Differs != nil {
			return phrase.WriteDiffers(title, name).Then(checked(r.Check))
		}
		return phrase.WriteDone(title, name).Then(checked(r.Check))
	case interpret.Returned:
		if r.Result.Structured == nil && r.Result.Content == nil {
			return phrase.WriteSentEmpty(title, name).Then(checked(r.Check))
		}
		return phrase.WriteSent(title, name).Then(checked(r.Check))
	case interpret.Failed:
		return phrase.WriteFailed(title, name)
	case interpret.Proposed:
		return phrase.WriteProposed(title, name)
	case interpret.NeedsResolution:
		return phrase.WriteAmbiguous(title, name)
	case interpret.NoWrite:
		return phrase.WriteIgnored(title, name)
	case interpret.Excluded:
		return phrase.WriteExcluded(title, name)
	case interpret.Unchanged:
		return phrase.WriteUnchanged(title, name)
	case interpret.Mixed:
		return phrase.WriteMixed(title, name)
	}
	return phrase.WriteOddStatus(title, name, render.Excerpt(r.Result.Status))
}

func whyUnknown(ctx context.Context, server *config.Server, r action.Report) phrase.Text {
	switch failure, failed := errors.AsType[*mcpclient.Error](r.Cause); {
	case r.Result != nil:
		return phrase.ServerBrokeOff(server.Title)
	case turn.Cancelled(ctx):
		return phrase.CancelledAfterSend
	case failed:
		cause, _ := turn.ServerTrouble(server, failure)
		return cause
	}
	return phrase.WasInterrupted
}

// checked says how a read-back fell short, or how the record differs from what was sent.
func checked(check *interpret.ReadBack) phrase.Text {
	switch {
	case check == nil:
		return phrase.NotChecked
	case check.Failed:
		return phrase.CheckFailed
	case !check.Found():
		return phrase.CheckMissed(placeOf(check))
	case check.Differs == nil:
		return phrase.Text{}
	}
	var names []string
	for _, name := range check.Differs {
		names = append(names, render.Name(name))
	}
	return phrase.CheckDiffers(phrase.And(names))
}

// showCheck shows what a read-back found. Without an id, it may be an older record with the same values.
func showCheck(ctx context.Context, t *turn.Turn, write action.Call, check *interpret.ReadBack) {
	switch alike := check.Alike.Likely; {
	case check.Record != nil:
		t.Reply.ShowAside(ctx, phrase.ReadBack, write, check.Record)
	case len(alike) == 1:
		t.Reply.ShowAside(ctx, phrase.FoundAlike(placeOf(check)), write, alike[0])
	default:
		t.Say(phrase.FoundSeveral(len(alike), placeOf(check)))
	}
}

func placeOf(check *interpret.ReadBack) phrase.Text {
	if check.Tool == "" {
		return phrase.ItsLink
	}
	return phrase.Verbatim(render.Name(check.Tool))
}

func wayToCheck(ctx context.Context, c *action.Connection, tool string) phrase.Text {
	if catalog, err := c.Catalog(ctx); err == nil {
		if reads := interpret.RelatedReads(catalog, tool).Likely; len(reads) > 0 {
			return phrase.CheckWithTool(render.Name(reads[0]))
		}
	}
	return phrase.CheckInServer(c.Server.Title)
}
