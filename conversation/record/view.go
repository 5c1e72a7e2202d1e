package record

import (
	"cmp"
	"encoding/json"
	"slices"

	"valet/internal/loose"
)

// View is what a person would read of a record.
type View struct {
	Title  string
	Named  bool    // Title is its name. Otherwise it repeats one of the Fields, which best stands for the record.
	Fields []Field // In their own order, with at most one Link.
	Hides  bool    // Something was left out that is not empty.
}

// Field is a value under its own key. Where it stood for another record, such as an author, it is now just the name.
type Field struct {
	Key   string
	Role  Role
	Value json.RawMessage
}

// crowded is the number of fields from which a zero or a "no" is not worth its line.
const crowded = 10

// View leaves out API links, internal ids and wrappers.
func (r Record) View() View {
	v := open(r.Raw).view(0)
	if v.Named {
		return v
	}
	for _, role := range []Role{Body, Detail, Reference, Person, Date, State, Clock, ID, Link} {
		for _, field := range v.Fields {
			if field.Role == role && (field.Value[0] == '"' || role == Reference || role == ID) {
				v.Title = loose.Text(field.Value)
				return v
			}
		}
	}
	return v
}

func (all members) view(depth int) (v View) {
	var titleKeys []string
	v.Title, titleKeys = all.title()
	v.Named = v.Title != ""
	for _, m := range all {
		if slices.Contains(titleKeys, m.key) || isEmpty(m.value) {
			continue
		}
		if m.value = v.readable(m.value, depth+1); isEmpty(m.value) {
			continue
		}
		if role := m.role(); role == internal {
			v.Hides = true
		} else {
			v.Fields = append(v.Fields, Field{m.key, role, m.value})
		}
	}
	v.trim()
	return v
}

// readable returns what is worth reading of a field's value.
func (v *View) readable(value json.RawMessage, depth int) json.RawMessage {
	if value = plain(value, depth); depth > maxDepth || len(value) > maxRead {
		return value
	}
	if loose.IsList(value) {
		items := loose.AsList(value)
		for i, item := range items {
			if items[i] = v.readable(item, depth+1); items[i] == nil {
				items[i] = json.RawMessage("null") // It may be a cell, whose position counts.
			}
		}
		if !slices.ContainsFunc(items, func(item json.RawMessage) bool { return !isEmpty(item) }) {
			return nil
		}
		return encodeList(items)
	}
	if !loose.IsObject(value) {
		return value
	}
	all := membersOf(value)
	if label, _ := all.label(); label != "" && v.Named && all.standsForAnother() {
		v.Hides = v.Hides || len(all) > 1
		return loose.Quote(label)
	}
	inner := all.view(depth)
	v.Hides = v.Hides || inner.Hides
	return inner.encode()
}

// standsForAnother reports whether an object is a mention of another record, such as a user, a label or a project.
func (all members) standsForAnother() bool {
	return len(all) == 1 || all.find("login", "email", "email_address", "address", "self", "color") >= 0 ||
		slices.ContainsFunc(all, func(m member) bool { return idWords.has(m.last()) })
}

func (v View) encode() json.RawMessage {
	var all members
	if v.Named {
		all = append(all, member{key: "name", value: loose.Quote(v.Title)})
	}
	for _, field := range v.Fields {
		all = append(all, member{key: field.Key, value: field.Value})
	}
	return all.encode()
}

// trim drops what the other fields make needless.
func (v *View) trim() {
	link, isCrowded := v.link(), len(v.Fields) >= crowded
	referenced := slices.ContainsFunc(v.Fields, func(f Field) bool { return f.Role == Reference })
	before := len(v.Fields)
	v.Fields = slices.DeleteFunc(v.Fields, func(f Field) bool {
		return f.Role == Link && f.Key != link || f.Role == ID && referenced ||
			isCrowded && f.Role == Detail && !loose.IsSet(f.Value)
	})
	v.Hides = v.Hides || len(v.Fields) < before
}

// link returns the key of the link that most likely leads to the record's own page.
func (v *View) link() (key string) {
	best := len(linkKeys) + 1
	for _, field := range v.Fields {
		if field.Role != Link {
			continue
		}
		rank := cmp.Or(slices.Index(linkKeys, newMember(field.Key, nil).name)+1, len(linkKeys)+1) - 1
		if rank < best {
			best, key = rank, field.Key
		}
	}
	return key
}
