package record

import (
	"encoding/json"
	"slices"
	"strings"

	"valet/internal/loose"
)

// maxName is the length in bytes past which a text is no name.
const maxName = 300

// Name returns what an object calls itself, and the keys that say so. Unlike Title, it is empty unless the object has
// a name of its own. The object may be cut short.
func Name(object json.RawMessage) (name string, keys []string) { return membersOf(object).name() }

func (all members) name() (name string, keys []string) {
	for _, m := range all { // A row of a database says which of its columns is the title.
		if loose.IsObject(m.value) && len(m.value) <= maxRead && m.value[len(m.value)-1] == '}' {
			if column := membersOf(m.value); column.text("type") == "title" && loose.IsList(column.get("title")) {
				return nameIn(m.value), []string{m.key}
			}
		}
	}
	if name, keys = all.firstName(nameKeys); name != "" {
		return name, keys
	}
	for _, part := range []words{firstNameKeys, lastNameKeys} {
		text, key := all.firstName(part)
		name, keys = strings.TrimSpace(name+" "+text), append(keys, key...)
	}
	return name, keys
}

// firstName returns the first of the names whose value could be one.
func (all members) firstName(names words) (string, []string) {
	for _, name := range names {
		if i := all.find(name); i >= 0 {
			if text := nameIn(all[i].value); text != "" {
				return text, []string{all[i].key}
			}
		}
	}
	return "", nil
}

func nameIn(value json.RawMessage) string {
	if text := strings.TrimSpace(loose.Text(plain(value, maxDepth-2))); len(text) <= maxName {
		return text
	}
	return ""
}

// Label is Name, or else a name that the object gives under some other key, such as legal_name or login.
func Label(object json.RawMessage) string {
	label, _ := membersOf(object).label()
	return label
}

func (all members) label() (string, []string) {
	if name, keys := all.name(); name != "" {
		return name, keys
	}
	var others words
	for _, m := range all {
		if strings.HasSuffix(m.name, "name") || m.last() == "title" {
			others = append(others, m.name)
		}
	}
	slices.Sort(others) // The same name, in whatever order a server writes its keys.
	return all.firstName(slices.Concat(others, handleKeys))
}

// title returns what a record is called, and the keys that say so.
func (all members) title() (string, []string) {
	says := all.get("text", "message", "body")
	isMessage := says != nil && !loose.IsObject(plain(says, maxDepth-2)) // It is not called after its author.
	if name, keys := all.name(); name != "" && (!isMessage || all.find("name", "title", "subject") >= 0) {
		return name, keys
	}
	if heading, keys := all.firstName(headingKeys); heading != "" && !strings.Contains(heading, "\n") {
		return heading, keys
	}
	if isMessage {
		return "", nil
	}
	return slices.DeleteFunc(slices.Clone(all), func(m member) bool {
		return personWords.has(m.first()) && m.first() != m.last() // Nor is a deal called after its owner_name.
	}).label()
}
