package schedule

import (
	"context"
	"errors"
	"regexp"

	"valet/conversation/action"
	"valet/conversation/interpret"
	"valet/conversation/record"
	"valet/conversation/turn"
	"valet/internal/config"
	"valet/mcpclient"
)

// maxPages is how many pages of one list a look reads. The user's messages wait for it.
const maxPages = 10

// pages is the records of a list, over all of its pages that were read.
type pages struct {
	records   []record.Record
	sightings memory // One for each record.
	cut       bool   // It goes on beyond maxPages or maxRecords.
	refused   bool   // A later page was an error. That there is one is a guess, so the look does not fail.
}

// readPages follows the server's own cursor or page number from a call's first page on.
func readPages(
	ctx context.Context, t *turn.Turn, call action.Call, source string, list record.List,
) (all pages, err error) {
	_, tool, err := t.Servers.Tool(ctx, call)
	if err != nil {
		return all, err
	}
	taken := map[sighting]bool{} // A record may move to the next page between two reads.
	for page := 1; ; page++ {
		before := len(all.records)
		for _, r := range list.Records {
			if seen := sightingIn(source, r); !taken[seen] {
				taken[seen], all.records, all.sightings = true, append(all.records, r), append(all.sightings, seen)
			}
		}
		repeats := len(list.Records) > 0 && len(all.records) == before // The server ignores what it is asked for.
		if call.Arguments = list.NextPage(tool.Schema, call.Arguments); call.Arguments == nil || repeats {
			return all, nil
		}
		if all.cut = page == maxPages; all.cut {
			return all, nil
		}
		result, err := readToCompare(ctx, t, call)
		if all.refused = isRefusal(err); all.refused {
			return all, nil
		} else if err != nil {
			return all, err
		}
		list = record.Find(&result.Result)
		if all.refused = list.Records == nil && mayBeTrouble(result); all.refused {
			return all, nil
		}
		if all.cut = len(all.records)+len(list.Records) > maxRecords; all.cut {
			return all, nil
		}
	}
}

// isRefusal reports whether the server answered a read with an error, as a result or in the protocol.
func isRefusal(err error) bool {
	failure, ok := errors.AsType[*mcpclient.Error](err)
	return ok && failure.Kind == mcpclient.Protocol || errors.Is(err, errReadFailed)
}

var saysNone = regexp.MustCompile(`(?i)\b(no more|no .*\b(found|match\w*)|no results|found (0|no)|0 results)\b|^\W*$`)

// mayBeTrouble reports whether a page without records says anything but that there are none. Not every server marks
// its errors, and to take one for the end would make news of the old records behind it.
func mayBeTrouble(page *interpret.Result) bool {
	document, words := page.Structured, ""
	for _, part := range record.PartsOf(page.Content) {
		if words += part.Text; part.JSON != nil {
			document, words = part.JSON, ""
			break
		}
	}
	// Only a write's answer is searched for mentions of failure.
	judged := interpret.Judge(&mcpclient.Result{Structured: document}, config.Status{}, true)
	return judged.Outcome == interpret.Mixed || !saysNone.MatchString(words)
}
