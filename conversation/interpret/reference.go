package interpret

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"valet/conversation/naming"
	"valet/conversation/record"
	"valet/internal/loose"
	"valet/internal/nearest"
	"valet/internal/toolschema"
)

// Reference is an argument that says which record is meant.
type Reference struct {
	tool, key, description string

	kind    []string
	anyKind bool
	word    string // What of the record it takes: one of referenceWords, or "name".

	TakesName bool // The server reads a name there by itself.
}

// Kind is what sort of record is meant, in the server's own words.
func (r Reference) Kind() string { return strings.Join(r.kind, " ") }

// OfAnyKind returns the reference as it stands for a user who has picked the record: any that has an id will do.
func (r Reference) OfAnyKind() *Reference {
	r.anyKind = slices.Contains(naming.IDs, r.word)
	return &r
}

var (
	idWords        = append([]string{"number", "key"}, naming.IDs...)
	referenceWords = append([]string{"iid", "sha", "slug"}, idWords...)
	// These numbers and keys are no record's.
	notRecords = []string{"page number", "line number", "phone number", "api key", "idempotency key", "sort key"}

	mentionsID   = regexp.MustCompile(`(?i)\b(g?ids?|uuids?|identifiers?)\b`)
	mentionsName = regexp.MustCompile(`(?i)\bnames?\b`)
	slug         = regexp.MustCompile(`^[a-z0-9_-]+$`)

	// describesID finds the kind in "The ID of the card to move" and in "The card ID".
	describesID = lazyPattern(`(?i)^(?:the )?(?:(?:ids?|identifier) of (?:the |an? )?([a-z ]{1,60}?)` +
		`(?: (?:to|for|that|which|whose)\b| ?[.,(]|$)|(\w+) ids?\b)`)
)

// Refers guesses which kind of record an argument of a tool names, given the arguments so far. It is nil for none.
func (ts Tools) Refers(tool string, path []string, field *toolschema.Field, given loose.Object) Guess[*Reference] {
	one := field
	if field.Only("array") {
		one = field.Item()
	}
	if one.Choices != nil || one.Only("boolean") || one.Only("object") || one.HasProperties() {
		return Guess[*Reference]{}
	}
	r, of := ts.reference(path[len(path)-1], field.Keyword("description").String()), ts.named(tool)
	if r == nil {
		return Guess[*Reference]{}
	}
	r.tool = tool
	var within []string
	if len(path) > 1 && !slices.Contains(wrappers, path[len(path)-2]) && path[len(path)-2] != "inputs" {
		within = singulars(wordsIn(path[len(path)-2]))
	}
	getsOne := of.says(naming.Getting...) && !of.lists()
	switch stated := singulars(wordsIn(loose.String(given.Get(typeKeys...)))); {
	case ts.liken(r.kind, of.kind) == shorter && lastOf(r.kind) == lastOf(of.kind) && getsOne:
		r.kind = of.kind // The alert of get_security_alert is no other sort of alert.
	case len(r.kind) == 1 && len(of.kind) == 1 && strings.HasPrefix(of.kind[0], r.kind[0]) && !ts.kinds[r.kind[0]]:
		r.kind = of.kind // The app of delete_application.
	case len(r.kind) > 0 && r.Kind() != "parent":
	case within != nil:
		r.kind = within
	case stated != nil:
		r.kind = stated
	default:
		r.kind = slices.Concat(r.kind, ts.impliedKind(r, of))
	}
	if len(path) == 1 && of.says("create") && !of.says(naming.Updating...) && slices.Equal(r.kind, of.kind) {
		return Guess[*Reference]{} // The slug of create_project is chosen, and must not become an old project's.
	}
	return guess(r)
}

// impliedKind returns the kind of a bare "id": the description says, or else the tool's name. The description comes
// first, since the id of list_comments is a card's.
func (ts Tools) impliedKind(r *Reference, tool named) []string {
	if said := describesID().FindStringSubmatch(r.description); said != nil && len(r.kind) == 0 {
		if kind := singulars(wordsIn(said[1] + said[2])); len(kind) > 0 && ts.kinds[strings.Join(kind, "")] {
			return kind
		}
	}
	if last := lastOf(tool.kind); last == "detail" || last == "info" {
		return tool.kind[:len(tool.kind)-1]
	}
	return tool.kind
}

