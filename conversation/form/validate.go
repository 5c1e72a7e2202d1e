package form

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"valet/conversation/render"
)

// Validate checks whole arguments against a schema. A schema that cannot be compiled, or would take too long, refuses nothing.
func Validate(schema, arguments json.RawMessage) error {
	values, err := decodeArguments(arguments)
	if err != nil {
		return err
	}
	return load(schema, len(arguments)).validate(values)
}

func decodeArguments(arguments json.RawMessage) (*value, error) {
	if len(bytes.TrimSpace(arguments)) == 0 {
		return newObject(), nil
	}
	values, err := decode(arguments, MaxDepth+1)
	switch {
	case errors.Is(err, errTooDeep):
		return nil, tooDeep()
	case !values.is('{'):
		return nil, refuse("The arguments must be one JSON object, with each key given once.")
	}
	return values, nil
}

// validate leaves the verdict to the validator, and the wording to check. Formats and files are beyond the validator.
func (s *schema) validate(values *value) error {
	if err := s.root.eachString(nil, values, checkString); err != nil && !s.spent() {
		return err
	}
	budget := s.left
	if !s.validator().refuses(values, s) {
		return nil
	}
	s.left = budget // The wording goes over the same values again.
	if err := s.root.check(nil, values, true); err != nil && !s.spent() {
		return err
	}
	for v := range values.all {
		if isPlaceholder(v.text) {
			return nil // The validator would judge the placeholder as if it were the file.
		}
	}
	return refuse("The tool does not take these arguments together: check its description, then change or drop one.")
}

// slot is a string among the arguments.
type slot struct {
	at     path
	value  *value
	field  *field // Of the string itself.
	parent *field // Of the object that holds it, or its list.
	object *value
}

// eachString visits the strings in an object, until one fails or the budget is spent.
func (f *field) eachString(at path, object *value, visit func(slot) error) error {
	var descend func(s slot) error
	descend = func(s slot) error {
		switch {
		case !f.schema.spend(stepsForNode):
			return errTooIntricate
		case s.value.is('"'):
			return visit(s)
		case s.value.is('{'):
			return s.field.eachString(s.at, s.value, visit)
		}
		for _, member := range s.value.members {
			if err := descend(slot{s.at, member, s.field.item(), s.parent, s.object}); err != nil {
				return err
			}
		}
		return nil
	}
	for i, key := range object.keys {
		if err := descend(slot{at.child(key), object.members[i], f.property(key), f, object}); err != nil {
			return err
		}
	}
	return nil
}

func checkString(s slot) error {
	if isPlaceholder(s.value.text) {
		_, err := s.encoding()
		return err
	}
	return s.field.checkFormat(s.at, s.value)
}

// check words the first thing that is certainly wrong with v. Unless v is complete, it may lack members.
func (f *field) check(at path, v *value, complete bool) error {
	if !f.schema.spend(stepsForNode) {
		return errTooIntricate
	}
	if isPlaceholder(v.text) || v.is('n') && f.nullable {
		return nil
	}
	if !f.fits(v) || !f.offers(v) {
		return mismatch(at, v.shown(), f.need())
	}
	if err := cmp.Or(f.checkFormat(at, v), f.checkLimits(at, v)); err != nil {
		return err
	}
	if v.is('{') {
		return f.checkObject(at, v, complete)
	}
	if v.is('[') && len(f.variants) == 0 {
		item := f.item()
		for _, member := range v.members {
			// No question is ever asked about the inside of a list.
			if err := item.check(at, member, true); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *field) checkObject(at path, object *value, complete bool) error {
	if fitting := f.fitting(object); len(fitting) == 1 && complete {
		f = f.narrowed(fitting[0])
	}
	closed := f.keyword("additionalProperties").is('f') && !f.open()
	for i, key := range object.keys {
		if closed && !f.declares(key) {
			return unknownKey(at, key, f)
		}
		if err := f.property(key).check(at.child(key), object.members[i], complete); err != nil {
			return err
		}
	}
	if missing := f.missing(object); complete && len(missing) > 0 {
		name := missing[0]
		return refuse("The argument %s is missing: it needs %s.", at.child(name), f.property(name).need())
	}
	return nil
}

func (f *field) checkLimits(at path, v *value) error {
	for _, limit := range [...]struct{ keyword, need string }{
		{"minimum", "to be at least %s"},
		{"maximum", "to be at most %s"},
		{"exclusiveMinimum", "to be more than %s"},
		{"exclusiveMaximum", "to be less than %s"},
		{"multipleOf", "to be a multiple of %s"},
		{"minLength", "a length of at least %s"},
		{"maxLength", "a length of at most %s"},
		{"pattern", "to match the pattern %s"},
		{"minItems", "%s or more items"},
		{"maxItems", "%s or fewer items"},
		{"uniqueItems", "each item only once%.0s"},
	} {
		bound := f.keyword(limit.keyword)
		if bound != nil && f.schema.refusesAlone(limit.keyword, bound, v) {
			item := f.item()
			return mismatch(at, item.asListed(v, item.choices), fmt.Sprintf(limit.need, render.Line(bound.String(), 80)))
		}
	}
	return nil
}

// refusesAlone reports whether v breaks one keyword by itself.
func (s *schema) refusesAlone(keyword string, bound, v *value) bool {
	c, known := s.limits[bound]
	if !known && s.spend(stepsToCompile+bound.size) {
		alone := newObject()
		alone.set(keyword, bound)
		c = parseSchema(alone.encode()).validator()
		s.limits[bound] = c
		if c != nil {
			s.spend(stepsForNode * c.patterns[bound.text])
		}
	}
	return c.refuses(v, s)
}

// fits reports whether v has one of the field's types.
func (f *field) fits(v *value) bool {
	if len(f.types) == 0 {
		return true
	}
	switch v.kind {
	case '"':
		return f.takes("string")
	case '{':
		return f.takes("object")
	case '[':
		return f.takes("array")
	case 'n':
		return f.nullable
	case '0':
		n, _ := strconv.ParseFloat(v.text, 64)
		return f.takes("number") || f.takes("integer") && n == math.Trunc(n)
	}
	return f.takes("boolean")
}

// offers reports whether v is among the field's choices, if it has any.
func (f *field) offers(v *value) bool {
	if len(f.choices) == 0 || !f.schema.spend(len(f.choices)*(1+v.size/maxKey)) {
		return true
	}
	return slices.ContainsFunc(f.choices, func(c choice) bool { return c.value.equals(v) })
}

var typeWords = map[string]string{
	"string": "text", "integer": "a whole number", "number": "a number",
	"boolean": "yes or no", "array": "a list", "object": "key=value pairs",
}

// need says in words what the field takes.
func (f *field) need() string {
	if len(f.choices) > 0 {
		options := make([]string, len(f.choices))
		for i, c := range f.choices[:min(len(options), maxNamed)] {
			options[i] = render.Line(c.value.String(), 40)
		}
		return "to be " + either(options)
	}
	var options []string
	for _, kind := range f.types {
		options = append(options, typeWords[kind])
	}
	return cmp.Or(either(options), "a value")
}
