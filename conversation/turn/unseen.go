package turn

import (
	"context"
	"slices"

	"valet/conversation/assistant"
	"valet/conversation/interpret"
	"valet/conversation/record"
	"valet/mcpclient"
)

// maxUnseen is how many results the model is given with a request.
const maxUnseen = 3

// unseen is something that the user has been shown, and the model has not: a held result, or an opened record.
type unseen struct {
	Document string `json:"document,omitempty"`
	Open     Open   `json:"open,omitzero"`
	Reads    bool   `json:"reads,omitempty"` // It was shown to a role that only reads.
}

func (r *Results) noteUnseen(shown unseen) {
	if r.t.Settings.Model == nil {
		return
	}
	shown.Reads = r.t.Rights.Role().ReadOnly
	all := slices.DeleteFunc(slices.Clone(r.Index.Unseen), func(u unseen) bool { return u == shown })
	all = append(all, shown)
	r.Index.Unseen = all[max(0, len(all)-maxUnseen):]
}

// Unseen returns what has been shown since the model last ran, oldest first. It leaves out what it cannot read.
func (r *Results) Unseen(ctx context.Context) (all []assistant.Shown) {
	for _, u := range r.Index.Unseen {
		if shown, err := r.loadUnseen(ctx, u); err != nil {
			r.t.Log().Warn("could not load a result", "error", err)
		} else if shown.Result != nil {
			shown.Reads = u.Reads
			all = append(all, shown)
		}
	}
	return all
}

func (r *Results) loadUnseen(ctx context.Context, u unseen) (assistant.Shown, error) {
	if u.Document == "" {
		held, err := r.listed(ctx, u.Open.Result)
		if err != nil || u.Open.Place >= len(held.Records) {
			return assistant.Shown{}, err
		}
		opened := &interpret.Result{Result: mcpclient.Result{Structured: held.Records[u.Open.Place].Raw}}
		call := held.Call
		return assistant.Shown{
			Server: call.Server, Tool: call.Tool, Arguments: call.Arguments, Result: opened, Opened: true,
		}, nil
	}
	s, err := r.load(ctx, u.Document)
	if s == nil || s.Name == "" { // Without a name it is a call that brought no result.
		return assistant.Shown{}, err
	}
	shown := assistant.Shown{Server: s.Call.Server, Tool: s.Call.Tool, Name: s.Name, Arguments: s.Call.Arguments}
	if shown.Result = (&interpret.Result{Result: s.Result}); s.Result.IsError {
		shown.Result.Outcome = interpret.Failed
	}
	if s.Number > 0 && !record.Find(&s.Result).Single {
		shown.First = s.First
	}
	return shown, nil
}
