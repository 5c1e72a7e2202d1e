package interpret

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"valet/conversation/record"
	"valet/conversation/render"
	"valet/internal/config"
	"valet/internal/locale"
	"valet/internal/loose"
	"valet/internal/nearest"
)

// Account is what a server says of whose account a connection acts in. Its words are safe to show.
// It is empty for a server with no context call.
type Account struct {
	Person     string      `json:"person,omitempty"`
	Name       string      `json:"name,omitempty"`  // The company, or the active workspace.
	ID         string      `json:"id,omitempty"`    // Of what Name names.
	Email      string      `json:"email,omitempty"` // The person's. Neither it nor ID is safe to show.
	Details    []Detail    `json:"details,omitempty"`
	Workspaces []Workspace `json:"workspaces,omitempty"`

	// Fingerprint changes when anything that an approval rests on does.
	Fingerprint string   `json:"fingerprint,omitempty"`
	Snapshot    snapshot `json:"facts,omitempty"` // What went into it.

	PersonKey string            `json:"-"` // From the person's id or email, never a name. It may be empty.
	Matched   map[string]string `json:"-"` // The name under which each watched field was found.
	Context   string            `json:"-"` // All that the server returned, less its timestamps and request ids.
}

// Detail is a watched field, such as the permissions.
type Detail struct {
	Label string `json:"label"`
	Value string `json:"value"`
	// Source is kept, unless it is large, to word its yes, no and dates in another language.
	Source json.RawMessage `json:"source,omitempty"`
}

func newDetail(label string, source json.RawMessage) Detail {
	d := Detail{Label: label, Value: spell(source, detailLength, locale.English)}
	if len(source) <= 16<<10 {
		d.Source = source
	}
	return d
}

// In returns Value in a language.
func (d Detail) In(language locale.Language) string {
	if language == locale.English || d.Source == nil {
		return d.Value
	}
	return spell(d.Source, detailLength, language)
}

// Undecided reports whether there are several workspaces and none is known to be active.
func (a Account) Undecided() bool { return len(a.Workspaces) > 1 && a.Name == "" }

// Label names the account for the admin, as in "Heron Labs (alice@example.com)".
func (a Account) Label() string {
	name, person := a.Name, cmp.Or(render.Line(a.Email, nameLength), a.Person)
	if a.Undecided() {
		var names []string
		for _, w := range a.Workspaces {
			names = append(names, w.Name)
		}
		name = render.Line(strings.Join(names, " / "), detailLength)
	}
	if name == "" || person == "" {
		return name + person
	}
	return name + " (" + person + ")"
}

const (
	nameLength   = 80
	detailLength = 300
)

// denials are the statuses of a context that names no account.
var denials = []string{
	"no membership", "not a member", "not member", "no company", "no team", "no workspace", "no workspaces",
	"no access", "access denied", "forbidden", "unauthorized", "membership required", "error", "failed",
}

// LacksMembership guesses whether a context says that the person belongs to no account, or is an error in other words.
// One that merely does not name an account may have it under a name that we do not know.
// An account found under context.account always overrules the wording.
func LacksMembership(rules config.Context, result *Result) Guess[bool] {
	root := loose.AsObject(result.Structured)
	if account := findSubject(root, rules.Account); account.value != nil {
		saysSomething := func(leaf string) bool { return leaf != "true" && leaf != "false" }
		return guess(!slices.ContainsFunc(loose.Leaves(account.fields.Encode(), maxDepth), saysSomething))
	}
	denied := slices.ContainsFunc([]string{"status", "code", "reason", "membership"}, func(name string) bool {
		return nameWords(loose.Text(root.Get(name))).Has(denials...)
	})
	failure := root.Get("error")
	failed := len(loose.Leaves(failure, loose.SearchDepth)) > 0 && string(failure) != "false"
	line, _, _ := strings.Cut(cmp.Or(loose.Text(root.Get("message")), result.Text()), "\n")
	opening := nearest.WordsOf(line)
	refused := strings.HasPrefix(string(opening), " error ") || opening.Has("no membership", "not a member")
	empty := string(result.Structured) == "[]" || hasNullAccount(root, rules.Account)
	return guess(denied || failed || refused || empty)
}

