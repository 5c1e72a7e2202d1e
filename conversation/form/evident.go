package form

import (
	"slices"
	"strings"

	"valet/conversation/naming"
)

// What the words of a tool's name say that it does.
var (
	addingVerbs   = append([]string{"write", "reply"}, naming.Creating...)
	changingVerbs = append([]string{"change"}, naming.Updating...)
	remarkNames   = []string{"comment", "reply", "message", "note", "story", "post"}
	// remarkTexts are the names of a remark's own words, likeliest first.
	remarkTexts = []string{"body", "text", "content", "message", "comment", "note"}
	// referenceNames say what is changed, and not how.
	referenceNames = append([]string{"ids", "number", "owner", "repo", "account", "sha"}, naming.IDs...)
)

// AskEvident makes the form ask for the one optional argument that a write plainly needs, by the tool's name: a
// comment's body, or the state in update_issue_state. If an update would change nothing and none stands out,
// all are offered. Nothing is asked of a user who wrote JSON, or gave another optional argument.
func (f *Form) AskEvident(tool string) {
	if f.Literal {
		return
	}
	s, values := f.load(0), valuesOf(f.Values)
	var optional []string
	needsText, needsChange := false, false
	words := path{tool}.words()
	changes := hasAny(words, changingVerbs...)
	for _, name := range s.Root.Names() {
		at := path{name}
		// The optional stage_id of update_deal is one of the things that it changes.
		ofOther := changes && !s.Root.Needs(name) && len(at.words()) > 1 && !hasAny(words, at.words()[0])
		switch {
		case at.endsIn(referenceNames) && !ofOther:
		case s.Root.Needs(name):
			needsText, needsChange = needsText || at.endsIn(proseNames), true
		case values.Get(name) != nil:
			return
		default:
			optional = append(optional, name)
		}
	}
	changesNothing := changes && !needsChange
	switch name := evident(words, optional, needsText); {
	case name != "":
		f.Wanted = append(f.Wanted, path{name})
	case changesNothing && len(optional) == 1:
		f.Wanted = append(f.Wanted, path{optional[0]})
	case changesNothing:
		f.Extras = true
	}
}

func evident(tool, optional []string, needsText bool) string {
	changes := hasAny(tool, changingVerbs...)
	for _, name := range optional {
		words := path{name}.words()
		// In update_contact the last word is the record, and in update_issue_state a part of it.
		named := len(words) < len(tool)-1 && slices.Equal(words, tool[len(tool)-len(words):])
		if changes && named || hasAny(tool, "rename") && hasAny(words, "name", "title") {
			return name
		}
	}
	adds := hasAny(tool, addingVerbs...) || hasAny(tool, "on") || tool[0] == "comment"
	if needsText || !hasAny(tool, remarkNames...) || !changes && !adds {
		return ""
	}
	for _, text := range remarkTexts {
		if i := slices.IndexFunc(optional, func(name string) bool { return strings.EqualFold(name, text) }); i >= 0 {
			return optional[i]
		}
	}
	return ""
}

func fieldAt(f *field, at path) *field {
	for _, name := range at {
		f = f.Property(name)
	}
	return f
}
