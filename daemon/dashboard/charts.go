package dashboard

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// span is a stretch of time that the charts can show.
type span struct {
	Name string
	Step time.Duration
	Bars int
}

var (
	lastHour = span{"hour", time.Minute, 60}
	lastDay  = span{"day", 30 * time.Minute, 48}
)

// chartHeight is in the SVG's own units, in which each bar's slot is one wide.
const chartHeight = 100

const clock = "15:04"

type chart struct {
	Title       string
	Event       Event
	Total, Peak int
	Start       time.Time
	Span        span
	Bars        []bar // Only those that have a count.
}

type bar struct {
	At                  time.Time
	Count, X, Y, Height int
}

func (a *Activity) charts(ctx context.Context, s span, now time.Time) ([]chart, error) {
	start := now.Truncate(s.Step).Add(-time.Duration(s.Bars-1) * s.Step)
	sums, err := a.sums(ctx, start, s.Step, s.Bars)
	if err != nil {
		return nil, err
	}
	charts := []chart{
		{Title: "Calls", Event: Call}, {Title: "Errors", Event: Error}, {Title: "Refreshes", Event: Refresh},
	}
	for n := range charts {
		c := &charts[n]
		counts := sums[c.Event]
		c.Peak, c.Start, c.Span = slices.Max(counts), start, s
		for i, count := range counts {
			if count > 0 {
				height := max(count*chartHeight/c.Peak, 3) // One among thousands still shows.
				at := start.Add(time.Duration(i) * s.Step)
				c.Bars = append(c.Bars, bar{at, count, i, chartHeight - height, height})
				c.Total += count
			}
		}
	}
	return charts, nil
}

func (c chart) figure() g.Node {
	return h.Figure(h.Class("card"), h.ID(c.Title),
		h.FigCaption(h.Span(h.Class("soft"), g.Text(c.Title)), g.Text(" "), h.Strong(g.Textf("%d", c.Total))),
		h.SVG(viewBox(c.Span.Bars, chartHeight), g.Attr("preserveAspectRatio", "none"),
			h.Role("img"), h.Aria("label", c.Title+" in the last "+c.Span.Name), g.Map(c.Bars, bar.rect)),
		h.P(h.Class("axis soft"),
			h.Span(g.Text(c.Start.Format(clock))),
			g.If(c.Peak > 0, h.Span(g.Textf("peak %d", c.Peak))),
			h.Span(g.Text("now"))))
}

func (b bar) rect() g.Node {
	return g.El("rect", g.Attr("x", strconv.Itoa(b.X)+".15"), g.Attr("y", strconv.Itoa(b.Y)),
		h.Width(".7"), h.Height(strconv.Itoa(b.Height)), h.TitleEl(g.Textf("%s: %d", b.At.Format(clock), b.Count)))
}

func viewBox(width, height int) g.Node {
	return g.Attr("viewBox", fmt.Sprintf("0 0 %d %d", width, height))
}