// reference reads an argument's name and description.
func (ts Tools) reference(key, description string) *Reference {
	words := singulars(wordsIn(key))
	if len(words) == 0 || slices.Contains(notRecords, strings.Join(words, " ")) {
		return nil
	}
	r := &Reference{key: key, description: description, kind: words, word: "name", TakesName: true}
	at, last := len(words)-1, words[len(words)-1]
	if or := slices.Index(words, "or"); or > 0 { // "issueIdOrKey"
		at = or - 1
	}
	switch {
	case slices.Contains(referenceWords, words[at]):
		r.kind, r.word, r.TakesName = words[:at], words[at], last == "name" || last == "title"
	case last == "identifier":
		r.kind, r.word, r.TakesName = words[:at], "id", mentionsName.MatchString(description)
	case len(words) > 1 && last == "name":
		r.kind = words[:at]
	case saysWhat(key):
		return nil
	case mentionsID.MatchString(description) && len(words) <= 2:
		r.word, r.TakesName = "id", mentionsName.MatchString(description)
	case !ts.kinds[strings.Join(words, "")]:
		return nil
	case !mentionsName.MatchString(description) && ts.takesIDOf(words):
		r.word, r.TakesName = "id", false
	}
	return r
}

// NamesID guesses, from its name alone, whether an argument takes an id or several.
func NamesID(key string) Guess[bool] {
	return guess(slices.Contains(naming.IDs, singular(lastOf(wordsIn(key)))))
}

// takesIDOf reports whether any tool has an argument such as "workspace_gid".
func (ts Tools) takesIDOf(kind []string) bool {
	return slices.ContainsFunc(ts.all, func(n named) bool {
		properties := loose.AsObject(loose.AsObject(n.Schema)["properties"])
		return slices.ContainsFunc(naming.IDs, func(id string) bool {
			return properties.Get(strings.Join(kind, "_")+"_"+id) != nil
		})
	})
}

var (
	// typeKeys say which kind of record a general tool is to work on.
	typeKeys = []string{"type", "object_type", "resource_type", "entity_type", "entity", "kind"}
	// contentKeys, as singular spells them, say what a record holds or how to list it, and never which record is meant.
	contentKeys = []string{
		"name", "title", "body", "text", "content", "description", "message", "comment", "note", "summary", "state",
		"statu", "query", "filter", "field", "sort", "order", "direction", "page", "limit", "cursor", "after",
		"before", "offset", "method", "action", "label", "property", "data",
	}
)

// Listing is the records in a result, and the call that returned them.
type Listing struct {
	Tool      string
	Arguments json.RawMessage
	record.List
}

// Agrees guesses whether a listing's records lie where some arguments point: no argument of both has two values.
func (l Listing) Agrees(given loose.Object) Guess[bool] {
	for key, value := range loose.AsObject(l.Arguments) {
		if other := given.Get(key); other != nil && !saysWhat(key) && loose.Text(other) != loose.Text(value) {
			return guess(false)
		}
	}
	return guess(true)
}

// kindsOf returns what a listed record may be, by its own word, its list's name, and the call.
func (ts Tools) kindsOf(l Listing, fields loose.Object) (kinds [][]string) {
	for _, stated := range []json.RawMessage{
		fields.Get("object", "resource_type", "__typename", "type"), loose.AsObject(l.Arguments).Get(typeKeys...),
	} {
		if words := wordsIn(loose.String(stated)); len(words) > 0 {
			kinds = append(kinds, singulars(words))
		}
	}
	tool, list := ts.named(l.Tool).kind, singulars(wordsIn(l.Name))
	// What issue_read returns for method=get_comments are no issues.
	method := named{words: wordsIn(loose.String(loose.AsObject(l.Arguments).Get("method", "action", "operation")))}
	if kind := kindIn(method.words); method.lists() && strings.HasSuffix(lastOf(method.words), "s") &&
		!slices.Contains(slices.Concat(unsaid, generalKinds), lastOf(kind)) {
		tool = kind
	}
	if len(list) == 0 || slices.Contains(wrappers, loose.Fold(l.Name)) {
		return append(kinds, tool)
	}
	// A project's tasks are not projects, but the "comments" of list_issue_comments are issue comments.
	if ts.liken(list, tool) >= shorter || !ts.kinds[strings.Join(list, "")] && !l.Single && ts.named(l.Tool).lists() {
		kinds = append(kinds, tool)
	}
	return append(kinds, list)
}

