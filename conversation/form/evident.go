package form

import (
	"slices"
)

// What the words of a tool's name say that it does.
var (
	addingVerbs   = []string{"add", "create", "post", "send", "write", "new", "reply", "comment"}
	changingVerbs = []string{"update", "set", "change", "edit", "rename", "modify"}
	remarkNames   = []string{"comment", "reply", "message", "note", "story", "post"}
	// remarkTexts are the names of a remark's own words, likeliest first.
	remarkTexts = []string{"body", "text", "content", "message", "comment", "note"}
	// referenceNames say what is changed, and not how.
	referenceNames = []string{"id", "ids", "gid", "number", "owner", "repo", "account"}
)

// AskEvident makes the form ask for the one optional argument that a write plainly needs, by the tool's name: a
// comment's body, or the state in update_issue_state. It does not if the user wrote JSON or chose another.
func (f *Form) AskEvident(tool string) {
	s := f.load(0)
	values, err := decodeArguments(f.Values)
	if err != nil || f.Literal {
		return
	}
	var optional []string
	needsText := false
	for _, name := range s.Root.Names() {
		switch at := (path{name}); {
		case at.endsIn(referenceNames):
		case s.Root.Needs(name):
			needsText = needsText || at.endsIn(proseNames)
		case values.Get(name) != nil:
			return
		default:
			optional = append(optional, name)
		}
	}
	if name := evident(path{tool}.words(), optional, needsText); name != "" {
		f.Wanted = append(f.Wanted, path{name})
	}
}

func evident(tool, optional []string, needsText bool) string {
	changes, last := hasAny(tool, changingVerbs...), tool[len(tool)-1]
	for _, name := range optional {
		words := path{name}.words()
		named := len(words) < len(tool) && slices.Equal(words, tool[len(tool)-len(words):])
		if changes && named || last != "name" && hasAny(tool, "rename") && hasAny(words, "name", "title") {
			return name
		}
	}
	if needsText || !hasAny(tool, remarkNames...) || !changes && !hasAny(tool, addingVerbs...) {
		return ""
	}
	for _, text := range remarkTexts {
		if i := slices.IndexFunc(optional, func(name string) bool { return path{name}.title() == path{text}.title() }); i >= 0 {
			return optional[i]
		}
	}
	return ""
}

// firstWanted returns the question for the first of Wanted that is neither given nor skipped, or nil.
func (f *Form) firstWanted(root *field, values *value) *question {
	for _, at := range f.Wanted {
		if values.At(at) == nil && !slices.Contains(f.Skipped, at.String()) {
			return &question{at: at, field: fieldAt(root, at), optional: true}
		}
	}
	return nil
}

func fieldAt(f *field, at path) *field {
	for _, name := range at {
		f = f.Property(name)
	}
	return f
}
