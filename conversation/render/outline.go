package render

import (
	"errors"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"valet/channel"
	"valet/conversation/phrase"
	"valet/internal/loose"
)

const (
	// maxInline is the size in bytes up to which a list of plain values goes on one line.
	maxInline = 160
	// maxUnwrapped bounds loose.Unwrap, which has to read to the end.
	maxUnwrapped = 256 << 10
)

var errEnough = errors.New("no more lines are wanted")

// jsonLines renders JSON as an outline, reading only as far as lines are taken.
func jsonLines(data []byte, viewer Viewer) iter.Seq[line] {
	if len(data) <= maxUnwrapped {
		if value := loose.Unwrap(data); value != nil {
			data = value
		}
	}
	return func(yield func(line) bool) {
		o := outline{reader: newReader(data, viewer), yield: yield, labels: map[string]string{}}
		if o.PeekKind() == '"' {
			if text, err := o.ReadValue(); err == nil {
				markdownLines(unquotedChunks(text), true)(yield)
				return
			}
		}
		if err := o.value(place{}); errors.Is(err, errEnough) {
			return
		}
		// Text that only began as JSON goes on as text.
		markdownLines(chunks(data[o.InputOffset():]), true)(yield)
	}
}

type outline struct {
	*reader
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

func (o *outline) value(at place) error {
	switch kind := o.PeekKind(); {
	case at.depth > maxDepth:
		return errors.Join(o.SkipValue(), o.field(at, phrase.TooDeepToShow.In(o.viewer.Language)))
	case kind == '{':
		return o.object(at)
	case kind == '[':
		return o.list(at)
	case kind == '"':
		return o.string(at)
	}
	token, err := o.ReadToken()
	if err != nil {
		return err
	}
	return o.field(at, o.scalar(at.label, token))
}

func (o *outline) string(at place) error {
	quoted, err := o.ReadValue()
	if err != nil {
		return err
	}
	if len(quoted) > chunkSize {
		return o.longField(at, unquotedChunks(quoted))
	}
	words, _ := jsontext.AppendUnquote(nil, quoted) // It replaces invalid UTF-8.
	return o.field(at, o.viewer.text(at.label, string(words)))
}

// object puts the object's name, if it has one, where its label or number is, and the other fields below.
func (o *outline) object(at place) error {
	defer o.dropHeadings(len(o.waiting))
	title, titleKeys := o.title()
	switch {
	case title == "" && at.label != "":
		o.waiting = append(o.waiting, heading{indent: at.indent, words: at.label + ":"})
	case title != "" && at.label != "":
		if err := o.field(at, title); err != nil {
			return err
		}
	case title != "":
		if err := o.emit(at.indent, channel.Text{{Text: title, Style: channel.Bold}}, false); err != nil {
			return err
		}
	}
	if at.label != "" {
		at.indent = deeper(at.indent)
	}
	at.depth++
	_, err := o.ReadToken()
	for err == nil && o.more() {
		key, keyErr := o.ReadToken()
		if keyErr != nil {
			return keyErr
		}
		if name := key.String(); title != "" && slices.Contains(titleKeys, name) {
			titleKeys, err = slices.DeleteFunc(titleKeys, func(k string) bool { return k == name }), o.SkipValue()
		} else {
			at.label = o.label(name)
			err = o.value(at)
		}
	}
	return o.close(err)
}

func (o *outline) list(at place) error {
	if words, short := o.shortList(at.label); short {
		if words == "" && at.depth == 0 {
			words = phrase.ListIsEmpty.In(o.viewer.Language)
		} else if words == "" && !at.inList {
			words = phrase.NoItems.In(o.viewer.Language)
		}
		if err := o.SkipValue(); err != nil {
			return err
		}
		return o.field(at, words)
	}
	defer o.dropHeadings(len(o.waiting))
	if at.label != "" {
		o.waiting = append(o.waiting, heading{indent: at.indent, words: at.label + ":"})
	}
	_, err := o.ReadToken()
	for n := 1; err == nil && o.more(); n++ {
		marker, outer := "• ", len(o.waiting)
		if o.PeekKind() == '{' && !at.inList && !o.bullets {
			marker = strconv.Itoa(n) + ". "
		}
		o.waiting = append(o.waiting, heading{at.indent, marker, true})
		err = o.value(place{indent: deeper(at.indent), depth: at.depth + 1, inList: true})
		o.dropHeadings(outer)
	}
	return o.close(err)
}

// shortList words the list that comes next, if it reads well on one line.
func (o *outline) shortList(label string) (string, bool) {
	var items []string
	for list := o.ahead(maxInline); list.PeekKind() != ']'; {
		token, err := list.ReadToken()
		if err != nil || token.Kind() == '{' || token.Kind() == '[' {
			return "", false
		}
		item := o.scalar(label, token)
		if strings.ContainsAny(item, ",\n") {
			return "", false
		}
		if item == "" {
			item = "–" // It may be a cell, whose position counts.
		}
		items = append(items, item)
	}
	return strings.Join(items, ", "), true
}

func (o *outline) close(err error) error {
	if err == nil {
		_, err = o.ReadToken()
	}
	return err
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
func (o *outline) field(at place, words string) error {
	return o.longField(at, chunks(strings.TrimSpace(words)))
}

func (o *outline) longField(at place, text iter.Seq[string]) error {
	lead, indent := "", at.indent
	if at.label != "" {
		lead, indent = at.label+": ", deeper(at.indent)
	}
	for words := range text {
		for each := range strings.Lines(words) {
			starts := at.depth == 1 && lead != ""
			if err := o.emit(at.indent, plain(lead+strings.TrimRight(each, "\r\n")), starts); err != nil {
				return err
			}
			lead, at.indent = "", indent
		}
	}
	return nil
}

// emit yields a line, after the headings that waited for it.
func (o *outline) emit(indent string, foreign channel.Text, starts bool) error {
	markers := ""
	for _, h := range o.waiting {
		starts = starts || h.indent == ""
		if markers == "" {
			markers = h.indent
		}
		markers += h.words
		if h.marker {
			continue
		}
		if !o.yield(line{text: plain(markers), starts: starts, foreign: true}) {
			return errEnough
		}
		markers, starts = "", false
	}
	o.dropHeadings(0)
	if markers != "" {
		indent = markers
	}
	if !o.yield(line{text: append(plain(indent), safeLine(foreign)...), starts: starts, foreign: true}) {
		return errEnough
	}
	return nil
}
