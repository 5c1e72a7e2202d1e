package render

import (
	"cmp"
	"iter"
	"slices"

	"valet/channel"
	"valet/conversation/record"
	"valet/internal/loose"
)

// Record lays out an opened record: its title, its main fields, its own words and one link.
func Record(r record.Record, viewer Viewer) Body {
	view := r.View()
	if !view.Named && len(view.Fields) == 0 { // It has only ids.
		return Body{language: viewer.Language, parts: []iter.Seq[line]{jsonLines(r.Raw, viewer)}}
	}
	return Body{language: viewer.Language, parts: []iter.Seq[line]{viewLines(view, viewer)}}
}

func viewLines(view record.View, viewer Viewer) iter.Seq[line] {
	fields := slices.Clone(view.Fields)
	slices.SortStableFunc(fields, func(a, b record.Field) int { return cmp.Compare(rank(a), rank(b)) })
	return func(yield func(line) bool) {
		o := outline{yield: yield, labels: map[string]string{}, bullets: true}
		if view.Named && o.emit("", channel.Text{{Text: view.Title, Style: channel.Bold}}, true) != nil {
			return
		}
		for _, field := range fields {
			if o.viewField(field, viewer) != nil {
				return
			}
		}
	}
}

func (o *outline) viewField(field record.Field, viewer Viewer) error {
	at := place{label: o.label(field.Key), depth: 1}
	switch text := loose.String(field.Value); {
	case field.IsOwnLink():
		return o.field(place{}, text)
	case field.Role == record.Date || field.Role == record.Clock:
		return o.field(at, viewer.brief(text))
	case field.Role == record.Body && len(text) > maxInline:
		if err := o.emit("", plain(at.label+":"), true); err != nil {
			return err
		}
		for l := range markdownLines(chunks(text), true) {
			if !o.yield(l) {
				return errEnough
			}
		}
		return nil
	}
	o.reader = newReader(field.Value, viewer)
	return o.value(at)
}
