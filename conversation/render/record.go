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
func Record(r record.Record, zone Zone) Body {
	return Body{parts: []part{{format: laidOut, laidOut: viewLines(r.View(), zone)}}}
}

func viewLines(view record.View, zone Zone) iter.Seq[line] {
	fields := slices.Clone(view.Fields)
	last := func(f record.Field) record.Role { return max(f.Role, record.ID) }
	slices.SortStableFunc(fields, func(a, b record.Field) int { return cmp.Compare(last(a), last(b)) })
	return func(yield func(line) bool) {
		o := outline{yield: yield, labels: map[string]string{}}
		if view.Named && o.emit("", channel.Text{{Text: view.Title, Style: channel.Bold}}, true) != nil {
			return
		}
		for _, field := range fields {
			o.reader = newReader(field.Value, zone)
			at := place{label: o.label(field.Key), depth: 1}
			if field.Role == record.Link && view.Named {
				at.label = ""
			}
			if text := loose.Text(field.Value); field.Role == record.Body && len(text) > maxInline {
				if o.emit("", plain(at.label+":"), true) != nil {
					return
				}
				for l := range markdownLines(chunks(text), true) {
					if !yield(l) {
						return
					}
				}
			} else if o.value(at) != nil {
				return
			}
		}
	}
}
