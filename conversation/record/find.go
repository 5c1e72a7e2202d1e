package record

import (
	"encoding/json"
	"slices"

	"valet/internal/loose"
)

// List is the records of a result.
type List struct {
	Name    string // The key that held them, such as "cards", or "".
	Records []Record
	Single  bool    // The result is itself the one record.
	Groups  []Group // The lists that make it up, unless it is one under a key such as "items". Name is the first's.

	around members // What stood beside the list, at any level.
}

// Group is a named list in an answer.
type Group struct {
	Name  string
	Start int // Among the Records.
}

// About returns what the answer says beside its records, less what is only about its pages.
func (l List) About() View {
	about := slices.DeleteFunc(slices.Clone(l.around), l.goesWithoutSaying)
	v := View{looked: new(int)}
	v.add(about, 0)
	v.Fields = slices.DeleteFunc(v.Fields, func(f Field) bool { return f.Role == Clock })
	return v
}

func (l List) goesWithoutSaying(m member) bool {
	switch {
	case totalKeys.has(m.name) || m.name == "count":
		count, isCount := loose.Integer(m.value)
		return isCount && count == int64(len(l.Records))
	case m.name == "ok" || m.name == "success":
		return string(m.value) == "true"
	case m.name == "incomplete_results" || m.name == "truncated":
		return string(m.value) == "false"
	}
	return m.isAboutPages() || echoes.has(m.name) || asides.has(m.name) && !problemKeys.has(m.name)
}

func findIn(value json.RawMessage, depth int) List {
	if document, ok := loose.Document(loose.String(value)); ok { // A tool may encode its own answer.
		value = document
	}
	if loose.IsList(value) {
		return List{Records: recordsIn(value)}
	}
	all := membersOf(value)
	isRecord := all.isRecord()
	for _, i := range all.candidates() {
		m := all[i]
		if isRecord && !listKeys.has(m.name) || !loose.IsList(m.value) && depth >= loose.SearchDepth {
			continue
		}
		list := findIn(m.value, depth+1)
		if listKeys.has(m.name) && loose.IsList(m.value) && isEmpty(m.value) && !isRecord {
			list.Records = []Record{}
		}
		if list.Records == nil || list.Single && (isRecord || !all.onlyWraps(i)) {
			continue
		}
		if list.Name == "" || listKeys.has(newMember(list.Name, nil).name) && !listKeys.has(m.name) {
			list.Name = m.key
		}
		list.around = slices.Concat(all[:i], list.around, all[i+1:])
		if m.holdsObjects() && !listKeys.has(m.name) {
			list.joinSiblings()
		}
		return list
	}
	if isRecord {
		return List{Records: []Record{{value}}, Single: true}
	}
	return List{}
}

// joinSiblings takes in the other lists of an answer that has several kinds, such as people and companies.
func (l *List) joinSiblings() {
	l.Groups = []Group{{l.Name, 0}}
	l.around = slices.DeleteFunc(l.around, func(m member) bool {
		if !m.holdsObjects() || asides.has(m.name) {
			return false
		}
		more := recordsIn(m.value)
		if more != nil {
			l.Groups = append(l.Groups, Group{m.key, len(l.Records)})
			l.Records = append(l.Records, more...)
		}
		return more != nil
	})
}

// recordsIn returns the items of a list, if all of them are objects.
func recordsIn(list json.RawMessage) []Record {
	items := loose.AsList(list)
	if len(items) == 0 || slices.ContainsFunc(items, func(item json.RawMessage) bool { return !loose.IsObject(item) }) {
		return nil
	}
	return records(items)
}

func records(objects []json.RawMessage) []Record {
	all := make([]Record, len(objects))
	for i, object := range objects {
		all[i].Raw = object
	}
	return all
}

// isRecord reports whether an object is a record, and not an answer that holds some.
func (all members) isRecord() bool {
	if all.find(ownIDs...) >= 0 || all.find(references...) >= 0 || all.find("ts") >= 0 {
		title, _ := all.opened(0).title()
		return title != "" || !slices.ContainsFunc(all, member.holdsObjects) || all.find(bodyKeys...) >= 0
	}
	name, _ := all.name()
	return name != ""
}

func (m member) holdsObjects() bool {
	for _, c := range m.value {
		if c > ' ' && c != '[' {
			return c == '{' && loose.IsList(m.value)
		}
	}
	return false
}

// candidates returns the places of the members that may hold the records, likeliest first.
func (all members) candidates() (places []int) {
	for i, m := range all {
		if (m.holdsObjects() || loose.IsObject(m.value) || listKeys.has(m.name)) && !asides.has(m.name) {
			places = append(places, i)
		}
	}
	rank := func(m member) int {
		switch {
		case isEmpty(m.value):
			return 3
		case listKeys.has(m.name):
			return 0
		case loose.IsList(m.value):
			return 1
		}
		return 2
	}
	slices.SortStableFunc(places, func(a, b int) int { return rank(all[a]) - rank(all[b]) })
	return places
}

// onlyWraps reports whether the object at a place is all that an answer holds, but for a few words about it.
func (all members) onlyWraps(place int) bool {
	for i, m := range all {
		isNested := loose.IsObject(m.value) || loose.IsList(m.value)
		if i != place && isNested && !isEmpty(m.value) && !asides.has(m.name) && !pagingHolders.has(m.name) {
			return false
		}
	}
	return true
}
