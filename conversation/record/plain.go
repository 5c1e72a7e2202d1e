package record

import (
	"encoding/json"
	"strings"

	"valet/internal/loose"
)

// plain returns a value without the wrapping that an API gives a text, a date, a choice or a list.
// Any other object is returned as it is. It is nil for a wrapping with nothing in it.
func plain(value json.RawMessage, depth int) json.RawMessage {
	if depth > maxDepth || len(value) > maxRead {
		return value
	}
	if loose.IsList(value) {
		return richText(value)
	}
	all := membersOf(value)
	switch kind := all.text("type"); {
	case all == nil:
		return value
	case kind == "doc" && all.find("content") >= 0:
		var text strings.Builder
		writeDocument(&text, all, 0)
		return loose.Quote(strings.TrimSpace(text.String()))
	case all.declares(kind) && strings.HasSuffix(kind, "_id"):
		return nil
	case len(all) <= 4 && all.declares(kind): // {"type": "date", "date": …}
		return plain(all.get(kind), depth+1)
	case all.find("date_time", "datetime", "date") >= 0 && all.within(dateParts):
		return all.moment()
	case all.find("start") >= 0 && all.find("end") < 0 && all.within(dateParts):
		return plain(all.get("start"), depth+1)
	case len(all) == 2 && all.text(quantityKeys...) != "" && all.text(unitKeys...) != "":
		return loose.Quote(all.text(quantityKeys...) + " " + all.text(unitKeys...))
	case all.within(valueParts) && all.find(valueKeys...) >= 0:
		return plain(all.get(valueKeys...), depth+1)
	}
	return value
}

var (
	dateParts = wordsOf("date_time datetime date start end time_zone timezone string is_recurring lang")
	valueKeys = wordsOf("display_value value rendered content nodes edges data results email_address node")
	// valueParts are all that may stand beside a value in its wrapping.
	valueParts = append(wordsOf("id self type content_type protected link page_info total_count has_more object "+
		"url cursor creator last_set"), valueKeys...)

	quantityKeys = wordsOf("amount value")
	unitKeys     = wordsOf("currency currency_code unit")
)

// declares reports whether there is such a key, even with nothing in it.
func (all members) declares(name string) bool {
	for _, m := range all {
		if m.name == name && name != "" && name != "type" {
			return true
		}
	}
	return false
}

// within reports whether all keys are among the names.
func (all members) within(names words) bool {
	for _, m := range all {
		if !names.has(m.name) {
			return false
		}
	}
	return true
}

// moment joins a time to the zone that is named beside it, unless it has an offset.
func (all members) moment() json.RawMessage {
	text := all.text("date_time", "datetime", "date")
	const date = len("2006-01-02")
	switch zone := all.text("time_zone"); {
	case zone == "" || len(text) <= date || strings.ContainsAny(text[date:], "Z+-"):
	case zone == "UTC":
		text += "Z"
	default:
		text += " " + zone
	}
	return loose.Quote(text)
}

// richText joins a list of styled pieces of text. Any other list is returned as it is.
func richText(list json.RawMessage) json.RawMessage {
	var text strings.Builder
	for _, item := range loose.AsList(list) {
		piece := membersOf(item)
		if !piece.declares("plain_text") {
			return list
		}
		text.WriteString(piece.text("plain_text"))
	}
	if text.Len() == 0 {
		return list
	}
	return loose.Quote(text.String())
}

// writeDocument writes the words of a tree of nodes, as editors based on ProseMirror store it.
func writeDocument(text *strings.Builder, node members, depth int) {
	text.WriteString(node.text("text") + membersOf(node.get("attrs")).text("text", "url"))
	kind := node.text("type")
	if kind == "listItem" {
		text.WriteString("- ")
	}
	if depth < 2*maxDepth {
		for _, child := range loose.AsList(node.get("content")) {
			writeDocument(text, membersOf(child), depth+1)
		}
	}
	if kind == "paragraph" || kind == "heading" || kind == "codeBlock" || kind == "hardBreak" {
		text.WriteByte('\n')
	}
}
