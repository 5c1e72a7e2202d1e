package schedule

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"

	"valet/conversation/action"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/record"
	"valet/conversation/turn"
)

// comparison compares the results of a watch's reads with what it remembers.
type comparison struct {
	t         *turn.Turn
	first     bool // Nothing is remembered.
	noveltyOf func(sighting) novelty

	found    memory
	records  int
	hasNews  bool
	cutAfter int // How many records were read of a list that has more, unless the user knows.

	refusedAfter int // The same, of a list that was whole until a later page was refused.
}

// news is what one result has that a watch did not know.
type news struct {
	added, changed, unchanged []record.Record

	whole bool // The result is no list, and differs.
}

func (n news) exists() bool { return n.whole || len(n.added)+len(n.changed) > 0 }

// isList stands in place of a result's digest when its records are remembered one by one.
const isList = "list"

// extentOf remembers whether a list was cut.
func extentOf(source string, cut bool) sighting {
	return sightingOf("extent "+source, strconv.FormatBool(cut))
}

func sightingIn(source string, r record.Record) sighting {
	return sightingOf(source+"\x00"+r.Key(), interpret.RecordGist(r).Likely)
}

// compare takes in a call's result, and reads the pages after it. The arguments do not count, since "today" changes
// them.
func (c *comparison) compare(ctx context.Context, call action.Call, result *interpret.Result) (n news, err error) {
	source := call.Server + "\x00" + call.Tool
	list, found := record.Find(&result.Result), memory{sightingOf(source, isList)}
	records, cutAfter := len(list.Records), 0
	wasList := c.noveltyOf(found[0]) == unchanged
	switch {
	case list.Records != nil && (!list.Single || wasList): // Some servers give a list of one as a lone record.
		all, err := readPages(ctx, c.t, call, source, list)
		if err != nil {
			return n, err
		}
		wasCut := c.noveltyOf(extentOf(source, true)) == unchanged
		// A page that is refused now and then is no cut: what it holds is remembered, or told next time.
		cut := all.cut || all.refused && (c.first || wasCut)
		if records = len(all.records); cut && !wasCut {
			cutAfter = records
		} else if all.refused && !cut {
			c.refusedAfter = records
		}
		// A model may read several lists with one tool. If one of them was whole, this may be the one.
		surelyCut := wasCut && c.noveltyOf(extentOf(source, false)) != unchanged
		n, found = c.sort(all, surelyCut), slices.Concat(found, memory{extentOf(source, cut)}, all.sightings)
	case list.Single:
		found[0] = sightingOf(source, interpret.RecordGist(list.Records[0]).Likely)
		n.whole, found = c.noveltyOf(found[0]) != unchanged, append(found, sightingIn(source, list.Records[0]))
	case wasList && (result.Structured != nil || len(result.Content) == 0): // It has become empty.
	default:
		found[0] = sightingOf(source, interpret.Gist(result).Likely)
		n.whole = c.noveltyOf(found[0]) != unchanged
	}
	c.found, c.hasNews = append(c.found, found...), c.hasNews || n.exists()
	if c.records, c.cutAfter = c.records+records, cmp.Or(c.cutAfter, cutAfter); c.records > maxRecords {
		return n, phrase.TooManyToWatch(maxRecords).Err()
	}
	return n, nil
}

// sort sorts records by their novelty. If the list was cut at the last look, those after the last known one have moved
// up from behind the cut, and are no news.
func (c *comparison) sort(all pages, wasCut bool) (n news) {
	movedUp := len(all.records)
	for i, seen := range all.sightings {
		if wasCut && c.noveltyOf(seen) != unseen {
			movedUp = i + 1
		}
	}
	for i, r := range all.records {
		switch novelty := c.noveltyOf(all.sightings[i]); {
		case novelty == unchanged || i >= movedUp:
			n.unchanged = append(n.unchanged, r)
		case novelty == changed:
			n.changed = append(n.changed, r)
		default:
			n.added = append(n.added, r)
		}
	}
	return n
}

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
