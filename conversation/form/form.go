// Package form reads a tool's arguments as people type them, and asks for the missing ones
// as its JSON Schema describes them. Every error that it returns is a phrase.Refusal.
package form

import (
	"encoding/json"
	"errors"
	"strconv"
	"time"

	"valet/conversation/phrase"
	"valet/internal/jsontree"
	"valet/internal/locale"
	"valet/internal/toolschema"
)

// Short names for what every file here works on.
type (
	value  = jsontree.Value
	field  = toolschema.Field
	choice = toolschema.Choice
)

// Form is a set of arguments being filled in. It is stored as JSON between messages.
type Form struct {
	Schema   json.RawMessage `json:"schema,omitempty"`
	Values   json.RawMessage `json:"values,omitempty"`
	Optional bool            `json:"optional,omitempty"` // Optional fields are asked for too.
	Skipped  []string        `json:"skipped,omitempty"`  // By path.
	Variants map[string]int  `json:"variants,omitempty"` // The alternative chosen for an object, by path.
	Extras   bool            `json:"extras,omitempty"`   // It ends by offering the optional arguments.
	Extra    string          `json:"extra,omitempty"`    // The one that they chose, by path.
	Answered []answer        `json:"answered,omitempty"` // In order, for "back".
	Returned bool            `json:"returned,omitempty"` // It was "back" that chose Extra.
	Wanted   []path          `json:"wanted,omitempty"`   // Optional arguments that are asked for all the same.
	Literal  bool            `json:"literal,omitempty"`  // It was typed as JSON, so nothing is missing by oversight.
	Single   string          `json:"single,omitempty"`   // A list of objects, of which it holds and asks about one.

	Language locale.Language `json:"language,omitempty"` // Of the answers. English counts too.

	Reads bool      `json:"reads,omitempty"` // It is for a read, where a start and an end are those of a range.
	Now   time.Time `json:"now,omitzero"`    // When the last message was taken.
	Zone  string    `json:"zone,omitempty"`  // The user's. The form asks for it if a time needs it.
}

// ErrStopped is Answer's error for a lone "stop" or "cancel" that is not one of the choices.
var ErrStopped = phrase.Cancelled(phrase.Text{}).Err()

// AskAll starts an empty form that also asks for optional fields, which can be skipped.
func AskAll(schema json.RawMessage) *Form { return &Form{Schema: schema, Optional: true} }

// question is the next thing to ask.
type question struct {
	at       path
	field    *field
	optional bool
	variant  bool // It asks which alternative the object at this path is.
}

// Next returns the next question, or nil if the form is complete.
func (f *Form) Next() *Prompt {
	switch _, next := f.open(f.load(0)); {
	case next.time != nil:
		p := next.time.prompt()
		p.AboutTime = true
		return p
	case next.argument != nil:
		return next.argument.prompt()
	case len(next.offered) > 0:
		return next.offered.prompt()
	}
	return nil
}

// Answer takes the reply to the question that Next returns. After an error the question stands.
func (f *Form) Answer(text string) error {
	s := f.load(len(text))
	values, next := f.open(s)
	q := next.argument
	if next.time == nil && q == nil && len(next.offered) == 0 {
		return phrase.NothingAsked.Err()
	}
	text, err := cleanInput(text)
	if err != nil {
		return err
	}
	switch back := f.words().Back.Has(word(text)); {
	case back && next.time != nil:
		f.retype(values, next.time.at)
		return nil
	case back && (q == nil || !q.offers(text)):
		return f.Back()
	case next.time != nil:
		return f.answerTime(next.time, values, text)
	case q == nil:
		return f.answerExtras(s.Root, next.offered, values, text)
	}
	v, err := q.read(text)
	if !errors.Is(err, ErrStopped) {
		err = unlessSpent(s, err)
	}
	switch {
	case err != nil:
		return err
	case v == nil:
		f.Skipped = append(f.Skipped, q.at.String())
	case q.variant:
		if f.Variants == nil {
			f.Variants = map[string]int{}
		}
		f.Variants[q.at.String()], _ = strconv.Atoi(v.Text) // Written by whichVariant.
	default:
		values.Put(q.at, v)
	}
	f.keep(values, answer{At: q.at, Variant: q.variant})
	return nil
}

// Arguments returns the arguments, validated as a whole.
func (f *Form) Arguments() (json.RawMessage, error) {
	s := f.load(0)
	values, next := f.open(s)
	if s.Spent() {
		return nil, errTooIntricate
	} else if next.time != nil {
		return nil, next.time.refusal()
	}
	f.listSingle(values)
	s.Single = ""
	if err := validate(s, values); err != nil {
		return nil, err
	}
	return values.Encode(), nil
}

// AsTyped returns the arguments with a time such as "today" still in words.
func (f *Form) AsTyped() json.RawMessage {
	values := valuesOf(f.Values)
	f.listSingle(values)
	return values.Encode()
}

func (f *Form) listSingle(values *value) {
	if one := values.Get(f.Single); one != nil && f.Single != "" {
		values.Set(f.Single, &value{Kind: '[', Members: []*value{one}})
	}
}

func (f *Form) load(typed int) *toolschema.Schema {
	s := toolschema.Load(f.Schema, len(f.Values)+typed)
	s.Single, s.Language = f.Single, f.Language
	return s
}

func (f *Form) words() *phrase.Vocabulary { return phrase.VocabularyOf(f.Language) }

// Field describes the argument at a path.
func (f *Form) Field(at []string) *toolschema.Field { return fieldAt(f.load(0).Root, at) }