// hasNullAccount takes only the first name below the top level, where a lesser one such as "team" may mean anything.
func hasNullAccount(root loose.Object, names []string) bool {
	for _, level := range root.Levels() {
		for _, name := range names {
			for key, value := range level {
				if !loose.Present(value) && slices.Contains(spellings(loose.Fold(name)), loose.Fold(key)) {
					return true
				}
			}
		}
		names = names[:min(len(names), 1)]
	}
	return false
}

// ReadAccount looks for the configured names in a context. What it does not find is watched as a whole.
func ReadAccount(rules config.Context, result *Result) Guess[Account] {
	whole := result.Structured
	if whole == nil {
		whole, _ = json.Marshal(result.Text()) // A string always encodes.
	}
	whole = record.WithoutVolatile(whole)
	a := Account{Matched: map[string]string{}, Context: string(whole), Snapshot: snapshot{}}
	root := loose.AsObject(whole)
	rest, complete := root, true
	personal := len(rules.Person) > 0 && len(rules.Account) == 0 // The person is all that there is to know.
	watch := func(label string, found subject) bool {
		if found.value == nil {
			complete = false
			return false
		}
		a.Matched[label], rest = found.key, without(rest, found.fields, 0)
		a.Snapshot.add(label, label, found.fields.Encode())
		return true
	}

	if person := findSubject(root, rules.Person); len(rules.Person) > 0 && watch("person", person) {
		a.readPerson(person)
	}
	if account := findAccount(rules, whole, root); (account.value != nil || !personal) && watch("account", account) {
		a.readName(account, root)
	}
	for _, label := range slices.Sorted(maps.Keys(rules.Watch)) {
		if found := findSubject(root, rules.Watch[label]); watch(label, found) {
			a.Details = append(a.Details, newDetail(label, found.value))
		}
	}

	// What must not change unseen, and was not found, could be anywhere in the rest.
	if root == nil && a.Workspaces == nil {
		// Word by word, so that a volatile one hides no change in the others.
		isGap := func(r rune) bool { return strings.ContainsRune(` ,\`, r) }
		words, _ := json.Marshal(strings.FieldsFunc(string(whole), isGap))
		a.Snapshot.add("context", "", words)
		a.Details = append(a.Details, newDetail("context", whole))
	} else if !complete && len(rest) > 0 {
		for key, value := range rest {
			a.Snapshot.add(strings.ToLower(render.Label(key)), "\x00"+key, value)
		}
		a.Details = append(a.Details, newDetail("context", rest.Encode()))
	}
	a.Fingerprint = a.Snapshot.fingerprint()
	return guess(a)
}

// findAccount finds the account's record or, on a server that has several, any lone list of records.
func findAccount(rules config.Context, whole json.RawMessage, root loose.Object) subject {
	if loose.AsList(whole) != nil {
		return subject{key: "list", value: whole, fields: loose.Object{"list": whole}}
	}
	named := findSubject(root, rules.Account)
	if rules.Switch != "" && loose.AsList(named.value) == nil && named.id() == "" {
		if list := loneList(root); list.value != nil {
			return list
		}
	}
	return named
}

func (a *Account) readPerson(person subject) {
	fields := loose.AsObject(person.value)
	a.Person = nameOf(person.value)
	email := cmp.Or(loose.Text(fields.Get("email")), loose.Text(person.fields.Get(person.key+"email")))
	a.Email = cmp.Or(email, mailAddress(person.value))
	if id := cmp.Or(person.id(), loose.Text(fields.Get("user_id", "sub"))); id != "" {
		a.PersonKey = record.Digest([]byte("id " + id))
	} else if email != "" {
		a.PersonKey = record.Digest([]byte("email " + strings.ToLower(email)))
	}
	a.Snapshot.identify("person", a.PersonKey, record.Label(person.value), loose.Text(person.value))
}

// mailAddress returns a person's field if it is itself an address, as where context.person names the email.
func mailAddress(value json.RawMessage) string {
	if text := loose.Text(value); strings.Contains(text, "@") && !strings.Contains(text, " ") {
		return text
	}
	return ""
}

// readName takes the account's name from one record, or from the active one of a list.
func (a *Account) readName(account subject, root loose.Object) {
	identity := []string{account.id(), record.Label(account.value), loose.Text(account.value)}
	if list := loose.AsList(account.value); list == nil {
		a.Name, a.ID = nameOf(account.value), account.id()
	} else {
		a.Workspaces = readWorkspaces(list, root)
	}
	for _, w := range a.Workspaces {
		identity = append(identity, w.ID, strconv.FormatBool(w.Active))
		if w.Active {
			a.Name, a.ID = w.Name, w.ID
		}
	}
	a.Snapshot.identify("account", identity...)
}

// subject is all that an object says of one thing, such as "company", "company_name" and "company_id".
type subject struct {
	key    string          // The name under which it was found.
	value  json.RawMessage // The best of its fields. Nil if it was not found.
	fields loose.Object
}

func spellings(name string) []string {
	return []string{name, name + "name", "current" + name, "active" + name, name + "email", name + "id"}
}

func findSubject(o loose.Object, names []string) subject {
	for _, level := range o.Levels() {
		for _, name := range names {
			found := subject{key: name, value: level.Get(spellings(name)...), fields: loose.Object{}}
			if found.value == nil {
				continue
			}
			for _, spelling := range spellings(name) {
				if key := level.Key(spelling); key != "" {
					found.fields[key] = level[key]
				}
			}
			return found
		}
	}
	return subject{}
}

// id returns the subject's id, from within its record or from beside it.
func (s subject) id() string {
	return cmp.Or(recordID(loose.AsObject(s.value), s.key), loose.Text(s.fields.Get(s.key+"id")))
}

// loneList returns the one list of records that an object holds, if it holds just one.
func loneList(o loose.Object) (found subject) {
	for _, level := range o.Levels() {
		for key, value := range level {
			if list := loose.AsList(value); len(list) == 0 || loose.AsObject(list[0]) == nil {
				continue
			}
			if found.value != nil {
				return subject{}
			}
			found = subject{key: key, value: value, fields: loose.Object{key: value}}
		}
	}
	return found
}

// without returns an object less some fields, wherever a search can have found them.
func without(o, fields loose.Object, depth int) loose.Object {
	rest := loose.Object{}
	for key, value := range o {
		if bytes.Equal(fields[key], value) {
			continue
		}
		if child := loose.AsObject(value); len(child) > 0 && depth < loose.SearchDepth {
			child = without(child, fields, depth+1)
			if len(child) == 0 {
				continue
			}
			value = child.Encode()
		}
		rest[key] = value
	}
	return rest
}

// recordID returns the id of a record of some kind, such as "workspace", or "".
func recordID(o loose.Object, kind string) string { return loose.Text(o.Get(kind+"_id", "id", "uuid")) }

// nameOf words a record by its name, and anything else as it is.
func nameOf(value json.RawMessage) string {
	if name := record.Label(value); name != "" {
		return render.Line(name, nameLength)
	}
	return render.Summary(value, nameLength, locale.English)
}

// spell words every field of a record, even of one that has a name.
func spell(value json.RawMessage, length int, language locale.Language) string {
	fields := loose.AsObject(value)
	if len(fields) == 0 {
		return render.Summary(value, length, language)
	}
	var parts []string
	for _, key := range fields.Keys() {
		if part := render.Summary(loose.Object{key: fields[key]}.Encode(), length, language); part != "" {
			parts = append(parts, part)
		}
	}
	return render.Line(strings.Join(parts, ", "), length)
}
