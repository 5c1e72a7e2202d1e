// Package form reads a tool's arguments as people type them, and asks for the missing ones
// as its JSON Schema describes them. Every error that it returns is a phrase.Refusal.
package form

import (
	"encoding/json"
	"errors"
	"slices"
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

// maxImplied bounds the required objects that a form opens by itself, since references can multiply them.
const maxImplied = 100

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

// gap is what a form asks next: the first of these that is set.
type gap struct {
	time     *timeQuestion
	argument *question
	offered  extras
}

// open returns the values so far, with those that leave no choice filled in, and what is to be asked.
func (f *Form) open(schema *toolschema.Schema) (*value, gap) {
	values := valuesOf(f.Values)
	if q := f.settle(values); q != nil {
		return values, gap{time: q}
	}
	s := walk{implied: maxImplied}
	q := f.firstGap(nil, schema.Root, values, &s)
	if q == nil {
		q = f.firstWanted(schema.Root, values)
	}
	return values, gap{argument: q, offered: s.offered}
}

// walk is what firstGap carries from object to object.
type walk struct {
	implied int // How many more objects it may open.
	offered extras
}

func (f *Form) firstGap(at path, object *field, values *value, s *walk) *question {
	object, whichKind := f.narrow(at, object, values)
	for _, name := range object.Names() {
		given, needed := values.Get(name), object.Needs(name)
		key := at.child(name).String()
		if !object.Schema.Spend(len(at) + len(key)) {
			return nil
		}
		wanted := needed || f.Extra != "" && key == f.Extra ||
			f.Optional && whichKind == nil && !slices.Contains(f.Skipped, key)
		if f.Extras && given == nil && !wanted && len(s.offered) < maxPairs {
			s.offered = append(s.offered, &question{at: at.child(name), field: object.Property(name)})
		}
		if !given.Is('{') && (given != nil || !wanted) {
			continue
		}
		member := object.Property(name)
		implied := given == nil && needed && member.Only("object") && member.HasProperties()
		if implied && len(at) < MaxDepth-1 && s.implied > 0 {
			s.implied--
			given = jsontree.NewObject()
			values.Set(name, given)
		}
		switch {
		case given != nil:
			if q := f.firstGap(at.child(name), member, given, s); q != nil {
				return q
			}
		case needed && member.Keyword("const") != nil:
			object.Schema.Spend(member.Keyword("const").Size)
			values.Set(name, member.Keyword("const").Clone()) // All users share the schema.
		default:
			return &question{at: at.child(name), field: member, optional: !needed}
		}
	}
	return whichKind
}

// narrow limits an object to one of its variants, or returns the question that will.
func (f *Form) narrow(at path, object *field, values *value) (*field, *question) {
	fitting := object.Fitting(values)
	if len(fitting) == 0 {
		return object, nil
	}
	if chosen, ok := f.Variants[at.String()]; ok && chosen >= 0 && chosen < len(object.Variants) {
		return object.Narrowed(chosen), nil
	}
	for _, i := range fitting {
		if len(fitting) == 1 || len(object.Variants[i].Missing(values)) == 0 {
			return object.Narrowed(i), nil
		}
	}
	return object, &question{at: at, field: whichVariant(object, fitting), variant: true}
}

// whichVariant makes a field whose choices are variants, each known by its title, tag or required fields.
func whichVariant(f *field, indexes []int) *field {
	which := f.Schema.Describe()
	for _, i := range indexes {
		variant := f.Variants[i]
		title := variant.Keyword("title").String()
		for _, name := range variant.Names() {
			if tag := variant.Property(name).Choices; title == "" && len(tag) == 1 {
				title = tag[0].Title
			}
		}
		if title == "" {
			title = phrase.AndEach(variant.Required()).In(f.Schema.Language)
		}
		if !f.Schema.Spend(len(title)) {
			break
		}
		which.Choices = append(which.Choices, choice{Value: &value{Kind: '0', Text: strconv.Itoa(i)}, Title: title})
	}
	return which
}
