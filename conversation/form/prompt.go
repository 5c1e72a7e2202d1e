package form

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"valet/channel"
	"valet/conversation/render"
)

const (
	maxListed      = 40 // Further choices can be typed.
	maxTitle       = 80
	maxDescription = 400
	maxButtonValue = 16

	skipWord    = "skip"
	defaultWord = "default"
)

// Prompt is a question about one argument.
type Prompt struct {
	Text      channel.Text
	Choices   []channel.Choice
	WantsFile bool // A photo or file answers it, through Attach.
}

// options returns what can be picked, and whether several can.
func (q *question) options() (options []choice, several bool) {
	switch {
	case q.field.only("boolean") && len(q.field.choices) == 0:
		return []choice{{&value{kind: 't', text: "true"}, "Yes"}, {&value{kind: 'f', text: "false"}, "No"}}, false
	case q.field.only("array"):
		return q.field.item().choices, true
	}
	return q.field.choices, false
}

// numbered reports whether options are picked by position. Those that are numbers stand for themselves.
func numbered(options []choice) bool { return !slices.ContainsFunc(options, numeric) }

func numeric(c choice) bool {
	_, err := strconv.Atoi(c.title)
	return err == nil
}

func (q *question) wantsFile() bool { return !q.variant && q.field.takesFile(q.at) }

func (q *question) fallback() *value {
	if v := q.field.keyword("default"); !v.is('n') {
		return v
	}
	return nil
}

func (q *question) prompt() *Prompt {
	p := &Prompt{WantsFile: q.wantsFile()}
	p.Text = p.Text.Add(channel.Bold, q.title())
	if q.optional {
		p.Text = p.Text.Add(channel.Plain, " (optional)")
	}
	if about := render.Quote(render.Line(q.field.keyword("description").String(), maxDescription)); len(about) > 0 {
		p.Text = append(p.Text.Add(channel.Plain, "\n"), about...)
	}
	options, several := q.options()
	byPosition := numbered(options)
	for i, option := range options[:min(len(options), maxListed)] {
		title, reply, marker := render.Line(option.title, maxTitle), option.title, "•"
		if byPosition {
			reply = strconv.Itoa(i + 1)
			marker = reply + "."
		}
		p.Text = p.Text.Add(channel.Plain, "\n"+marker+" "+title)
		if !several && len(reply) <= maxButtonValue {
			p.Choices = append(p.Choices, channel.Choice{Label: title, Value: reply})
		}
	}
	if len(options) > maxListed {
		p.Text = p.Text.Add(channel.Plain, fmt.Sprintf("\n…and %d more, which you can type by name.", len(options)-maxListed))
	}
	p.Text = p.Text.Add(channel.Plain, "\n"+q.instruction(p.WantsFile))
	if v := q.fallback(); v != nil {
		p.Text = p.Text.Add(channel.Plain, " Say "+defaultWord+" for "+quoted(q.field.asListed(v, options))+".")
		p.Choices = append(p.Choices, channel.Choice{Label: "Default", Value: defaultWord})
	} else if q.optional {
		p.Text = p.Text.Add(channel.Plain, " Say "+skipWord+" to leave it out.")
		p.Choices = append(p.Choices, channel.Choice{Label: "Skip", Value: skipWord})
	}
	return p
}

// asListed names a value, or each of a list's, by its title among the options.
func (f *field) asListed(v *value, options []choice) string {
	if !f.schema.spend(len(options)) {
		return v.text
	}
	if i := slices.IndexFunc(options, func(c choice) bool { return c.value.equals(v) }); i >= 0 {
		return options[i].title
	}
	if len(options) == 0 || len(v.items()) == 0 {
		return v.shown()
	}
	var titles []string
	for _, item := range v.items() {
		titles = append(titles, f.asListed(item, options))
	}
	return strings.Join(titles, ", ")
}

func (q *question) title() string {
	var labels []string
	for _, name := range q.at {
		labels = append(labels, render.Label(name))
	}
	if q.variant {
		labels = append(labels, "Which kind?")
	} else if title := render.Line(q.field.keyword("title").String(), maxTitle); title != "" && fold(title) != fold(labels[len(labels)-1]) {
		labels[len(labels)-1] = title
	}
	return strings.Join(labels, " › ")
}

func (q *question) instruction(wantsFile bool) string {
	f := q.field
	format, formatted := f.format()
	switch options, several := q.options(); {
	case wantsFile && f.fileRule(q.at).text:
		return "Type your answer, or send a file."
	case wantsFile:
		return "Send a photo or a file."
	case len(options) > 0 && several:
		return "Pick one or more, with commas between them."
	case len(options) > 0 && numbered(options):
		return "Reply with a number."
	case len(options) > 0:
		return "Reply with one of these."
	case several && f.item().takes("object") && !f.item().takesText():
		return "Reply with one item to a line, as " + f.item().usage() + "."
	case several:
		return "Reply with a list, with commas or line breaks between the items."
	case f.only("object"):
		return "Reply with " + cmp.Or(f.usage(), "key=value pairs") + "."
	case f.takes("object") && f.takesText():
		return "Reply with " + cmp.Or(f.usage(), "key=value pairs") + ", or with text."
	case formatted:
		return "Reply with " + format.need + "."
	case f.keyword("minimum").is('0') && f.keyword("maximum").is('0'):
		return fmt.Sprintf("Reply with %s from %s to %s.", f.need(), f.keyword("minimum"), f.keyword("maximum"))
	case f.only("string"):
		return "Type your answer."
	}
	return "Reply with " + f.need() + "."
}
