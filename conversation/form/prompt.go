package form

import (
	"slices"
	"strconv"
	"strings"

	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/internal/locale"
	"valet/internal/nearest"
)

const (
	maxListed      = 40 // Further choices can be typed.
	maxTitle       = 80
	maxDescription = 400
	maxButtonValue = 16
)

// Prompt is a question about one argument.
type Prompt struct {
	Text      phrase.Text
	Choices   []phrase.Button
	WantsFile bool // A photo or file answers it, through Attach.

	Path         []string // Of the argument. Nil if the question is not for an argument's value.
	TakesList    bool
	OffersExtras bool // It is the closing offer of optional arguments.
	AboutTime    bool // It is about a date or time that was typed, or the zone that one needs.

	opening, closing phrase.Text // What stands before and after the instruction.
}

// With returns Text with another instruction on how to answer.
func (p *Prompt) With(instruction phrase.Text) phrase.Text {
	return phrase.Lines(p.opening, instruction.Then(p.closing))
}

func yesOrNo(language locale.Language) []choice {
	return []choice{
		{Value: boolean(true), Title: phrase.YesButton.Label.In(language)},
		{Value: boolean(false), Title: phrase.NoButton.Label.In(language)},
	}
}

// options returns what can be picked, and whether several can.
func (q *question) options() (options []choice, several bool) {
	switch {
	case q.field.Only("boolean") && len(q.field.Choices) == 0:
		return yesOrNo(q.field.Schema.Language), false
	case q.field.Only("array"):
		return q.field.Item().Choices, true
	}
	return q.field.Choices, false
}

// numbered reports whether options are picked by position. Those that are numbers stand for themselves.
func numbered(options []choice) bool { return !slices.ContainsFunc(options, numeric) }

func numeric(c choice) bool {
	_, err := strconv.Atoi(c.Title)
	return err == nil
}

func (q *question) wantsFile() bool { return !q.variant && takesFile(q.field, q.at) }

func (q *question) fallback() *value {
	if v := q.field.Keyword("default"); !v.Is('n') {
		return v
	}
	return nil
}

func (q *question) prompt() *Prompt {
	p, heading := &Prompt{WantsFile: q.wantsFile()}, phrase.Heading
	if q.optional {
		heading = phrase.OptionalArgument
	}
	about := render.Quote(render.Line(q.field.Keyword("description").String(), maxDescription))
	options, several := q.options()
	if !q.variant {
		p.Path = slices.Clone(q.at)
	}
	p.TakesList = q.field.Takes("array")
	byPosition := numbered(options)
	list := listed(options, func(i int, option choice) phrase.Text {
		title := render.Line(option.Title, maxTitle)
		row, reply := phrase.Bullet(phrase.Verbatim(title)), option.Title
		if byPosition {
			row, reply = phrase.Numbered(i+1, phrase.Verbatim(title)), strconv.Itoa(i+1)
		}
		if !several && len(reply) <= maxButtonValue {
			p.Choices = append(p.Choices, phrase.Button{Label: phrase.Verbatim(title), Value: reply})
		}
		return row
	})
	if v := q.fallback(); v != nil {
		p.closing = phrase.DefaultOffered(excerpt(asListed(q.field, v, options)))
		p.Choices = append(p.Choices, phrase.DefaultButton)
	} else if q.optional {
		p.closing = phrase.SkipOffered
		p.Choices = append(p.Choices, phrase.SkipButton)
	}
	p.opening = phrase.Lines(heading(q.title()), about, list)
	p.Text = p.With(q.instruction(p.WantsFile))
	return p
}

// listed gives each of the first items a row, and counts the rest.
func listed[T any](items []T, row func(index int, item T) phrase.Text) phrase.Text {
	var rows []phrase.Text
	for i, item := range items[:min(len(items), maxListed)] {
		rows = append(rows, row(i, item))
	}
	if len(items) > maxListed {
		rows = append(rows, phrase.MoreByName(len(items)-maxListed))
	}
	return phrase.Rows(rows)
}

