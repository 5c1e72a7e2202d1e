package form

import (
	"slices"
	"strings"

	"valet/conversation/render"
)

// What an argument's name suggests that it holds. Each list has the last words of such names.
var (
	contentNames = []string{
		"content", "contents", "text", "body", "markdown", "html", "csv", "document", "transcript", "script",
	}
	proseNames = slices.Concat(contentNames, []string{
		"note", "notes", "message", "comment", "description", "summary", "prompt",
	})
	queryNames = []string{"query", "q", "filter", "jql", "cql", "sql", "soql", "expression", "formula"}
	// detailNames never hold a file.
	detailNames = []string{
		"id", "ids", "gid", "key", "name", "filename", "title", "path", "owner", "repo", "branch",
		"cursor", "token", "sha", "hash", "checksum", "signature", "encoding", "format", "type", "mime", "mimetype",
	}
	// addressNames can hold one as a data URL, but never as text.
	addressNames = []string{"url", "uri"}
)

// endsIn reports whether the last word of the argument's name is one of these.
func (p path) endsIn(words []string) bool {
	if len(p) == 0 {
		return false
	}
	name := p.words()
	return slices.Contains(words, name[len(name)-1])
}

// What the words of an argument's name say about a time.
var (
	dateNames      = []string{"date", "dates", "deadline", "birthday", "birthdate", "dob"}
	momentNames    = []string{"datetime", "at"}
	vagueTimeNames = []string{
		"time", "times", "timestamp", "ts", "day", "on", "due", "when", "expires", "expiry", "expiration",
	}
	timeUnitNames = []string{"ms", "millis", "utc", "iso", "unix", "epoch", "local", "value", "str", "string"}
	// startNames has "before", since what is before a day is before its start.
	startNames = []string{
		"start", "starts", "begin", "from", "since", "after", "min", "oldest", "gte", "gt", "before", "lt",
	}
	endNames   = []string{"end", "ends", "to", "until", "till", "through", "max", "latest", "lte"}
	boundNames = []string{
		"since", "after", "before", "min", "max", "oldest", "latest", "gte", "gt", "lt", "lte", "range",
	}
	pastNames = []string{
		"since", "oldest", "created", "updated", "modified", "completed", "closed", "published", "edited", "received",
	}
	futureNames = []string{"due", "deadline", "expires", "expiry", "expiration", "remind", "reminder", "scheduled"}
	zoneNames   = []string{"zone", "timezone", "tz"}
	// timelessNames hold something else, even where their description speaks of dates.
	timelessNames = slices.Concat(proseNames, queryNames, detailNames, addressNames, zoneNames, []string{
		"value", "values", "filters", "fields", "properties", "sort", "order", "by", "version",
		"duration", "interval", "recurrence", "rrule", "data", "params", "search", "term",
	})
)

// words splits the argument's own name into words in lower case. There is always one.
func (p path) words() []string {
	return strings.Split(strings.ToLower(render.Label(p[len(p)-1])), " ")
}

func hasAny(name []string, words ...string) bool {
	return slices.ContainsFunc(name, func(word string) bool { return slices.Contains(words, word) })
}
