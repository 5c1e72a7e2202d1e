// Package record finds the records in a result, and what a person would read of each.
//
// Servers do not document their results, so all of it is a guess from likely names and shapes. It may choose what to
// show or offer, never what the bot claims or sends unseen. What it returns is foreign text until render has had it.
package record

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"valet/internal/loose"
)

// Record is one thing that a server keeps: an issue, a message, a row.
type Record struct {
	Raw json.RawMessage // An object, as it came.
}

// Fields returns the record's own members, ids included, once wrappers are seen through. An "$id" or "@id" stands in
// for a missing "id". A key that has two values is left out: one may be its author's, or stand in a comment.
func (r Record) Fields() loose.Object {
	all, fields := open(r.Raw), loose.Object{}
	for _, m := range all {
		key := strings.TrimLeft(m.key, "$@")
		contradicts := func(o member) bool { return o.key == key && !bytes.Equal(o.value, m.value) && !isEmpty(o.value) }
		if !slices.ContainsFunc(all, contradicts) {
			fields[key] = m.value
		}
	}
	return fields
}

// Title returns what the record is called or, if it has no name, the words that best stand for it. It may be empty.
func (r Record) Title() string {
	if title, _ := open(r.Raw).title(); title != "" {
		return title
	}
	return r.View().Title
}

// Key returns what tells the record from the others in its list, also after it has changed.
func (r Record) Key() string {
	all := open(r.Raw)
	if id := cmp.Or(all.text(ownIDs...), all.text(references...), all.text("ts", "uri", "path", "url")); id != "" {
		return id
	}
	// An "event_id" may be its own id or its parent's, so all of them count, and so does the title.
	parts := []string{r.Title()}
	for _, m := range all {
		if idWords.has(m.last()) {
			parts = append(parts, loose.Text(m.value))
		}
	}
	slices.Sort(parts[1:])
	return cmp.Or(strings.Join(parts, " "), r.Digest())
}

// Digest changes when the record's content does. It ignores clocks and request ids, but not when something is due.
func (r Record) Digest() string {
	if len(r.Raw) > maxRead {
		return Digest(r.Raw)
	}
	var dates []string
	for _, field := range r.View().Fields {
		if field.Role == Date {
			dates = append(dates, field.Key+string(field.Value))
		}
	}
	slices.Sort(dates)
	return Digest(append(WithoutVolatile(r.Raw), strings.Join(dates, "")...))
}
