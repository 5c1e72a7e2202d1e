package interpret

import (
	"cmp"
	"slices"
	"strings"

	"valet/conversation/naming"
	"valet/internal/loose"
	"valet/internal/toolschema"
	"valet/mcpclient"
)

// Lister is a call that may return the record that the user has named.
type Lister struct {
	Tool      mcpclient.Tool
	Arguments []Filled
	Searches  bool // It is given the name.
	Missing   int  // How many required arguments it still lacks.

	fit     likeness
	general bool // It searches all kinds of record.
	strays  int  // How many words of its kind are not the asking tool's: the "draft" of list_draft_notes.
}

// Filled is a value that the bot has chosen for an argument.
type Filled struct {
	Path  []string `json:"path"`
	Value string   `json:"value"`
	Name  string   `json:"name,omitempty"` // Of the record whose id it is.
	// Place says where that record is. Anywhere else, a short id is another record's.
	Place []Filled `json:"place,omitempty"`
}

// searchKeys take the words to look for, best first.
var searchKeys = []string{
	"query", "q", "search", "search_text", "search_term", "search_query", "keyword", "keywords", "name",
	"name_pattern", "name_contains", "text", "term",
}

// lists reports whether a tool's name says that it returns several records.
func (n named) lists() bool {
	last := len(n.words) - 1
	isPlural := last >= 0 && strings.HasSuffix(n.words[last], "s") && plural(singular(n.words[last])) == n.words[last]
	return n.says(listingVerbs...) || n.says(naming.Getting...) && isPlural
}

// Listers guesses, best first, which tools would find a record by its name. given is the arguments around the
// reference, which may say where to look.
func (ts Tools) Listers(r *Reference, name string, given loose.Object) Guess[[]Lister] {
	var found []Lister
	asked := slices.Concat(r.kind, singulars(wordsIn(r.tool)))
	for _, n := range ts.all {
		if !n.lists() || !n.ReadOnly && !ReadsByName(n.Name).Likely {
			continue
		}
		if l, ok := ts.lister(n, r, name, given); ok {
			l.strays = len(slices.DeleteFunc(slices.Clone(n.kind), func(w string) bool { return slices.Contains(asked, w) }))
			found = append(found, l)
		}
	}
	slices.SortStableFunc(found, func(a, b Lister) int {
		return cmp.Or(
			preferring(!a.general, !b.general), cmp.Compare(a.Missing, b.Missing), cmp.Compare(b.fit, a.fit),
			cmp.Compare(a.strays, b.strays), preferring(a.Tool.ReadOnly, b.Tool.ReadOnly),
			preferring(a.Searches, b.Searches), cmp.Compare(len(a.Tool.Name), len(b.Tool.Name)),
		)
	})
	return guess(found)
}

// preferring sorts true before false.
func preferring(a, b bool) int {
	if a == b {
		return 0
	} else if a {
		return -1
	}
	return 1
}

func (ts Tools) lister(n named, r *Reference, name string, given loose.Object) (Lister, bool) {
	l := Lister{Tool: n.Tool, fit: ts.liken(r.kind, n.kind)}
	if l.fit == unlike && len(n.kind) > 0 && !slices.Contains(generalKinds, strings.Join(n.kind, "")) {
		return l, false
	}
	if l.fit == shorter && lastOf(n.kind) == "detail" && lastOf(r.kind) != "detail" {
		return l, false // Despite its plural, it tells of one record.
	}
	root, taken := toolschema.Load(n.Schema, 0).Root, map[string]bool{}
	fill := func(key, value string) {
		l.Arguments, taken[key] = append(l.Arguments, Filled{Path: []string{key}, Value: value}), true
	}
	if key, ok := spelledIn(root, typeKeys); ok && l.fit == unlike {
		kind, offered := ts.choiceFor(r, root.Property(key))
		if !offered {
			return l, false
		}
		l.fit = related
		fill(key, kind)
	}
	if key, ok := spelledIn(root, searchKeys); ok && root.Property(key).TakesText() {
		l.Searches = true
		fill(key, name)
	}
	if l.general = l.fit == unlike; l.general && (!l.Searches || !ts.kinds[strings.Join(r.kind, "")]) {
		return l, false
	}

	for _, key := range root.Names() {
		other := ts.Refers(n.Name, []string{key}, root.Property(key), nil).Likely
		value := ts.shared(key, other, given)
		switch {
		case taken[key]:
		case other != nil && other.Kind() == r.Kind(): // It lists what belongs to such a record.
			if root.Needs(key) {
				return l, false
			}
		case value != "" && (root.Needs(key) || other == nil && !saysWhat(key) && root.Property(key).Choices == nil):
			fill(key, value)
		case root.Needs(key):
			l.Missing++
		}
	}
	return l, true
}

// generalKinds name no kind in particular.
var generalKinds = []string{"object", "item", "record", "entity", "resource"}

func lastOf(words []string) string { return strings.Join(words[max(0, len(words)-1):], "") }

func spelledIn(object *toolschema.Field, keys []string) (spelled string, ok bool) {
	for _, key := range keys {
		if spelled, ok = object.Spelling(key); ok {
			break
		}
	}
	return spelled, ok
}

// choiceFor returns what a general tool calls the kind of record that r names.
func (ts Tools) choiceFor(r *Reference, field *toolschema.Field) (string, bool) {
	if field.Choices == nil && len(r.kind) > 0 {
		return plural(r.kind[len(r.kind)-1]), field.TakesText()
	}
	for _, choice := range field.Choices {
		if ts.liken(r.kind, singulars(wordsIn(choice.Value.String()))) > unlike {
			return choice.Value.String(), true
		}
	}
	return "", false
}

// shared returns what other arguments give for a key: under its name, or under another for the same record.
func (ts Tools) shared(key string, r *Reference, given loose.Object) string {
	if value := loose.Text(given.Get(key)); value != "" || r == nil {
		return value
	}
	for _, other := range given.Keys() {
		if o := ts.reference(other, ""); o != nil && o.Kind() == r.Kind() && o.takesSame(r) {
			return loose.Text(given[other])
		}
	}
	return ""
}

func (r Reference) takesSame(other *Reference) bool {
	return r.word == other.word || slices.Contains(naming.IDs, r.word) && slices.Contains(naming.IDs, other.word)
}

// saysWhat reports whether an argument says what a record holds or how to list it, rather than where it is.
func saysWhat(key string) bool {
	words := singulars(wordsIn(key))
	return len(words) == 0 || slices.Contains(contentKeys, words[len(words)-1])
}
