package turn

import (
	"context"
	"time"

	"valet/channel"
	"valet/conversation/render"
)

// Reply is the message that is being written.
type Reply struct {
	// Foreign says that a server's or the model's words have been shown, which might have asked for a yes of their own.
	Foreign bool
	// Asks says that a question or a list is the last thing in the chat.
	Asks bool
	News News
	// InForm reports whether a form or an approval comes back after this reply, so a number opens nothing.
	InForm func() bool

	t      *Turn
	draft  channel.Text
	latest Held // The typed call's result, if this turn has shown it, and it is small and has records.
}

// Flush ends the message, so that what follows is another.
func (r *Reply) Flush() {
	if len(r.draft) > 0 {
		r.t.dispatched.Send(channel.Reply{Text: r.Take()})
	}
}

// Take returns the message without sending it.
func (r *Reply) Take() (draft channel.Text) {
	draft, r.draft = r.draft, nil
	return draft
}

// Viewer describes the user to render, which loads their time zone only if there is a time to show.
func (r *Reply) Viewer(ctx context.Context) render.Viewer {
	var location *time.Location
	return render.Viewer{Language: r.t.Language, Zone: func() *time.Location {
		if location == nil { // Without it a time shows its own offset, and so is still right.
			if p, err := r.t.Store.Profile(ctx); err == nil && p.Zone != "" {
				location = p.Location()
			}
		}
		return location
	}}
}

func (r *Reply) sendFile(file channel.File) {
	r.Flush()
	r.t.dispatched.Send(channel.Reply{File: &file})
}
