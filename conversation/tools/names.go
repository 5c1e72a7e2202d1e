package tools

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"valet/conversation/interpret"
	"valet/conversation/naming"
	"valet/conversation/turn"
	"valet/internal/jsontree"
	"valet/internal/loose"
)

// namesIn returns the names of the records whose ids a write has, by path as render takes it.
func namesIn(ctx context.Context, t *turn.Turn, w turn.Write) map[string]string {
	names := seenNames(ctx, t, w)
	maps.Copy(names, filledNames(w))
	return names
}

// seenNames names the ids that the user or the model gave, where a record just seen has the same one. A short id or
// a number may be that of many records, so it gets no name.
func seenNames(ctx context.Context, t *turn.Turn, w turn.Write) map[string]string {
	given, keys, names := loose.AsObject(w.Arguments), map[string]string{}, map[string]string{}
	for key, value := range given {
		if !interpret.NamesID(key).Likely {
			continue
		}
		keys[loose.Text(value)] = key
		for i, item := range loose.AsList(value) {
			keys[loose.Text(item)] = key + "." + strconv.Itoa(i)
		}
	}
	maps.DeleteFunc(keys, func(id, _ string) bool { return !interpret.IsUnique(id).Likely })
	if len(keys) == 0 {
		return names
	}
	for _, held := range slices.Backward(t.Results.Seen(ctx)) {
		if held.Call.Server != w.Server || !listing(held).Agrees(given).Likely {
			continue
		}
		for _, rec := range held.Records {
			if key, ok := keys[loose.Text(rec.Fields().Get(naming.IDs...))]; ok {
				names[key] = rec.Title()
			}
		}
	}
	return names
}

// filledNames names the ids that the bot filled in, as long as they are still there. A short one may be another
// record's once its place or the account has changed.
func filledNames(w turn.Write) map[string]string {
	if w.From == nil {
		return nil
	}
	arguments, _ := jsontree.Decode(w.Arguments, maxNamedDepth) // Without them, nothing is found.
	changed := func(part interpret.Filled) bool { return find(arguments, part, nil, part.Path) == nil }
	names := map[string]string{}
	for _, id := range w.From.Filled {
		moved := w.From.Connection != w.Connection || slices.ContainsFunc(id.Place, changed)
		at := find(arguments, id, nil, id.Path)
		if at != nil && id.Name != "" && id.Name != id.Value && (!moved || interpret.IsUnique(id.Value).Likely) {
			names[strings.Join(at, ".")] = id.Name
		}
	}
	return names
}

// carryNames gives a repeated write the names that its ids had before, and keeps them for the next repeat.
func carryNames(t *turn.Turn, w turn.Write) {
	f, last := w.From, t.Results.Index.Named
	t.Results.Index.Named = nil
	if f == nil || f.Connection != "" && f.Connection != w.Connection {
		return
	}
	now := turn.Named{Server: w.Server, Tool: w.Tool, Connection: w.Connection, Account: w.Account.Label()}
	if last != nil && f.MustAsk && last.Server == now.Server && last.Tool == now.Tool &&
		last.Connection == now.Connection && last.Account == now.Account {
		arguments, _ := jsontree.Decode(w.Arguments, maxNamedDepth) // Without them, nothing is found.
		own := f.Filled
		for _, id := range last.IDs {
			replaces := func(other interpret.Filled) bool { return slices.Equal(other.Path, id.Path) }
			if !slices.ContainsFunc(own, replaces) && find(arguments, id, nil, id.Path) != nil {
				f.Filled, f.Connection = append(f.Filled, id), w.Connection
			}
		}
	}
	if now.IDs = f.Filled; now.IDs != nil {
		t.Results.Index.Named = &now
	}
}

// unnameShortIDs is for a write that moves to another workspace. Its form is nil if the model proposed it.
func unnameShortIDs(f *turn.Form) {
	for i := 0; f != nil && i < len(f.Filled); i++ {
		if !interpret.IsUnique(f.Filled[i].Value).Likely {
			f.Filled[i].Name = ""
		}
	}
}

const maxNamedDepth = 32

// find returns where a value that was filled in stands, with its places in lists.
func find(v *jsontree.Value, filled interpret.Filled, at, rest []string) []string {
	for i, member := range v.Items() {
		if found := find(member, filled, append(slices.Clip(at), strconv.Itoa(i)), rest); found != nil {
			return found
		}
	}
	switch {
	case v == nil:
	case len(rest) > 0:
		return find(v.Get(rest[0]), filled, append(slices.Clip(at), rest[0]), rest[1:])
	case v.Text == filled.Value:
		return at
	}
	return nil
}
