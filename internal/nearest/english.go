package nearest

import (
	"slices"
	"strings"
	"sync"
)

// Tools are named and described in English, whatever their users speak.

// questionWords open a request for something to read.
var questionWords = strings.Fields("what whats which who whose when where why how is are am was were do does did any")

// makingWords open a request to make one: "comment on it".
var makingWords = strings.Fields("book comment draft file label log note post record schedule tag")

// idioms rewords the phrases whose words mean something else one by one.
var idioms = strings.NewReplacer(
	" to do ", " todo ", " file a ", " create ", " file an ", " create ", " who am i ", " who is myself ")

// fillers say nothing about what a request looks for.
var fillers = slices.Sorted(slices.Values(slices.Concat(questionWords, strings.Fields(`
	a about all an and another as at be by can could for from had has have i if in into it its let like me need of
	on one or our please s should so some t that the their them there these this those to up us want we will
	with would you your`))))

func isFiller(word string) bool {
	_, found := slices.BinarySearch(fillers, strings.ToLower(word))
	return found
}

// verbs has the words that tools use for a request's first word. Later on, "open" or "set" is seldom a verb.
var verbs = thesaurus(`
	show see view read display give tell get fetch retrieve list check: get list read retrieve fetch find view search
	find look: search find query lookup list
	search query lookup: search find query lookup
	create add new make start open write leave put: create add post write
	open: get read view
	update change edit modify set rename mark fix correct amend move: update edit set patch modify change write
	delete remove cancel drop erase clear discard take: delete remove cancel
	postpone delay defer snooze reschedule: reschedule move update`)

// synonyms has the words that tools use for any word of a request.
var synonyms = thesaurus(`
	close done finish complete resolve tick: close complete resolve
	reopen undo restore: reopen uncomplete restore open
	new: create
	rename: name title
	approve: review
	accept decline rsvp reply answer respond: respond reply
	email mail message: message email mail
	link attach connect associate relate: link attach association
	comment note remark: comment note
	meeting appointment event calendar agenda: event meeting appointment
	task todo: task todo
	bug issue ticket: issue ticket bug
	tag label: tag label
	person people member user colleague: user member people person
	company organization organisation org: company organization org
	customer client contact: customer client contact
	document doc page: document doc page
	folder directory: folder directory
	picture photo image: image photo picture
	free busy available availability: free busy freebusy availability
	whoami myself: me self user
	repo: repository
	pr: pull
	stats statistics: stats statistics`)

// thesaurus reads lines of everyday words, each followed by a colon and the words for the same, into a table by stem.
func thesaurus(lines string) func() map[string][]string {
	return sync.OnceValue(func() map[string][]string {
		table := map[string][]string{}
		for line := range strings.Lines(lines) {
			said, meant, _ := strings.Cut(line, ":")
			for word := range strings.FieldsSeq(said) {
				for other := range strings.FieldsSeq(meant) {
					table[stem(word)] = append(table[stem(word)], stem(other))
				}
			}
		}
		return table
	})
}

// relatives guesses the stems that differ from one by a suffix: "remind" and "reminder", "assign" and "assignment".
func relatives(root string) (stems []string) {
	const shortest = 5 // "port" is no relative of "portion".
	// Of -ee and -ity, stem leaves "e" and "it".
	for _, suffix := range []string{"er", "e", "ion", "ation", "ment", "it", "al"} {
		if base, ok := strings.CutSuffix(root, suffix); ok && len(base) >= shortest {
			stems = append(stems, base)
		} else if len(root) >= shortest {
			stems = append(stems, root+suffix)
		}
	}
	return stems
}

// stem cuts the inflection off a word in lower case, so that "closes", "closed" and "closing" equal "close".
// It leaves other suffixes alone: a full stemmer takes "organization" for "organ", and allocates for each word.
func stem(word string) string {
	cut := func(suffix string, shortest int) bool {
		rest, ok := strings.CutSuffix(word, suffix)
		if ok = ok && len(rest) >= shortest; ok {
			word = rest
		}
		return ok
	}
	if !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "us") {
		cut("s", 2)
	}
	if cut("ing", 3) || cut("ed", 3) {
		if last := len(word) - 1; last > 2 && word[last] == word[last-1] && !strings.ContainsAny(word[last:], "lsz") {
			word = word[:last] // "tagged"
		}
	} else {
		cut("e", 3)
	}
	_ = cut("y", 3) || cut("i", 3) // "company" and "companies"
	return word
}
