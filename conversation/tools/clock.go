package tools

import (
	"context"

	"valet/conversation/form"
	"valet/conversation/phrase"
	"valet/conversation/turn"
)

// localize gives a form the user's language and, if it holds a typed time, the present and their zone. If it was the
// form that asked for the zone, the profile keeps it.
func localize(ctx context.Context, t *turn.Turn, f *form.Form) error {
	if f.Language = t.Language; !f.HasTypedTimes() {
		return nil
	}
	p, err := t.Store.Profile(ctx)
	if err != nil {
		return err
	}
	if p.Zone == "" && f.Zone != "" {
		p.Zone = f.Zone
		t.Say(phrase.ZoneSet(p.Zone, t.Now().In(p.Location()).Format("15:04")).Then(phrase.ZoneChanges))
	}
	f.At(t.Now(), p.Zone)
	return nil
}
