package form

import (
	"fmt"
	"slices"
	"strings"

	"valet/conversation/render"
	"valet/internal/toolschema"
)

// Error is a mistake in what was typed. Its message is one sentence, fit to show to the user.
type Error struct{ message string }

func (e *Error) Error() string { return e.message }

const (
	maxMessage    = 600
	stepsToRefuse = 64 // What it costs the schema's budget to word a mistake.
)

// refuse words a mistake. Names and limits in it come from the server, so the whole is made safe.
func refuse(format string, values ...any) error {
	return &Error{message: render.Line(fmt.Sprintf(format, values...), maxMessage)}
}

// mismatch says what an argument needs in place of what it got.
func mismatch(at path, got, need string) error {
	return refuse("%s won't do for %s: it needs %s.", quoted(got), at, need)
}

func quoted(text string) string { return "“" + render.Line(text, 60) + "”" }

// path leads from the arguments to one value in them.
type path []string

func (p path) String() string { return strings.Join(p, ".") }

func (p path) child(name string) path { return append(slices.Clip(p), name) }

// maxNamed is how many names a message lists.
const maxNamed = 12

// either lists a few names, as in "a, b or c".
func either(names []string) string {
	if len(names) > maxNamed {
		return fmt.Sprintf("%s or %d more", strings.Join(names[:maxNamed], ", "), len(names)-maxNamed)
	}
	return render.List(names, "or")
}

func unknownKey(parent path, key string, f *field) error {
	at, names := parent.child(key), f.Names()
	f.Schema.Spend(stepsToRefuse)
	if meant, ok := f.Nearest(key); ok {
		return refuse("There is no argument %s: did you mean %s?", quoted(at.String()), parent.child(meant))
	}
	if len(names) == 0 {
		return refuse("There is no argument %s: leave it out.", quoted(at.String()))
	}
	return refuse("There is no argument %s: use %s, and put quotes around a value that has = in it.", quoted(at.String()), either(names))
}

// shown is the value as a message repeats it: never as JSON.
func shown(v *value) string {
	if v.Is('{') || v.Is('[') {
		return render.Summary(v.Encode(), maxTitle)
	}
	return v.Text
}

var errTooIntricate = refuse("That takes too long to fit to this tool's schema: send fewer or simpler arguments.")

// outcome is err, unless the budget ran out on the way: neither a value nor a mistake can be trusted then.
func outcome(s *toolschema.Schema, err error) error {
	if s.Spent() {
		return errTooIntricate
	}
	return err
}
