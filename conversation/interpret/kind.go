package interpret

import (
	"slices"
	"strings"

	"valet/conversation/naming"
	"valet/conversation/render"
	"valet/internal/nearest"
	"valet/mcpclient"
)

var (
	listingVerbs = append([]string{"query"}, naming.Listing...)
	verbs        = slices.Concat(naming.Creating, naming.Updating, naming.Deleting, naming.Getting, listingVerbs,
		[]string{"put", "save", "write", "upsert", "batch"})
	// What follows one of these in a tool's name says where or how: "get_tags_for_task".
	prepositions = []string{"for", "by", "in", "of", "from", "to", "on", "with", "using"}
	determiners  = []string{"a", "an", "the", "my", "all", "multiple"}
)

// nameWords splits a name such as "addNote" or "add_note".
func nameWords(name string) nearest.Words { return nearest.WordsOf(render.Label(name)) }

func wordsIn(name string) []string { return strings.Fields(string(nameWords(name))) }

// kindOf returns what a tool acts on: ["note"] for "add_note", "listNotes" and "note_read".
func kindOf(tool string) []string { return kindIn(wordsIn(tool)) }

func kindIn(words []string) (kind []string) {
	for _, word := range words {
		if !slices.Contains(verbs, word) && word != "a" && word != "an" {
			kind = append(kind, singular(word))
		}
	}
	if len(kind) == len(words) && len(kind) > 1 { // It starts with a verb that we do not know.
		return kind[1:]
	}
	return kind
}

func singular(word string) string {
	if stem, ok := strings.CutSuffix(word, "ies"); ok {
		return stem + "y"
	}
	for _, ending := range []string{"ch", "sh", "x", "ss", "us"} {
		if stem := strings.TrimSuffix(word, "es"); strings.HasSuffix(stem, ending) {
			return stem
		}
	}
	return strings.TrimSuffix(word, "s")
}

func singulars(words []string) (kind []string) {
	for _, word := range words {
		kind = append(kind, singular(word))
	}
	return kind
}

func plural(word string) string {
	if stem, ok := strings.CutSuffix(word, "y"); ok && !strings.HasSuffix(stem, "e") && !strings.HasSuffix(stem, "a") {
		return stem + "ies"
	} else if singular(word+"es") == word {
		return word + "es"
	}
	return word + "s"
}

// Tools is a catalog, read for the kinds of record that its tools list and act on.
type Tools struct {
	all   []named
	kinds map[string]bool // What some tool is about, with its words joined.
}

// named is a tool and what its name says.
type named struct {
	mcpclient.Tool
	words []string // Without the server's prefix, and only up to a preposition.
	kind  []string
}

func (n named) says(words ...string) bool {
	return slices.ContainsFunc(n.words, func(word string) bool { return slices.Contains(words, word) })
}

// ReadTools reads the names in a catalog.
func ReadTools(tools []mcpclient.Tool) Tools {
	ts := Tools{kinds: map[string]bool{}}
	starts := map[string]int{}
	for _, tool := range tools {
		n := named{Tool: tool, words: wordsIn(tool.Name)}
		if len(n.words) > 1 {
			starts[n.words[0]]++
		}
		ts.all = append(ts.all, n)
	}
	for i := range ts.all {
		n := &ts.all[i]
		if len(n.words) > 1 && starts[n.words[0]] > max(2, len(tools)*3/4) && len(kindIn(n.words[:1])) > 0 {
			n.words = n.words[1:]
		}
		if at := slices.IndexFunc(n.words, func(w string) bool { return slices.Contains(prepositions, w) }); at > 1 {
			n.words = n.words[:at]
		}
		n.words = slices.DeleteFunc(n.words, func(word string) bool { return slices.Contains(determiners, word) })
		n.kind = kindIn(n.words)
		ts.kinds[strings.Join(n.kind, "")] = true
	}
	return ts
}

func (ts Tools) named(tool string) named {
	if i := slices.IndexFunc(ts.all, func(n named) bool { return n.Name == tool }); i >= 0 {
		return ts.all[i]
	}
	return named{kind: kindOf(tool)}
}

// likeness says how well a kind that an argument asks for fits a record's. Zero is not at all.
type likeness int

const (
	unlike   likeness = iota
	related           // "sub issue" for an issue: perhaps another than the one that the tool is about.
	shorter           // "alert" for a security alert, "flow" for a workflow, "pull" for a pull request.
	sameKind          // Word for word.
)

// people are the roles that a user's id fills.
var people = []string{"user", "assignee", "owner", "member", "reviewer", "author", "person", "collaborator", "attendee"}

// unsaid may be left off the end of a kind, which then still means the same record.
var unsaid = []string{"detail", "info", "profile", "request", "policy"}

func (ts Tools) liken(asked, kind []string) likeness {
	a, k := strings.Join(asked, ""), strings.Join(kind, "")
	const shortestStem = 4
	switch {
	case a == "" || k == "":
		return unlike
	case a == k:
		return sameKind
	case len(asked) < len(kind) && slices.Equal(asked, kind[len(kind)-len(asked):]):
		return shorter
	case len(a) >= shortestStem && strings.HasSuffix(k, a):
		return shorter
	// The last word says what a thing is: a link type is no link. Nor is "work" short for a workspace, if some tool is
	// about work.
	case len(a) >= shortestStem && strings.HasPrefix(k, a) && !ts.kinds[a] &&
		(len(a) > len(k)-len(lastOf(kind)) || slices.Contains(unsaid, lastOf(kind)) && a+lastOf(kind) == k):
		return shorter
	case len(asked) > len(kind) && slices.Equal(kind, asked[len(asked)-len(kind):]):
		return related
	case slices.Contains(people, asked[len(asked)-1]) && slices.Contains(people, kind[len(kind)-1]):
		return related
	}
	return unlike
}
