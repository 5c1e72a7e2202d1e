package conversation

import (
	"context"
	"slices"
	"time"

	"valet/channel"
	"valet/conversation/action"
)

// unsettled is a write that has left, and of which no answer has shown what became.
type unsettled struct {
	action.Call
	At time.Time `json:"at"`
}

const (
	maxUnsettled  = 10
	unsettledLife = 7 * 24 * time.Hour
)

// markUnsettled is committed before a write leaves, so that it also covers a crash.
func (p *profile) markUnsettled(call action.Call, now time.Time) {
	p.Unsettled = slices.DeleteFunc(p.Unsettled, func(u unsettled) bool { return now.Sub(u.At) > unsettledLife })
	p.Unsettled = append(p.Unsettled[max(0, len(p.Unsettled)+1-maxUnsettled):], unsettled{call, now})
}

// settle takes back the latest mark. After a write that went through, earlier tries need no warning either.
func (p *profile) settle(call action.Call, wentThrough bool) {
	p.Unsettled = slices.DeleteFunc(p.Unsettled[:len(p.Unsettled)-1], func(u unsettled) bool {
		return wentThrough && u.SameAs(call)
	})
}

// lookForEarlier checks whether a write repeats one whose outcome is unknown, and returns its question's warning if so.
func (t *turn) lookForEarlier(ctx context.Context, call action.Call) (warning string, err error) {
	p, err := t.loadProfile(ctx)
	if err != nil {
		return "", err
	}
	i := slices.IndexFunc(p.Unsettled, func(u unsettled) bool { return u.SameAs(call) && t.now().Sub(u.At) <= unsettledLife })
	if i < 0 {
		return "", nil
	}
	c, err := t.openNamed(ctx, call.Server)
	if err != nil || call.Tool == c.Server.Feedback.Submit { // Its key keeps a report from arriving twice.
		return "", err
	}
	warning = "I sent this same change on " + p.clock(p.Unsettled[i].At) + ", and its outcome is unknown."
	switch check := c.ReadBack(ctx, call, nil); {
	case check.Found() && check.Differs == nil:
		t.showCheck(call.Tool, check)
		return warning + " It seems to be there already, so a yes may make it twice.", nil
	case check != nil && !check.Failed:
		return warning + " I looked just now and didn't find it, but a yes could still make it twice.", nil
	}
	return warning + " I can't check, so a yes could make it twice.", nil
}

func warningOf(w write) channel.Text {
	if w.Warning == "" {
		return nil
	}
	return plain("⚠️ %s", w.Warning)
}
