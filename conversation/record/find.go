package record

import (
	"encoding/json"
	"slices"

	"valet/internal/loose"
	"valet/mcpclient"
)

// List is the records of a result.
type List struct {
	Name    string // The key that held them, such as "cards", or "".
	Records []Record
	Single  bool // The result is itself the one record.

	around members // What stood beside the list, at any level.
}

// Find returns the records of a result. An error has none.
func Find(result *mcpclient.Result) List {
	if result == nil || result.IsError {
		return List{}
	}
	return findIn(result.Structured, 0)
}

func findIn(value json.RawMessage, depth int) List {
	if loose.IsList(value) {
		return List{Records: recordsIn(value)}
	}
	all := membersOf(value)
	isRecord := all.isRecord()
	for _, i := range all.candidates() {
		m := all[i]
		if isRecord && !listKeys.has(m.name) || loose.IsObject(m.value) && depth == loose.SearchDepth {
			continue
		}
		list := findIn(m.value, depth+1)
		if list.Records == nil || list.Single && (isRecord || !all.onlyWraps(i)) {
			continue
		}
		if list.Name == "" || listKeys.has(newMember(list.Name, nil).name) && !listKeys.has(m.name) {
			list.Name = m.key
		}
		list.around = slices.Concat(all[:i], list.around, all[i+1:])
		return list
	}
	if isRecord {
		return List{Records: []Record{{value}}, Single: true}
	}
	return List{}
}

// recordsIn returns the items of a list, if all of them are objects.
func recordsIn(list json.RawMessage) []Record {
	items := loose.AsList(list)
	if len(items) == 0 || slices.ContainsFunc(items, func(item json.RawMessage) bool { return !loose.IsObject(item) }) {
		return nil
	}
	records := make([]Record, len(items))
	for i, item := range items {
		records[i].Raw = item
	}
	return records
}

// isRecord reports whether an object is a record, and not an answer that holds some.
func (all members) isRecord() bool {
	if all.find(ownIDs...) >= 0 || all.find(references...) >= 0 {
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
		if (m.holdsObjects() || loose.IsObject(m.value)) && !asides.has(m.name) {
			places = append(places, i)
		}
	}
	rank := func(m member) int {
		switch {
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
