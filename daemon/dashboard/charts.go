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

func (a *Activity) charts(ctx context.Context, s span, now time.Time) (g.Group, error) {
	start := now.Truncate(s.Step).Add(-time.Duration(s.Bars-1) * s.Step)
	sums, err := a.sums(ctx, start, s.Step, s.Bars)
	if err != nil {
		return nil, err
	}
	return g.Group{
		s.chart("Calls", start, sums[Call]), s.chart("Errors", start, sums[Error]),
		s.chart("Refreshes", start, sums[Refresh]),
	}, nil
}

func (s span) chart(title string, start time.Time, counts []int) g.Node {
	var bars g.Group
	total, peak := 0, slices.Max(counts)
	for i, count := range counts {
		if total += count; count > 0 {
			height := max(count*chartHeight/peak, 3) // One among thousands still shows.
			at := start.Add(time.Duration(i) * s.Step)
			bars = append(bars, g.El("rect", g.Attr("x", strconv.Itoa(i)+".15"), g.Attr("y", strconv.Itoa(chartHeight-height)),
				h.Width(".7"), h.Height(strconv.Itoa(height)), h.TitleEl(g.Textf("%s: %d", at.Format(clock), count))))
		}
	}
	return h.Figure(h.Class("card"), h.ID(title),
		h.FigCaption(h.Span(h.Class("soft"), g.Text(title)), g.Text(" "), h.Strong(g.Textf("%d", total))),
		h.SVG(viewBox(s.Bars, chartHeight), g.Attr("preserveAspectRatio", "none"),
			h.Role("img"), h.Aria("label", title+" in the last "+s.Name), bars),
		h.P(h.Class("axis soft"),
			h.Span(g.Text(start.Format(clock))),
			g.If(peak > 0, h.Span(g.Textf("peak %d", peak))),
			h.Span(g.Text("now"))))
}

func viewBox(width, height int) g.Node {
	return g.Attr("viewBox", fmt.Sprintf("0 0 %d %d", width, height))
}
