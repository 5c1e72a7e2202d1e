package conversation

import (
	"context"
	"slices"

	"valet/channel"
	"valet/conversation/action"
)

// maxUnasked is how many writes one request may make on a standing yes.
const maxUnasked = 5

// standing is a yes to every call of one tool, in one account.
type standing struct {
	Server      string `json:"server"`
	Tool        string `json:"tool"`
	Connection  string `json:"connection"`
	Fingerprint string `json:"fingerprint"`
}

func standingFor(p action.Proposal) standing {
	return standing{p.Server, p.Tool, p.Connection, p.Account.Fingerprint}
}

// mayAlwaysAllow reports whether a standing yes may cover a write. In any doubt it may not.
func (t *turn) mayAlwaysAllow(ctx context.Context, w write) bool {
	c, tool, err := t.openTool(ctx, w.Call)
	return err == nil && c.MayAlwaysAllow(tool) && !w.Account.Undecided()
}

// addStanding records a standing yes, in place of one for the same tool in another account.
func (t *turn) addStanding(ctx context.Context, w write) error {
	p, err := t.loadProfile(ctx)
	if err != nil {
		return err
	}
	p.Always = slices.DeleteFunc(p.Always, func(s standing) bool { return s.Server == w.Server && s.Tool == w.Tool })
	p.Always = append(p.Always, standingFor(w.Proposal))
	t.say("I won't ask about %s in this account again. /always off undoes that.", safeName(w.Tool))
	return nil
}

func (t *turn) listStanding(ctx context.Context, arguments string) error {
	p, err := t.loadProfile(ctx)
	switch {
	case err != nil:
		return err
	case bare(arguments) == "off" || len(p.Always) == 0 && len(p.Trusted) == 0:
		if len(p.Trusted) > 0 {
			t.say("I ask again before one server's data goes to another, unless the admin allows it.")
		}
		p.Always, p.Trusted = nil, nil
		t.say("I ask before every change.")
		return nil
	}
	var list []channel.Text
	for _, s := range p.Always {
		list = append(list, plain("• %s on %s", safeName(s.Tool), s.Server))
	}
	if list != nil {
		t.paragraph(plain("I don't ask before these, as long as the account stays the same:"), lines(list...))
	}
	for _, given := range p.Trusted {
		t.say("I don't ask before %s.", t.flowInWords(given.Flow))
	}
	t.say("Send /always off to be asked again.")
	return nil
}
