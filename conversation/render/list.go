package render

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"valet/channel"
	"valet/conversation/record"
	"valet/internal/loose"
)

// What a list shows of a record. Lengths are in characters.
const (
	maxRecordTitle = 80
	maxFacts       = 4
	maxFact        = 40
	maxExcerpt     = 90
	// oneLine is the length past which the facts go below the title.
	oneLine = 72
	// compared is how many records are looked at to see which fields tell them apart.
	compared = 20
	// few is the number of fields up to which all are worth showing, even if they tell nothing apart.
	few = 3
)

// Records lists records, quoted, in one or two lines each. They are numbered from first or, if that is 0, bulleted.
func Records(records []record.Record, first int, viewer Viewer) channel.Text {
	return join(slices.Collect(listLines(record.List{Records: records}, first, viewer)))
}

func listLines(list record.List, first int, viewer Viewer) iter.Seq[line] {
	if list.Groups == nil {
		return groupLines(list.Records, 0, first, viewer)
	}
	var parts []iter.Seq[line]
	for i, group := range list.Groups {
		end := len(list.Records)
		if i+1 < len(list.Groups) {
			end = list.Groups[i+1].Start
		}
		heading := line{text: plain(keyLabel(group.Name) + ":"), starts: true, foreign: true}
		records := groupLines(list.Records[group.Start:end], group.Start, first, viewer)
		parts = append(parts, slices.Values([]line{heading}), records)
	}
	return concat(parts...)
}

// groupLines lists records of one kind, which come after so many others.
func groupLines(records []record.Record, after, first int, viewer Viewer) iter.Seq[line] {
	return func(yield func(line) bool) {
		var views []record.View
		for _, r := range records[:min(len(records), compared)] {
			views = append(views, r.View())
		}
		l := newLister(views, viewer)
		for i, r := range records {
			marker := "• "
			if first > 0 {
				marker = strconv.Itoa(first+after+i) + ". "
			}
			var view record.View
			if i < len(views) {
				view = views[i]
			} else {
				view = r.View()
			}
			head, below := l.lines(view)
			if !yield(line{addLinked(plain(marker), channel.Plain, head), true, true, after + i + 1}) ||
				below != "" && !yield(line{text: addLinked(plain(deeper("")), channel.Plain, below), foreign: true}) {
				return
			}
		}
	}
}

// lister words the records of one list.
type lister struct {
	viewer Viewer
	// telling holds the keys whose values differ between the records.
	telling map[string]bool
	// namesakes says that two of them have the same title.
	namesakes bool
}

func newLister(views []record.View, viewer Viewer) lister {
	l := lister{viewer: viewer, telling: map[string]bool{}}
	values, counts := map[string]string{}, map[string]int{}
	for i, view := range views {
		isNamesake := func(v record.View) bool { return v.Title == view.Title }
		l.namesakes = l.namesakes || slices.ContainsFunc(views[:i], isNamesake)
		for _, field := range view.Fields {
			if counts[field.Key]++; counts[field.Key] == 1 {
				values[field.Key] = string(field.Value)
			} else if values[field.Key] != string(field.Value) {
				l.telling[field.Key] = true
			}
		}
	}
	for key, count := range counts {
		l.telling[key] = l.telling[key] || count < len(views) || len(views) == 1
	}
	return l
}

func (l lister) lines(view record.View) (head, below string) {
	title, facts := l.summary(view)
	head = joinFacts(append([]string{title}, facts...))
	if utf8.RuneCountInString(head) > oneLine && title != "" {
		return title, joinFacts(facts)
	}
	if i := slices.IndexFunc(view.Fields, l.isExcerpt); i >= 0 && view.Named && len(facts) < 2 {
		below = Line(loose.Text(view.Fields[i].Value), maxExcerpt)
	}
	return head, below
}

func (l lister) isExcerpt(field record.Field) bool {
	return field.Role == record.Body && l.telling[field.Key]
}

// summary returns a record's title, and the few facts that best tell it apart.
func (l lister) summary(view record.View) (title string, facts []string) {
	fields := ranked(view)
	title = Line(l.viewer.inProse(l.viewer.brief(view.Title)), maxRecordTitle)
	var shown [record.Link + 1]int
	for _, field := range fields {
		limit, telling := 1, l.telling[field.Key] || len(fields) <= few
		switch field.Role {
		case record.Reference, record.State:
			limit, telling = 2, telling || shown[field.Role] == 0
		case record.Problem, record.Date:
			telling = true
		case record.Detail, record.Amount:
			limit, telling = maxFacts, telling && (!loose.IsObject(field.Value) || len(fields) <= few)
		case record.ID: // A bare number says nothing to a reader, unless nothing else tells two records apart.
			_, isNumber := loose.Integer(field.Value)
			telling = strings.EqualFold(field.Key, "id") && (!isNumber || facts == nil && l.namesakes)
		case record.Clock:
			telling = telling && shown[record.Date] == 0 && len(facts) < few
		case record.Body, record.Link:
			telling = false
		}
		isTitle := !view.Named && loose.Text(field.Value) == view.Title
		if !telling || isTitle || shown[field.Role] == limit || len(facts) == maxFacts {
			continue
		}
		if fact := l.fact(field); fact != "" && fact != title && !repeats(facts, field) {
			facts = append(facts, fact)
			shown[field.Role]++
		}
	}
	if title == "" && facts == nil {
		title = "…"
	}
	return title, facts
}

// repeats reports whether a field's text is among the facts already, as when one person wrote and edited a record.
// A short one may be so by chance.
func repeats(facts []string, field record.Field) bool {
	const short = 3
	text := loose.String(field.Value)
	return len(text) > short && slices.Contains(facts, text)
}

// ranked orders fields by role. It puts a status before a priority, and a start or a due date before any other.
func ranked(view record.View) []record.Field {
	rank := func(field record.Field) int {
		if key := strings.ToLower(field.Key); strings.HasPrefix(key, "sta") || strings.HasPrefix(key, "due") {
			return 2 * int(field.Role)
		}
		return 2*int(field.Role) + 1
	}
	fields := slices.Clone(view.Fields)
	slices.SortStableFunc(fields, func(a, b record.Field) int { return rank(a) - rank(b) })
	return fields
}

// fact words a field, with its label unless the value speaks for itself.
func (l lister) fact(field record.Field) string {
	label := keyLabel(field.Key)
	words, isScalar := loose.Scalar(field.Value)
	switch {
	case string(field.Value) == "true":
		return strings.TrimPrefix(label, "Is ")
	case string(field.Value) == "false":
		return ""
	case isScalar:
		words = l.viewer.brief(words)
	default:
		words = l.viewer.summary(loose.NewReader(field.Value), label, 4*maxFact, 0)
	}
	_, notNumber := strconv.ParseFloat(words, 64)
	switch words = Line(words, maxFact); {
	case words == "":
		return ""
	case field.Role == record.Reference && notNumber == nil:
		return "#" + words
	case notNumber != nil && unlabelled(field.Role, label):
		return words
	}
	return Line(label, maxFact) + ": " + words
}

func unlabelled(role record.Role, label string) bool {
	switch role {
	case record.Reference, record.State, record.Person, record.Tags, record.ID:
		return true
	case record.Date, record.Clock:
		return slices.Contains([]string{"Start", "Starts", "Start time", "Date", "Time", "Timestamp", "Ts"}, label)
	}
	return false
}

func joinFacts(facts []string) string {
	return strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), " · ")
}
