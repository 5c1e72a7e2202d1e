package conversation

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"valet/channel"
	"valet/conversation/action"
	"valet/conversation/assistant"
	"valet/conversation/render"
	"valet/internal/config"
	"valet/mcpclient"
)

func unknownOutcome(call action.Call, cause string) channel.Text {
	return slices.Concat(marked(render.OutcomeMark, titleOf(call)+": outcome unknown."), plain(" %s It may or may not have gone through, and I won't send it again by myself.", cause))
}

// report states what became of a write. These words are ours even when the model proposed it.
func (t *turn) report(ctx context.Context, c *action.Connection, w write, r action.Report) error {
	verdict := t.verdict(ctx, c.Server, w.Call, r)
	if r.Unclear() || r.Result.Outcome == mcpclient.Failed {
		t.state.Unasked = maxUnasked // Only the user may decide to send it again.
	}
	if w.Origin == action.Model {
		if err := t.tellAssistant(ctx, w.ModelID, assistant.WriteReport{Summary: verdict.String(), Result: r.Result, Verify: r.MayHaveChanged()}); err != nil {
			return err
		}
	} else if r.Result != nil && r.Result.Outcome == mcpclient.NeedsResolution {
		return t.askAmbiguity(ctx, c, w.Call, r.Result, verdict)
	}

	if r.Result == nil {
		t.paragraph(verdict)
	} else {
		t.show(verdict, w.Tool, r.Result)
	}
	if r.Check.Found() {
		t.showCheck(w.Tool, r.Check)
	} else if r.Result == nil || r.Result.Outcome == mcpclient.Unknown {
		t.say("%s", wayToCheck(ctx, c, w.Call))
	}
	return t.keepReceipt(ctx, c.Server, w.Call, r)
}

// showCheck shows what a read-back found. Without an id, it may be an older record with the same values.
func (t *turn) showCheck(tool string, check *action.ReadBack) {
	where := cmp.Or(safeName(check.Tool), "its link")
	switch {
	case check.Record == nil:
		t.say("I found %s with these values in %s.", count(check.Alike, "record"), where)
	case check.Alike > 0:
		t.show(plain("I found a record with these values in %s:", where), tool, check.Record)
	default:
		t.show(plain("I read it back, and it now stands like this:"), tool, check.Record)
	}
}

// checked says how a read-back fell short, or how the record differs from what was sent.
func checked(check *action.ReadBack) string {
	switch {
	case check == nil:
		return " I haven't checked that."
	case check.Failed:
		return " I tried to read it back, and couldn't."
	case !check.Found():
		return " I looked for it in " + cmp.Or(safeName(check.Tool), "its link") + ", and didn't find it."
	case check.Differs != nil:
		names := make([]string, len(check.Differs))
		for i, name := range check.Differs {
			names[i] = safeName(name)
		}
		return " What I read back differs from what I sent in " + render.List(names, "and") + "."
	}
	return ""
}

// verdict words a write's outcome, claiming no more than was checked.
func (t *turn) verdict(ctx context.Context, server *config.Server, call action.Call, r action.Report) channel.Text {
	name := server.Title
	if r.Result == nil || r.Result.Outcome == mcpclient.Unknown {
		cause := "I was interrupted."
		if r.Result != nil {
			cause = name + " had trouble while it ran."
		} else if interrupted(ctx) {
			cause = "You cancelled after I had sent it."
		} else if failure, ok := errors.AsType[*mcpclient.Error](r.Cause); ok {
			cause, _ = serverTrouble(server, failure)
		}
		if r.Check == nil || r.Check.Failed {
			return unknownOutcome(call, cause)
		}
		return unknownOutcome(call, cause).Add(channel.Plain, checked(r.Check))
	}

	var headline, more string
	switch r.Result.Outcome {
	case mcpclient.Applied:
		headline, more = "done.", name+" reports that it is saved."+checked(r.Check)
		if r.Check != nil && r.Check.Differs != nil {
			headline = "sent."
		}
	case mcpclient.Returned:
		headline, more = "sent.", name+" answered as below."+checked(r.Check)
		if r.Result.Structured == nil && r.Result.Content == nil {
			more = name + " answered with nothing." + checked(r.Check)
		}
	case mcpclient.Failed:
		headline, more = "failed.", name+" reports an error."
	case mcpclient.Proposed:
		headline, more = "proposed.", "It awaits review in "+name+", and changes nothing until then."
	case mcpclient.NeedsResolution:
		headline, more = "nothing was written.", name+" needs to know more first."
	case mcpclient.NoWrite:
		headline, more = "nothing was written.", name+" chose not to record it."
	case mcpclient.Excluded:
		headline, more = "excluded.", "A rule in "+name+" keeps this out, so nothing was written."
	case mcpclient.Unchanged:
		headline, more = "unchanged.", name+" had this already."
	case mcpclient.Mixed:
		headline, more = "sent.", name+"'s answer mentions failures. Read it before you ask for this again."
	default:
		headline, more = "outcome unknown.", name+" answered with the status"+excerpt(r.Result.Status)+", which I don't know."
	}
	return slices.Concat(marked(render.OutcomeMark, titleOf(call)+": "+headline), plain(" %s", more))
}

func wayToCheck(ctx context.Context, c *action.Connection, call action.Call) string {
	if call.Tool == c.Server.Feedback.Submit {
		return "Send /feedback to try it again; it can't arrive twice."
	}
	if catalog, err := c.Catalog(ctx); err == nil {
		if reads := action.RelatedReads(catalog, call.Tool); len(reads) > 0 {
			return "Before you ask for it again, check with /call " + safeName(reads[0])
		}
	}
	return "Before you ask for it again, check in " + c.Server.Title + ", or with one of the /tools."
}
