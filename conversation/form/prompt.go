package form

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"valet/channel"
	"valet/conversation/render"
	"valet/internal/toolschema"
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
	case q.field.Only("boolean") && len(q.field.Choices) == 0:
		return []choice{{Value: boolean(true), Title: "Yes"}, {Value: boolean(false), Title: "No"}}, false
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
	p := &Prompt{WantsFile: q.wantsFile()}
	p.Text = p.Text.Add(channel.Bold, q.title())
	if q.optional {
		p.Text = p.Text.Add(channel.Plain, " (optional)")
	}
	if about := render.Quote(render.Line(q.field.Keyword("description").String(), maxDescription)); len(about) > 0 {
		p.Text = append(p.Text.Add(channel.Plain, "\n"), about...)
	}
	options, several := q.options()
	byPosition := numbered(options)
	for i, option := range options[:min(len(options), maxListed)] {
		title, reply, marker := render.Line(option.Title, maxTitle), option.Title, "•"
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
		p.Text = p.Text.Add(channel.Plain, " Say "+defaultWord+" for "+quoted(asListed(q.field, v, options))+".")
		p.Choices = append(p.Choices, channel.Choice{Label: "Default", Value: defaultWord})
	} else if q.optional {
		p.Text = p.Text.Add(channel.Plain, " Say "+skipWord+" to leave it out.")
		p.Choices = append(p.Choices, channel.Choice{Label: "Skip", Value: skipWord})
	}
	return p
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
		return shown(v)
	}
	var titles []string
	for _, item := range v.Items() {
		titles = append(titles, asListed(f, item, options))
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
	} else if title := render.Line(q.field.Keyword("title").String(), maxTitle); title != "" && toolschema.Fold(title) != toolschema.Fold(labels[len(labels)-1]) {
		labels[len(labels)-1] = title
	}
	return strings.Join(labels, " › ")
}

func (q *question) instruction(wantsFile bool) string {
	f := q.field
	format, formatted := formatOf(f)
	switch options, several := q.options(); {
	case wantsFile && fileRuleOf(f, q.at).text:
		return "Type your answer, or send a file."
	case wantsFile:
		return "Send a photo or a file."
	case len(options) > 0 && several:
		return "Pick one or more, with commas between them."
	case len(options) > 0 && numbered(options):
		return "Reply with a number."
	case len(options) > 0:
		return "Reply with one of these."
	case several && f.Item().Takes("object") && !f.Item().TakesText():
		return "Reply with one item to a line, as " + usageOf(f.Item()) + "."
	case several:
		return "Reply with a list, with commas or line breaks between the items."
	case f.Only("object"):
		return "Reply with " + cmp.Or(usageOf(f), "key=value pairs") + "."
	case f.Takes("object") && f.TakesText():
		return "Reply with " + cmp.Or(usageOf(f), "key=value pairs") + ", or with text."
	case formatted:
		return "Reply with " + format.need + "."
	case f.Keyword("minimum").Is('0') && f.Keyword("maximum").Is('0'):
		return fmt.Sprintf("Reply with %s from %s to %s.", needOf(f), f.Keyword("minimum"), f.Keyword("maximum"))
	case f.Only("string"):
		return "Type your answer."
	}
	return "Reply with " + needOf(f) + "."
}

// Usage shows how to type a tool's arguments, as in "query=… limit=… [stage=…]".
func Usage(schema json.RawMessage) string { return usageOf(toolschema.Load(schema, 0).Root) }

func usageOf(f *field) string {
	var needed, optional []string
	for _, name := range f.Names() {
		if f.Needs(name) {
			needed = append(needed, name+"=…")
		} else {
			optional = append(optional, "["+name+"=…]")
		}
	}
	return render.Line(strings.Join(append(needed, optional...), " "), maxMessage)
}
