package action

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"valet/conversation/render"
	"valet/internal/config"
	"valet/mcpclient"
)

// Account is what a server says of whose account a connection acts in. Its words are safe to show.
// It is empty for a server with no context call.
type Account struct {
	Person     string      `json:"person,omitempty"`
	Name       string      `json:"name,omitempty"` // The company, or the active workspace.
	Details    []Detail    `json:"details,omitempty"`
	Workspaces []Workspace `json:"workspaces,omitempty"`

	// Fingerprint changes when anything that an approval rests on does.
	Fingerprint string `json:"fingerprint,omitempty"`
	Facts       facts  `json:"facts,omitempty"` // What went into it.

	PersonKey string            `json:"-"` // From the person's id or email, never a name; empty if the server gives neither.
	Matched   map[string]string `json:"-"` // The name under which each watched field was found.
	Context   string            `json:"-"` // All that the server returned, less its timestamps and request ids.
}

// Detail is a watched field, such as the permissions.
type Detail struct {
	Label string `json:"label"`
	Value string `json:"value"`
}

// Undecided reports whether there are several workspaces and none is known to be active.
func (a Account) Undecided() bool { return len(a.Workspaces) > 1 && a.Name == "" }

// ContextError means that the context could not be read, or names no account, so nothing may be written.
type ContextError struct {
	Tool    string
	Setting string            // The key under "context" that could be at fault, if one could.
	Refusal *mcpclient.Result // The server's answer, if it gave one.
	Err     error             // Why not, otherwise.
}

func (e *ContextError) Error() string {
	return fmt.Sprintf("read the context with %s: %v", e.Tool, e.Err)
}
func (e *ContextError) Unwrap() error { return e.Err }

// Account reads the context afresh.
func (c *Connection) Account(ctx context.Context) (Account, error) {
	if c.Server.Context.Call == "" {
		return Account{}, nil
	}
	return inSession(ctx, c, func(s session) (Account, error) { return s.account(ctx) })
}

func (s session) account(ctx context.Context) (Account, error) {
	rules := s.Server.Context
	if rules.Call == "" {
		return Account{}, nil
	}
	failure := &ContextError{}
	failure.Tool, _, _ = strings.Cut(rules.Call, " ")
	failure.Refusal, failure.Err = s.readConfigured(ctx, rules.Call)
	switch result := failure.Refusal; {
	case errors.As(failure.Err, new(*mcpclient.Error)):
		return Account{}, failure
	case result == nil, result.Outcome == mcpclient.Failed, result.Outcome == mcpclient.NeedsResolution:
		failure.Setting = "call"
	case lacksMembership(rules, result):
		failure.Setting = "account"
	default:
		return readAccount(rules, result), nil
	}
	if rules.Optional {
		return Account{}, nil
	}
	return Account{}, failure
}

const (
	nameLength   = 80
	detailLength = 300
)

// lacksMembership reports whether a context says that the person belongs to no account, or is an error in other words.
// One that merely does not name an account may have it under a name that we do not know.
// It is a guess, which an account found under context.account always overrules.
func lacksMembership(rules config.Context, result *mcpclient.Result) bool {
	root := asObject(result.Structured)
	denies := func(text string) bool {
		return says(phrase(text), "no membership", "not a member", "not member", "no company", "no team", "no workspace", "no workspaces",
			"no access", "access denied", "forbidden", "unauthorized", "membership required", "error", "failed")
	}
	if account := root.subject(rules.Account); account.value != nil {
		return isHollow(account.fields.encode())
	}
	for _, name := range []string{"status", "code", "reason", "membership"} {
		if denies(render.Label(scalar(root.get(name)))) {
			return true
		}
	}
	if len(leaves(root.get("error"), searchDepth)) > 0 && string(root.get("error")) != "false" {
		return true
	}
	for depth, level := range root.levels() {
		for i, name := range rules.Account {
			for key, value := range level { // Deeper down, a lesser name such as "team" may mean something else.
				if (depth == 0 || i == 0) && isNull(value) && slices.ContainsFunc(spellings(name), func(s string) bool { return fold(s) == fold(key) }) {
					return true
				}
			}
		}
	}
	opening, _, _ := strings.Cut(cmp.Or(scalar(root.get("message")), Text(result)), "\n")
	return string(result.Structured) == "[]" || strings.HasPrefix(phrase(opening), " error ") || says(phrase(opening), "no membership", "not a member")
}

