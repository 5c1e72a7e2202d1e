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
	maxTokenBytes   = 4 << 10  // Anything longer without a space is a file's content.
)

var linkWords = wordsOf("url href self link")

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
		if text := loose.String(value); len(text) > c.textBytes && !isToken(text) {
			return loose.Quote(strings.ToValidUTF8(text[:c.textBytes], "") + "… [cut]")
		}
	}
	return value
}

// isToken reports whether a text may be an id, a cursor or a signed link, of which a part is of no use.
func isToken(text string) bool {
	return len(text) <= maxTokenBytes && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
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
	switch {
	case len(all) == maxMembers: // It may have more.
		return object
	case all.text("type") == "doc" && all.find("content") >= 0 && len(object) <= maxRead:
		return c.value(plain(object, 0))
	}
	identified := all.find(ownIDs...) >= 0 || all.find(references...) >= 0
	if c.inRecord && identified && len(all) >= crowded && all.find("text", "message", "body") < 0 {
		if label, keys := all.label(); label != "" { // It is a mention of another record.
			all = slices.DeleteFunc(all, func(m member) bool { return !slices.Contains(keys, m.key) && m.isDetail() })
		}
	}
	c.inRecord = c.inRecord || identified && !slices.ContainsFunc(all, member.holdsList)
	var kept members
	for _, m := range all {
		if c.inRecord && m.isMachineLink() && (identified || !linkWords.has(m.name) || !all.knownOnlyByLink()) {
			continue
		}
		if m.value = c.value(m.value); !c.inRecord || !isEmpty(m.value) { // That an answer's list is empty is its news.
			kept = append(kept, m)
		}
	}
	return kept.encode()
}

// knownOnlyByLink reports whether the members name a record and give no id for it, so that its address is that.
func (all members) knownOnlyByLink() bool {
	label, _ := all.label()
	return label != "" && !slices.ContainsFunc(all, func(m member) bool { return idWords.has(m.last()) })
}

// holdsList reports whether the member is where an answer has its records.
func (m member) holdsList() bool { return listKeys.has(m.name) && loose.IsList(m.value) }

// isMachineLink reports whether a member leads to more of the API, or to a picture.
func (m member) isMachineLink() bool {
	text := loose.String(m.value)
	if !isAddress(text) {
		return false
	}
	isAPILink := linkWords.has(m.last()) && !nextLinkKeys.has(m.name) && apiAddress().MatchString(text)
	return isAPILink || m.first() == "avatar" || m.first() == "icon"
}

// isDetail reports whether a member does not help to know a record again, or to act on it.
func (m member) isDetail() bool {
	if isEmpty(m.value) || loose.IsObject(m.value) || loose.IsList(m.value) || handleKeys.has(m.name) {
		return false
	}
	role := m.role()
	return role == Detail || role == Clock || role == Body || role == Link
}