// valueIn returns what a reference takes of a record, and how sure it is that the record is of its kind.
func (ts Tools) valueIn(r *Reference, kinds [][]string, rec record.Record) (value string, fit likeness) {
	if r.anyKind {
		fit = related
	}
	for _, kind := range kinds {
		fit = max(fit, ts.liken(r.kind, kind))
	}
	fields := rec.Fields()
	words := []string{r.word}
	switch {
	case fit == unlike:
		return "", unlike
	case r.word == "name":
		return cmp.Or(loose.Text(fields.Get("name", "login")), rec.Title()), fit
	case slices.Contains(naming.IDs, r.word):
		words = slices.Concat(words, naming.IDs, []string{"key"}) // A list in prose has no other id than SHOP-41.
	case r.word == "key":
		words = append(words, "identifier")
	}
	var names []string
	if fit != related { // An issue's parent_issue_id is another's.
		names = []string{r.key}
	}
	for _, word := range words {
		if names = append(names, word); len(r.kind) > 0 {
			names = append(names, r.kind[len(r.kind)-1]+"_"+word)
		}
	}
	for _, name := range names {
		if value = loose.Text(fields.Get(name)); value != "" {
			return value, fit
		}
	}
	if r.word == "slug" && slug.MatchString(rec.Title()) {
		return rec.Title(), fit
	}
	return "", unlike
}

// Match is a record, and the value that an argument would take for it.
type Match struct {
	record.Record
	Value string
	Place []Filled // Only for a short id.
}

// Matches guesses which of a listing's records a reference could name, given the arguments around it.
func (ts Tools) Matches(r *Reference, l Listing, given loose.Object) Guess[[]Match] {
	if !l.Agrees(given).Likely {
		return Guess[[]Match]{}
	}
	tool, lister := ts.named(r.tool), toolschema.Load(ts.named(l.Tool).Schema, 0).Root
	needs := toolschema.Load(tool.Schema, 0).Root.Needs
	keys := ts.placeKeys(tool, func(key string) bool { return key != r.key && needs(key) && lister.Declares(key) })
	var found []Match
	for _, rec := range l.Records {
		value, fit := ts.valueIn(r, ts.kindsOf(l, rec.Fields()), rec)
		m := Match{Record: rec, Value: value}
		if fit > related && keys != nil && r.word != "name" && !IsUnique(value).Likely {
			m.Place = ts.placeOf(rec, value, l, keys)
		}
		if fit > unlike && !liesElsewhere(m.Place, given) {
			found = append(found, m)
		}
	}
	return guess(found)
}

// Called returns the items that have a name: those that have exactly that, or else those that have all of its words.
func Called[T any](typed string, items []T, title func(T) string) Guess[[]T] {
	var exactly, partly []T
	said := nearest.WordsOf(typed)
	words := strings.Fields(string(said))
	for _, item := range items {
		name := nearest.WordsOf(title(item))
		lacks := func(word string) bool { return !strings.Contains(string(name), " "+word) }
		if len(words) > 0 && name == said {
			exactly = append(exactly, item)
		} else if len(words) > 0 && !slices.ContainsFunc(words, lacks) {
			partly = append(partly, item)
		}
	}
	if exactly != nil {
		return guess(exactly)
	}
	return guess(partly)
}

// IsID guesses whether typed text is an id and no name: one word that is a number, an address or a generated code.
func IsID(typed string) Guess[bool] {
	const shortestCode = 6
	switch typed = strings.TrimPrefix(typed, "#"); {
	case strings.ContainsFunc(typed, unicode.IsSpace):
		return guess(false)
	case !strings.ContainsFunc(typed, unicode.IsLetter), strings.ContainsAny(typed, "@/:"):
		return guess(true)
	}
	return guess(len(typed) >= shortestCode && strings.ContainsFunc(typed, unicode.IsDigit))
}

// IsUnique guesses whether an id is too long to be that of two records.
func IsUnique(id string) Guess[bool] {
	const shortestCode, shortestNumber = 6, 10
	return guess(len(id) >= shortestNumber || len(id) >= shortestCode && strings.ContainsFunc(id, unicode.IsLetter))
}

// IsName guesses whether a value that was typed for an id is plainly a name: several words, or a capitalised one.
func IsName(typed string) Guess[bool] {
	letters := []rune(typed)
	capitalised := len(letters) > 1 && unicode.IsUpper(letters[0]) && unicode.IsLetter(letters[1])
	return guess(!IsID(typed).Likely && (capitalised || strings.Contains(typed, " ")))
}

// MayBe guesses whether text that names none of the known records is the id itself. A plain word such as "general"
// is one only if the argument's description has it, as with "primary", or if other ids are words too.
func (r Reference) MayBe(typed string, known []Match) Guess[bool] {
	switch word := strings.TrimPrefix(typed, "#"); {
	case !strings.Contains(typed, " ") && nearest.WordsOf(r.description).Has(word):
		return guess(true)
	case IsName(typed).Likely:
		return guess(false)
	case isPlainWord(word):
		return guess(slices.ContainsFunc(known, func(m Match) bool { return isPlainWord(m.Value) }))
	}
	return guess(true)
}

func isPlainWord(text string) bool {
	other := func(r rune) bool { return unicode.IsUpper(r) || !unicode.In(r, unicode.L, unicode.M) }
	return !strings.ContainsFunc(text, other)
}
