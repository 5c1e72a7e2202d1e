package interpret

import (
	"slices"
	"strings"

	"valet/conversation/naming"
)

var (
	readingVerbs = slices.Concat(naming.Getting, naming.Listing, strings.Fields(`describe lookup count browse
		inspect whoami`))
	// These speak against a read wherever they stand in a name: "list_create", "search_replace".
	changingVerbs = slices.Concat(naming.Deleting, strings.Fields(`add append apply approve assign cancel clear close
		create disable drop edit enable exec execute generate insert invite manage modify move pop publish push put
		refresh rename reorder replace reset restore revoke save send set submit subscribe sync unsubscribe update
		upload upsert write`))
	// These are also nouns, so they count only before the reading verb: "mark_read", but "get_post".
	changingNouns = strings.Fields(`archive book buy change clone complete copy deploy duplicate export follow import
		install lock log make mark merge new open order patch pay pin post reply run schedule share sort star start
		stop switch tag toggle transfer trigger`)
	conjunctions = []string{"and", "or", "then"}
)

// ReadsByName guesses from a tool's name that it changes nothing. In doubt it says no.
// "Query" is no reading verb, since a query may be SQL.
func ReadsByName(tool string) Guess[bool] {
	reads := false
	for _, word := range wordsIn(tool) {
		switch {
		case slices.Contains(changingVerbs, word), !reads && slices.Contains(changingNouns, word):
			return guess(false)
		case slices.Contains(conjunctions, word): // What follows has to read too: "find_and_merge".
			if !reads {
				return guess(false)
			}
			reads = false
		case slices.Contains(readingVerbs, word):
			reads = true
		}
	}
	return guess(reads)
}

// FindsRecords guesses whether a tool that needed a yes was run for its result, as "post_search" or "run_query" is.
func FindsRecords(tool string) Guess[bool] {
	return guess(ReadsByName(tool).Likely || nameWords(tool).Has("search", "query"))
}
