package render

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"valet/channel"
	"valet/conversation/phrase"
	"valet/conversation/record"
	"valet/internal/loose"
)

const (
	// maxInline is the size in bytes up to which a list of plain values goes on one line.
	maxInline = 160
	// maxUnwrapped bounds loose.Unwrap, which has to read to the end.
	maxUnwrapped = 256 << 10
)

// jsonLines renders valid JSON as an outline, reading only as far as lines are taken.
func jsonLines(data []byte, viewer Viewer) iter.Seq[line] {
	if len(data) <= maxUnwrapped {
		if value := loose.Unwrap(data); value != nil {
			data = value
		}
	}
	if data = bytes.TrimSpace(data); bytes.HasPrefix(data, []byte(`"`)) {
		return markdownLines(unquotedChunks(data), true)
	}
	return func(yield func(line) bool) { newOutline(data, viewer, yield).value(place{}) }
}

func newOutline(data []byte, viewer Viewer, yield func(line) bool) *outline {
	return &outline{json: loose.NewReader(data), viewer: viewer, yield: yield, labels: map[string]string{}}
}

type outline struct {
	json    *loose.Reader // It is stopped once no more lines are wanted.
	viewer  Viewer
	yield   func(line) bool
	labels  map[string]string // By key: records repeat theirs.
	bullets bool              // Numbers would be taken for those that can be picked.
	// waiting are the headings and list markers that are shown only if something comes under them.
	waiting []heading
}

type heading struct {
	indent, words string
	marker        bool // It shares the next line.
}

// place is where a value stands.
type place struct {
	indent, label string
	depth         int
	inList        bool
}

func (o *outline) value(at place) {
	defer o.dropHeadings(len(o.waiting))
	switch kind := o.json.Kind(); {
	case at.depth > maxDepth:
		o.json.Value()
		o.field(at, phrase.TooDeepToShow.In(o.viewer.Language))
	case kind == '{':
		o.object(at)
	case kind == '[':
		o.list(at)
	default:
		if value := o.json.Value(); kind == '"' && len(value) > chunkSize {
			o.longField(at, unquotedChunks(value))
		} else {
			o.field(at, o.viewer.scalar(at.label, value))
		}
	}
}

// object puts the object's name, if it has one, where its label or number is, and the other fields below.
func (o *outline) object(at place) {
	title, titleKeys := record.Name(o.json.Peek(lookahead))
	switch {
	case title == "" && at.label != "":
		o.waiting = append(o.waiting, heading{indent: at.indent, words: at.label + ":"})
	case title != "" && at.label != "":
		o.field(at, title)
	case title != "":
		o.emit(at.indent, channel.Text{{Text: title, Style: channel.Bold}}, false)
	}
	if at.label != "" {
		at.indent = deeper(at.indent)
	}
	at.depth++
	for key := range o.json.Entries {
		if i := slices.Index(titleKeys, key); i >= 0 {
			titleKeys = slices.Delete(titleKeys, i, i+1) // The same key again is another field.
			o.json.Value()
		} else {
			at.label = o.label(key)
			o.value(at)
		}
	}
}

func (o *outline) list(at place) {
	if words, short := o.shortList(at.label); short {
		if words == "" && at.depth == 0 {
			words = phrase.ListIsEmpty.In(o.viewer.Language)
		} else if words == "" && !at.inList {
			words = phrase.NoItems.In(o.viewer.Language)
		}
		o.json.Value()
		o.field(at, words)
		return
	}
	if at.label != "" {
		o.waiting = append(o.waiting, heading{indent: at.indent, words: at.label + ":"})
	}
	n := 0
	for range o.json.Entries {
		marker, outer := "• ", len(o.waiting)
		if n++; o.json.Kind() == '{' && !at.inList && !o.bullets {
			marker = strconv.Itoa(n) + ". "
		}
		o.waiting = append(o.waiting, heading{at.indent, marker, true})
		o.value(place{indent: deeper(at.indent), depth: at.depth + 1, inList: true})
		o.dropHeadings(outer)
	}
}

// shortList words the list that comes next, if it reads well on one line.
func (o *outline) shortList(label string) (string, bool) {
	var items []string
	list := loose.NewReader(o.json.Peek(maxInline))
	for range list.Entries {
		if list.Kind() == '{' || list.Kind() == '[' {
			return "", false
		}
		item := o.viewer.scalar(label, list.Value())
		if strings.ContainsAny(item, ",\n") {
			return "", false
		}
		items = append(items, cmp.Or(item, "–")) // It may be a cell, whose position counts.
	}
	return strings.Join(items, ", "), !list.Stopped()
}

func (o *outline) dropHeadings(keep int) { o.waiting = o.waiting[:min(keep, len(o.waiting))] }

func (o *outline) label(key string) string {
	const remembered = 256
	label, known := o.labels[key]
	if !known {
		label = keyLabel(key)
		if len(o.labels) < remembered {
			o.labels[key] = label
		}
	}
	return label
}

// field shows a value after its label, with any further lines indented. An empty one is left out.
func (o *outline) field(at place, words string) { o.longField(at, chunks(strings.TrimSpace(words))) }

func (o *outline) longField(at place, text iter.Seq[string]) {
	lead, indent := "", at.indent
	if at.label != "" {
		lead, indent = at.label+": ", deeper(at.indent)
	}
	for words := range text {
		for each := range strings.Lines(words) {
			o.emit(at.indent, plain(lead+strings.TrimRight(each, "\r\n")), at.depth == 1 && lead != "")
			if o.json.Stopped() {
				return
			}
			lead, at.indent = "", indent
		}
	}
}

// emit yields a line, after the headings that waited for it.
func (o *outline) emit(indent string, foreign channel.Text, starts bool) {
	markers := ""
	for _, h := range o.waiting {
		starts = starts || h.indent == ""
		markers = cmp.Or(markers, h.indent) + h.words
		if !h.marker {
			o.send(line{text: plain(markers), starts: starts, foreign: true})
			markers, starts = "", false
		}
	}
	o.dropHeadings(0)
	o.send(line{text: append(plain(cmp.Or(markers, indent)), safeLine(foreign)...), starts: starts, foreign: true})
}

func (o *outline) send(l line) {
	if !o.json.Stopped() && !o.yield(l) {
		o.json.Stop()
	}
}
