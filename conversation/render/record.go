package render

import (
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
	var parts []iter.Seq[line]
	if view.Named {
		title := line{text: safeLine(channel.Text{{Text: view.Title, Style: channel.Bold}}), starts: true, foreign: true}
		parts = append(parts, slices.Values([]line{title}))
	}
	for _, field := range ranked(view) {
		parts = append(parts, fieldLines(field, viewer))
	}
	return concat(parts...)
}

func fieldLines(field record.Field, viewer Viewer) iter.Seq[line] {
	return func(yield func(line) bool) {
		o, at := newOutline(field.Value, viewer, yield), place{label: keyLabel(field.Key), depth: 1}
		switch text := loose.String(field.Value); {
		case field.IsOwnLink():
			o.field(place{}, text)
		case field.Role == record.Date || field.Role == record.Clock:
			o.field(at, viewer.brief(text))
		case field.Role == record.Body && len(text) > maxInline:
			if o.emit("", plain(at.label+":"), true); !o.json.Stopped() {
				markdownLines(chunks(text), true)(yield)
			}
		default:
			o.bullets = true
			o.value(at)
		}
	}
}