// isHollow reports whether a value holds nothing but nulls and empty values.
func isHollow(value json.RawMessage) bool {
	return !slices.ContainsFunc(leaves(value, maxFactDepth), func(leaf string) bool { return leaf != "true" && leaf != "false" })
}

func readAccount(rules config.Context, result *mcpclient.Result) Account {
	whole := result.Structured
	if whole == nil {
		whole, _ = json.Marshal(Text(result)) // A string always encodes.
	}
	whole = steady(whole)
	a := Account{Matched: map[string]string{}, Context: string(whole), Facts: facts{}}
	root := asObject(whole)
	rest, complete := root, true
	personal := len(rules.Person) > 0 && len(rules.Account) == 0 // The person is all that there is to know.
	watch := func(label string, found subject) bool {
		if found.value == nil {
			complete = false
			return false
		}
		a.Matched[label], rest = found.key, rest.without(found.fields, 0)
		a.Facts.add(label, label, found.fields.encode())
		return true
	}

	if person := root.subject(rules.Person); len(rules.Person) > 0 && watch("person", person) {
		a.readPerson(person)
	}
	if account := findAccount(rules, whole, root); (account.value != nil || !personal) && watch("account", account) {
		a.readName(account, root)
	}
	for _, label := range slices.Sorted(maps.Keys(rules.Watch)) {
		if found := root.subject(rules.Watch[label]); watch(label, found) {
			a.Details = append(a.Details, Detail{label, spell(found.value, detailLength)})
		}
	}

	// What must not change unseen, and was not found, could be anywhere in the rest.
	if root == nil && a.Workspaces == nil {
		// Word by word, so that a volatile one hides no change in the others.
		words, _ := json.Marshal(strings.FieldsFunc(string(whole), func(r rune) bool { return strings.ContainsRune(` ,\`, r) }))
		a.Facts.add("context", "", words)
		a.Details = append(a.Details, Detail{"context", spell(whole, detailLength)})
	} else if !complete && len(rest) > 0 {
		for key, value := range rest {
			a.Facts.add(strings.ToLower(render.Label(key)), "\x00"+key, value)
		}
		a.Details = append(a.Details, Detail{"context", spell(rest.encode(), detailLength)})
	}
	a.Fingerprint = a.Facts.fingerprint()
	return a
}

// findAccount finds the account's record or, on a server that has several, any lone list of records.
func findAccount(rules config.Context, whole json.RawMessage, root object) subject {
	if asList(whole) != nil {
		return subject{key: "list", value: whole, fields: object{"list": whole}}
	}
	named := root.subject(rules.Account)
	if rules.Switch != "" && asList(named.value) == nil && named.id() == "" {
		if list := root.loneList(); list.value != nil {
			return list
		}
	}
	return named
}

func (a *Account) readPerson(person subject) {
	record := asObject(person.value)
	a.Person = nameOf(person.value)
	if id := cmp.Or(person.id(), scalar(record.get("user_id", "sub"))); id != "" {
		a.PersonKey = digest([]byte("id " + id))
	} else if email := cmp.Or(scalar(record.get("email")), scalar(person.fields.get(person.key+"email"))); email != "" {
		a.PersonKey = digest([]byte("email " + strings.ToLower(email)))
	}
	a.Facts.identify("person", a.PersonKey, record.name(), scalar(person.value))
}

// readName takes the account's name from one record, or from the active one of a list.
func (a *Account) readName(account subject, root object) {
	identity := []string{account.id(), asObject(account.value).name(), scalar(account.value)}
	if list := asList(account.value); list == nil {
		a.Name = nameOf(account.value)
	} else {
		a.Workspaces = readWorkspaces(list, root)
	}
	for _, w := range a.Workspaces {
		identity = append(identity, w.ID, strconv.FormatBool(w.Active))
		if w.Active {
			a.Name = w.Name
		}
	}
	a.Facts.identify("account", identity...)
}

// Text returns the words of a result's content blocks.
func Text(result *mcpclient.Result) string {
	var blocks []string
	for _, content := range result.Content {
		if content.Text != "" {
			blocks = append(blocks, content.Text)
		}
	}
	return strings.Join(blocks, "\n")
}
