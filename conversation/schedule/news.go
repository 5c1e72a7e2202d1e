package schedule

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"sync"

	"valet/conversation/action"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/record"
	"valet/conversation/turn"
)

// comparison compares the results of a watch's reads with what it remembers. It is safe for concurrent use.
type comparison struct {
	noveltyOf func(sighting) novelty

	mu      sync.Mutex
	found   memory
	records int
	hasNews bool
}

// news is what one result has that a watch did not know.
type news struct {
	added, changed, unchanged []record.Record

	whole bool // The result is no list, and differs.
}

func (n news) exists() bool { return n.whole || len(n.added)+len(n.changed) > 0 }

// isList stands in place of a result's digest when its records are remembered one by one.
const isList = "list"

// compare takes in a call's result. Its arguments do not count, since "today" changes them.
func (c *comparison) compare(call action.Call, result *interpret.Result) (n news) {
	source := call.Server + "\x00" + call.Tool
	list, found := record.Find(&result.Result), memory{sightingOf(source, isList)}
	switch {
	case list.Records != nil && !list.Single:
		for _, r := range list.Records {
			seen := sightingOf(source+"\x00"+r.Key(), interpret.RecordGist(r).Likely)
			switch found = append(found, seen); c.noveltyOf(seen) {
			case unseen:
				n.added = append(n.added, r)
			case changed:
				n.changed = append(n.changed, r)
			case unchanged:
				n.unchanged = append(n.unchanged, r)
			}
		}
	case list.Single:
		found[0] = sightingOf(source, interpret.RecordGist(list.Records[0]).Likely)
		n.whole = c.noveltyOf(found[0]) != unchanged
	case result.Structured != nil && c.noveltyOf(found[0]) == unchanged: // The list has become empty.
	default:
		found[0] = sightingOf(source, interpret.Gist(result).Likely)
		n.whole = c.noveltyOf(found[0]) != unchanged
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.found, c.hasNews = append(c.found, found...), c.hasNews || n.exists()
	c.records += len(list.Records)
	return n
}

func (c *comparison) tooMany() bool { return c.records > maxRecords }

// show shows the records that are news, or a result that has none.
func (n news) show(ctx context.Context, t *turn.Turn, call action.Call, result *interpret.Result) {
	heading := phrase.WatchChanged
	if !n.whole {
		only := *result
		only.Structured, only.Content = listOf(slices.Concat(n.added, n.changed)), nil
		result, heading = &only, n.count()
	}
	t.Reply.ShowNews(ctx, heading, call, result)
}

func (n news) count() phrase.Text {
	if len(n.changed) == 0 {
		return phrase.RecordsAdded(len(n.added))
	} else if len(n.added) == 0 {
		return phrase.RecordsChanged(len(n.changed))
	}
	return phrase.RecordsAddedAndChanged(len(n.added), len(n.changed))
}

func listOf(records []record.Record) json.RawMessage {
	raw := make([][]byte, len(records))
	for i, r := range records {
		raw[i] = r.Raw
	}
	return slices.Concat([]byte("["), bytes.Join(raw, []byte(",")), []byte("]"))
}