// asListed names a value, or each of a list's, by its title among the options.
func asListed(f *field, v *value, options []choice) string {
	if !f.Schema.Spend(len(options)) {
		return v.Text
	}
	if i := slices.IndexFunc(options, func(c choice) bool { return c.Value.Equals(v) }); i >= 0 {
		return options[i].Title
	}
	if len(options) == 0 || len(v.Items()) == 0 {
		return shown(f, v)
	}
	var titles []string
	for _, item := range v.Items() {
		titles = append(titles, asListed(f, item, options))
	}
	return strings.Join(titles, ", ")
}

func (p path) labels() (labels []string) {
	for _, name := range p {
		labels = append(labels, render.Label(name))
	}
	return labels
}

func (p path) title() string { return strings.Join(p.labels(), " › ") }

func (q *question) title() string {
	labels := q.at.labels()
	title, last := render.Line(q.field.Keyword("title").String(), maxTitle), len(labels)-1
	if q.variant {
		labels = append(labels, phrase.WhichKind.In(q.field.Schema.Language))
	} else if title != "" && nearest.Fold(title) != nearest.Fold(labels[last]) {
		labels[last] = title
	}
	return strings.Join(labels, " › ")
}

func (q *question) instruction(wantsFile bool) phrase.Text {
	f := q.field
	format, formatted := formatOf(f)
	shape := timeShapeOf(f, q.at)
	least, most := f.Keyword("minimum"), f.Keyword("maximum")
	switch options, several := q.options(); {
	case wantsFile && fileRuleOf(f, q.at).text:
		return phrase.TypeOrSendFile
	case wantsFile:
		return phrase.SendFile
	case len(options) > 0 && several:
		return phrase.PickSeveral
	case len(options) > 0 && numbered(options):
		return phrase.ReplyWithNumber
	case len(options) > 0:
		return phrase.PickOne
	case several:
		return listInstruction(f.DescribedItem(), q.at)
	case f.Takes("object") && !f.TakesText():
		return phrase.ReplyWith(pairsOf(f))
	case f.Takes("object") && f.TakesText():
		return phrase.ReplyWithOrText(pairsOf(f))
	case shape != nil:
		return phrase.ReplyWith(shape.kind())
	case formatted:
		return phrase.ReplyWith(phrase.FormatKinds[format])
	case least.Is('0') && most.Is('0'):
		return phrase.ReplyInRange(kindOf(f), shown(f, least), shown(f, most))
	case least.Is('0') && !f.TakesText():
		return phrase.ReplyAtLeast(kindOf(f), shown(f, least))
	case f.Only("string"):
		return phrase.TypeAnswer.Then(patternOf(f))
	}
	return phrase.ReplyWith(kindOf(f))
}

func listInstruction(item *field, at path) phrase.Text {
	format, formatted := formatOf(item)
	switch shape := timeShapeOf(item, at); {
	case item.Takes("array"):
		return phrase.ReplyWith(phrase.Verbatim("[" + render.Line(skeleton(item, 0), maxUsage) + "]"))
	case item.Takes("object") && !item.TakesText():
		return phrase.ReplyWithRows(pairsOf(item))
	case shape != nil:
		return phrase.ReplyWithList.Then(phrase.EachIs(shape.kind()))
	case formatted:
		return phrase.ReplyWithList.Then(phrase.EachIs(phrase.FormatKinds[format]))
	case !item.TakesText():
		return phrase.ReplyWithList.Then(phrase.EachIs(kindOf(item)))
	}
	return phrase.ReplyWithList.Then(patternOf(item))
}

// patternOf shows a pattern only where no description explains it, since few people read one.
func patternOf(f *field) phrase.Text {
	if pattern := f.Keyword("pattern").String(); pattern != "" && f.Keyword("description") == nil {
		return phrase.MustMatch(render.Line(pattern, maxTitle))
	}
	return phrase.Text{}
}
