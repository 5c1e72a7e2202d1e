package record

import (
	"encoding/json"
	"slices"
	"strings"

	"valet/internal/loose"
)

// What Compact may cost, and how far it cuts the texts in a list.
const (
	maxCompacted    = 2 << 20
	maxCompactDepth = 2 * maxDepth
	listBytes       = 12 << 10 // The records of a list share these for each of their texts,
	minTextBytes    = 400      // down to this many each.
)

var (
	// bookkeeping is what an API says about itself.
	bookkeeping = wordsOf("object typename etag expand")
	linkWords   = wordsOf("url href self link")
)

// Compact returns a result for a model to read: in its own shape and with every id, but without empty fields, links
// to the API or to pictures, the styles of text, the details of records that are only mentioned, and the ends of
// long texts in a long list.
func Compact(result json.RawMessage) json.RawMessage {
	if len(result) > maxCompacted {
		return result
	}
	return compactor{textBytes: maxCompacted}.value(result)
}

// compactor is a place in a result.
type compactor struct {
	depth     int
	inRecord  bool
	textBytes int
}

func (c compactor) value(value json.RawMessage) json.RawMessage {
	switch c.depth++; {
	case c.depth > maxCompactDepth:
	case loose.IsList(value):
		return c.list(value)
	case loose.IsObject(value):
		return c.object(value)
	case len(value) > c.textBytes:
		if text := loose.String(value); len(text) > c.textBytes {
			return loose.Quote(strings.ToValidUTF8(text[:c.textBytes], "") + "… [cut]")
		}
	}
	return value
}

func (c compactor) list(list json.RawMessage) json.RawMessage {
	items := loose.AsList(list)
	if items == nil {
		return list
	}
	if text := richText(list); !loose.IsList(text) {
		return c.value(text)
	}
	if len(items) > 1 && !c.inRecord && loose.IsObject(items[0]) {
		c.textBytes = min(c.textBytes, max(minTextBytes, listBytes/len(items)))
	}
	for i, item := range items {
		items[i] = c.value(item) // Even an empty one stays: it may be a cell, whose position counts.
	}
	return encodeList(items)
}

func (c compactor) object(object json.RawMessage) json.RawMessage {
	all := membersOf(object)
	kind := all.text("type")
	switch {
	case len(all) == maxMembers: // It may have more.
		return object
	case kind == "doc" && all.find("content") >= 0 && len(object) <= maxRead:
		return c.value(plain(object, 0))
	}
	identified := all.find(ownIDs...) >= 0 || all.find(references...) >= 0
	isMention := false
	if c.inRecord && identified && len(all) >= crowded {
		label, keys := all.label()
		if isMention = label != "" && all.find("text", "message", "body") < 0; isMention {
			all = slices.DeleteFunc(all, func(m member) bool { return !slices.Contains(keys, m.key) && m.isDetail() })
		}
	}
	inside, typed := c, all.declares(kind)
	inside.inRecord = c.inRecord || identified && !slices.ContainsFunc(all, member.holdsList)
	var kept members
	for _, m := range all {
		isFiller := m.isPlumbing() && (identified || c.inRecord) || typed && m.name == "type"
		if isFiller && !(typed && m.name == kind) {
			continue
		}
		// That an answer's list is empty is its news, and that a record's column is empty tells its type.
		if m.value = inside.value(m.value); !isEmpty(m.value) || !inside.inRecord || typed && m.name == kind {
			kept = append(kept, m)
		}
	}
	return kept.encode()
}

// holdsList reports whether the member is where an answer has its records.
func (m member) holdsList() bool { return listKeys.has(m.name) && loose.IsList(m.value) }

// isPlumbing reports whether a member is of use only to a program that speaks the API itself.
func (m member) isPlumbing() bool {
	text := loose.String(m.value)
	if !isAddress(text) {
		return bookkeeping.has(m.name) && text != "" && len(text) < maxDetail && !strings.Contains(text, " ")
	}
	isAPILink := linkWords.has(m.last()) && apiAddress().MatchString(text) && !nextLinkKeys.has(m.name)
	return isAPILink || m.first() == "avatar" || m.first() == "icon"
}

// isDetail reports whether a member does not help to know a record again, or to act on it.
func (m member) isDetail() bool {
	if isEmpty(m.value) {
		return true
	}
	if loose.IsObject(m.value) || loose.IsList(m.value) {
		return false // It may hold ids.
	}
	role := m.role()
	return role == Detail || role == Clock || role == Body || role == Link
}
