package form

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"valet/channel"
	"valet/internal/toolschema"
)

const doneWord = "done"

// extras are the optional arguments that a form does not hold yet.
type extras []*question

func (e extras) prompt() *Prompt {
	p := &Prompt{Choices: []channel.Choice{{Label: "Done", Value: doneWord}}}
	p.Text = p.Text.Add(channel.Bold, "Anything else?")
	for i, q := range e[:min(len(e), maxListed)] {
		p.Text = p.Text.Add(channel.Plain, fmt.Sprintf("\n%d. %s", i+1, q.title()))
	}
	if len(e) > maxListed {
		p.Text = p.Text.Add(channel.Plain, fmt.Sprintf("\n…and %d more, which you can type by name.", len(e)-maxListed))
	}
	p.Text = p.Text.Add(channel.Plain, "\nReply with a number, or "+doneWord+".")
	return p
}

// find returns the argument that a reply names by its number, name or title, or nil.
func (e extras) find(said string) *question {
	folded := toolschema.Fold(said)
	i := slices.IndexFunc(e, func(q *question) bool {
		return folded == toolschema.Fold(q.at.String()) || folded == toolschema.Fold(q.title())
	})
	if n, err := strconv.Atoi(strings.Trim(said, "#)")); err == nil {
		i = n - 1
	}
	if i < 0 || i >= len(e) {
		return nil
	}
	return e[i]
}

// answerExtras takes the reply to "Anything else?". A yes to that would not say what, so it is not taken as done.
func (f *Form) answerExtras(root *field, e extras, values *value, text string) error {
	switch said := word(text); {
	case stops(said):
		return ErrStopped
	case slices.Contains([]string{doneWord, skipWord, "no", "n", "nope", "no thanks", "none", "nothing", "ok", "okay", "go", "go ahead", "👍"}, said):
		f.Extras = false
	case e.find(said) != nil:
		f.Extra = e.find(said).at.String()
	case strings.ContainsAny(text, "=:"):
		return f.merge(root, values, text)
	default:
		return refuse("Reply with the number of what you want to add, or %s to go on without.", doneWord)
	}
	return nil
}

// merge sets the arguments in typed pairs, all or none.
func (f *Form) merge(root *field, values *value, text string) error {
	pairs, err := scan(root, text)
	if err != nil {
		return err
	}
	for _, p := range pairs {
		if p.key == "" {
			return refuse("I can't tell which argument %s is for: reply with its number first.", quoted(p.text))
		}
		if err := outcome(root.Schema, replacePair(root, values, p)); err != nil {
			return err
		}
	}
	f.Values = values.Encode()
	return nil
}
