package record

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"valet/internal/loose"
)

// View is what a person would read of a record.
type View struct {
	Title  string
	Named  bool    // Title is its name. Otherwise it is what best stands for the record, such as one of the Fields.
	Fields []Field // In their own order, with at most one Link.
	Hides  bool    // Something was left out that is not empty.

	looked *int // How many values have been looked into, also by the views within it.
}

// Field is a value under its own key. Where it stood for another record, such as an author, it is now just the name.
type Field struct {
	Key   string
	Role  Role
	Value json.RawMessage
}

const (
	// crowded is the number of fields from which a zero, a "no" or a group of settings is not worth its lines.
	crowded = 10
	// Of a crowded record, so many are shown.
	maxDetails, maxClocks = 15, 2
)

// View leaves out API links, internal ids and wrappers.
func (r Record) View() View {
	all := open(r.Raw)
	v := all.view(0, new(int))
	if v.Named {
		return v
	}
	roles := []Role{Body, Reference, Detail, Person, Date, State, ID, Clock, Link}
	if len(v.Fields) >= crowded { // Its first detail is then no likelier than any other.
		roles = roles[:2]
	}
	for _, role := range roles {
		for _, field := range v.Fields {
			if field.Role == role && (field.Value[0] == '"' || role == Reference || role == ID) {
				v.Title = loose.Text(field.Value)
				return v
			}
		}
	}
	v.Title = all.text(ownIDs...)
	return v
}

func (all members) view(depth int, looked *int) View {
	v := View{Hides: len(all) == maxMembers, looked: looked}
	var titleKeys []string
	v.Title, titleKeys = all.title()
	v.Named = v.Title != ""
	v.add(slices.DeleteFunc(slices.Clone(all), func(m member) bool { return slices.Contains(titleKeys, m.key) }), depth)
	return v
}

func (v *View) add(all members, depth int) {
	for _, m := range all {
		if !isEmpty(m.value) && m.hasInternalKey() {
			v.Hides = true
			continue
		}
		if m.value = v.readable(m.value, depth+1); isEmpty(m.value) || v.Named && loose.Text(m.value) == v.Title {
			continue
		}
		switch role := m.role(); role {
		case internal:
			v.Hides = true
		case Date, Clock:
			v.Fields = append(v.Fields, Field{m.key, role, fromUnix(m.value)})
		default:
			v.Fields = append(v.Fields, Field{m.key, role, m.value})
		}
	}
	v.trim()
}

// fromUnix spells a time in seconds or milliseconds as RFC 3339 does. Any other stays as it is.
func fromUnix(value json.RawMessage) json.RawMessage {
	seconds, err := strconv.ParseFloat(loose.Text(value), 64)
	if err != nil {
		return value
	}
	if seconds > 1e12 {
		seconds /= 1000
	}
	return loose.Quote(time.Unix(int64(seconds), 0).UTC().Format(time.RFC3339))
}

// readable returns what is worth reading of a field's value.
func (v *View) readable(value json.RawMessage, depth int) json.RawMessage {
	if *v.looked++; *v.looked > maxLooked {
		return value
	}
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
	if text, ok := fromHTML(value); ok {
		v.Hides = true
		return loose.Quote(text)
	}
	if !loose.IsObject(value) {
		return value
	}
	all := membersOf(value)
	if name := all.mention(); name != "" {
		v.Hides = v.Hides || len(all) > 1
		return loose.Quote(name)
	}
	inner := all.view(depth, v.looked)
	v.Hides = v.Hides || inner.Hides
	return inner.encode()
}

// mention returns the name of the other record that an object stands for, such as a user, a label or a project.
func (all members) mention() string {
	identifies := func(m member) bool {
		return idWords.has(m.last()) || mentionKeys.has(m.name) || m.name == "value" && isNumber(m.value)
	}
	if len(all) > 1 && !slices.ContainsFunc(all, identifies) {
		return ""
	}
	name, _ := all.firstName(words{"display_name"})
	title, _ := all.opened(0).title()
	return cmp.Or(name, title)
}

// encode returns the view as an object, or nil if it has only zeros.
func (v View) encode() json.RawMessage {
	var all members
	if v.Named {
		all = append(all, member{key: "name", value: loose.Quote(v.Title)})
	}
	for _, field := range v.Fields {
		all = append(all, member{key: field.Key, value: field.Value})
	}
	if len(all) > 2 && !slices.ContainsFunc(all, func(m member) bool { return loose.IsSet(m.value) }) {
		return nil
	}
	return all.encode()
}

// trim drops what the other fields make needless.
func (v *View) trim() {
	link, isCrowded := v.link(), len(v.Fields) >= crowded
	referenced := slices.ContainsFunc(v.Fields, func(f Field) bool { return f.Role == Reference })
	before, kept := len(v.Fields), map[Role]int{}
	var clocks []string
	v.Fields = slices.DeleteFunc(v.Fields, func(f Field) (needless bool) {
		switch f.Role {
		case Link:
			needless = f.Key != link
		case ID:
			needless = referenced
		case Clock:
			needless = isCrowded && len(clocks) == maxClocks || slices.Contains(clocks, string(f.Value))
			if !needless {
				clocks = append(clocks, string(f.Value))
			}
		case Detail, Amount:
			isSettings := loose.IsObject(f.Value) && !bodyKeys.has(f.Key)
			needless = isCrowded && (kept[f.Role] == maxDetails || !loose.IsSet(f.Value) || isSettings)
		}
		if !needless {
			kept[f.Role]++
		}
		return needless
	})
	v.Hides = v.Hides || len(v.Fields) < before
}

// IsOwnLink reports whether a field leads to the record's own page, and so needs no label.
func (f Field) IsOwnLink() bool { return f.Role == Link && linkKeys.has(newMember(f.Key, nil).name) }

// link returns the key of the link that most likely leads to the record's own page.
func (v *View) link() (key string) {
	best := len(linkKeys) + 1
	for _, field := range v.Fields {
		if field.Role != Link {
			continue
		}
		rank := slices.Index(linkKeys, newMember(field.Key, nil).name)
		if rank < 0 {
			rank = len(linkKeys)
		}
		if rank < best {
			best, key = rank, field.Key
		}
	}
	return key
}
