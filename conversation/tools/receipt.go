package tools

import (
	"context"
	"errors"

	"valet/conversation/action"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/turn"
	"valet/internal/config"
	"valet/mcpclient"
)

// receipt states what became of a write. These words are the bot's even when the model proposed it.
func (s Writes) receipt(ctx context.Context, c *action.Connection, event *turn.WriteEvent) error {
	t, w, r := s.Turn, event.Write, event.Report
	event.Verdict = func() phrase.Text { return verdict(ctx, c.Server, w.Tool, *r) }
	if err := s.tell(ctx, event); err != nil {
		return err
	}
	if r.Result == nil {
		t.Say(event.Verdict())
	} else {
		t.Reply.Show(event.Verdict(), w.Tool, r.Result)
	}
	if r.Check.Found() {
		showCheck(t, w.Tool, r.Check)
	} else if r.Outcome() == mcpclient.Unknown && !w.Idempotent {
		t.Say(wayToCheck(ctx, c, w.Tool))
	}
	for _, closing := range event.Closing {
		t.Say(closing)
	}
	return nil
}

// verdict words a write's outcome, claiming no more than was checked.
func verdict(ctx context.Context, server *config.Server, tool string, r action.Report) phrase.Text {
	title, name := render.Title(tool), server.Title
	switch r.Outcome() {
	case mcpclient.Unknown:
		if r.Check == nil || r.Check.Failed {
			return phrase.WriteUnknown(title, whyUnknown(ctx, server, r))
		}
		return phrase.WriteUnknown(title, whyUnknown(ctx, server, r)).Then(checked(r.Check))
	case mcpclient.Applied:
		if r.Check != nil && r.Check.Differs != nil {
			return phrase.WriteDiffers(title, name).Then(checked(r.Check))
		}
		return phrase.WriteDone(title, name).Then(checked(r.Check))
	case mcpclient.Returned:
		if r.Result.Structured == nil && r.Result.Content == nil {
			return phrase.WriteSentEmpty(title, name).Then(checked(r.Check))
		}
		return phrase.WriteSent(title, name).Then(checked(r.Check))
	case mcpclient.Failed:
		return phrase.WriteFailed(title, name)
	case mcpclient.Proposed:
		return phrase.WriteProposed(title, name)
	case mcpclient.NeedsResolution:
		return phrase.WriteAmbiguous(title, name)
	case mcpclient.NoWrite:
		return phrase.WriteIgnored(title, name)
	case mcpclient.Excluded:
		return phrase.WriteExcluded(title, name)
	case mcpclient.Unchanged:
		return phrase.WriteUnchanged(title, name)
	case mcpclient.Mixed:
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
func checked(check *action.ReadBack) phrase.Text {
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
func showCheck(t *turn.Turn, tool string, check *action.ReadBack) {
	switch {
	case check.Record == nil:
		t.Say(phrase.FoundSeveral(check.Alike, placeOf(check)))
	case check.Alike > 0:
		t.Reply.Show(phrase.FoundAlike(placeOf(check)), tool, check.Record)
	default:
		t.Reply.Show(phrase.ReadBack, tool, check.Record)
	}
}

func placeOf(check *action.ReadBack) phrase.Text {
	if check.Tool == "" {
		return phrase.ItsLink
	}
	return phrase.Verbatim(render.Name(check.Tool))
}

func wayToCheck(ctx context.Context, c *action.Connection, tool string) phrase.Text {
	if catalog, err := c.Catalog(ctx); err == nil {
		if reads := action.RelatedReads(catalog, tool); len(reads) > 0 {
			return phrase.CheckWithTool(render.Name(reads[0]))
		}
	}
	return phrase.CheckInServer(c.Server.Title)
}
