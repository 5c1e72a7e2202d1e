package form

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"

	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/internal/jsontree"
	"valet/internal/toolschema"
)

// Validate checks whole arguments against a schema. One that cannot be compiled, or takes too long, refuses nothing.
func Validate(schema, arguments json.RawMessage) error {
	values, err := decodeArguments(arguments)
	if err != nil {
		return err
	}
	return validate(toolschema.Load(schema, len(arguments)), values)
}

func decodeArguments(arguments json.RawMessage) (*value, error) {
	if len(bytes.TrimSpace(arguments)) == 0 {
		return jsontree.NewObject(), nil
	}
	values, err := jsontree.Decode(arguments, MaxDepth+1)
	switch {
	case errors.Is(err, jsontree.ErrTooDeep):
		return nil, errTooDeep
	case !values.Is('{'):
		return nil, phrase.NotOneObject.Err()
	}
	return values, nil
}

// valuesOf is decodeArguments for what a form has encoded itself.
func valuesOf(encoded json.RawMessage) *value {
	values, _ := decodeArguments(encoded)
	return cmp.Or(values, jsontree.NewObject())
}

// validate leaves the verdict to the validator, and the wording to check. Formats and files are beyond the validator.
func validate(s *toolschema.Schema, values *value) error {
	if err := eachString(s.Root, nil, values, checkString); err != nil && !s.Spent() {
		return err
	}
	if !s.Refuses(values) {
		return nil
	}
	if err := check(s.Root, nil, values, true); err != nil && !s.Spent() {
		return err
	}
	if holdsFile(values) {
		return nil // The validator would judge the placeholder as if it were the file.
	}
	return phrase.NotTogether.Err()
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
func eachString(f *field, at path, object *value, visit func(slot) error) error {
	var descend func(s slot) error
	descend = func(s slot) error {
		switch {
		case !f.Schema.Spend(toolschema.StepsForNode):
			return errTooIntricate
		case s.value.Is('"'):
			return visit(s)
		case s.value.Is('{'):
			return eachString(s.field, s.at, s.value, visit)
		}
		for _, member := range s.value.Members {
			if err := descend(slot{s.at, member, s.field.Item(), s.parent, s.object}); err != nil {
				return err
			}
		}
		return nil
	}
	for i, key := range object.Keys {
		if err := descend(slot{at.child(key), object.Members[i], f.Property(key), f, object}); err != nil {
			return err
		}
	}
	return nil
}

func checkString(s slot) error {
	if isPlaceholder(s.value.Text) {
		_, err := s.encoding()
		return err
	}
	return checkFormat(s.field, s.at, s.value)
}

// check words the first thing that is certainly wrong with v. Unless v is complete, it may lack members.
func check(f *field, at path, v *value, complete bool) error {
	if !f.Schema.Spend(toolschema.StepsForNode) {
		return errTooIntricate
	}
	if _, typed := asTypedTime(v); typed || isPlaceholder(v.Text) || v.Is('n') && f.Nullable {
		return nil
	}
	if !f.Fits(v) || !f.Offers(v) {
		return misfit(f, at, shown(f, v))
	}
	if err := cmp.Or(checkFormat(f, at, v), checkLimits(f, at, v)); err != nil {
		return err
	}
	if v.Is('{') {
		return checkObject(f, at, v, complete)
	}
	if v.Is('[') && len(f.Variants) == 0 {
		item := f.Item()
		for _, member := range v.Members {
			// No question is ever asked about the inside of a list.
			if err := check(item, at, member, true); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkObject(f *field, at path, object *value, complete bool) error {
	if fitting := f.Fitting(object); len(fitting) == 1 && complete {
		f = f.Narrowed(fitting[0])
	}
	closed := f.Keyword("additionalProperties").Is('f') && !f.Open()
	for i, key := range object.Keys {
		if closed && !f.Declares(key) {
			return unknownKey(at, key, f)
		}
		if err := check(f.Property(key), at.child(key), object.Members[i], complete); err != nil {
			return err
		}
	}
	if lacking := f.Missing(object); complete && len(lacking) > 0 {
		return missing(f.Property(lacking[0]), at.child(lacking[0]))
	}
	return nil
}

var limits = []struct {
	keyword string
	broken  func(value, argument, limit string) phrase.Text
}{
	{"minimum", phrase.NotAtLeast},
	{"maximum", phrase.NotAtMost},
	{"exclusiveMinimum", phrase.NotMoreThan},
	{"exclusiveMaximum", phrase.NotLessThan},
	{"multipleOf", phrase.NotAMultiple},
	{"minLength", phrase.ValueTooShort},
	{"maxLength", phrase.ValueTooLong},
	{"pattern", phrase.NotThePattern},
	{"minItems", phrase.ListTooShort},
	{"maxItems", phrase.ListTooLong},
	{"uniqueItems", func(value, argument, _ string) phrase.Text { return phrase.ItemRepeated(value, argument) }},
}

func checkLimits(f *field, at path, v *value) error {
	for _, limit := range limits {
		bound := f.Keyword(limit.keyword)
		if bound != nil && f.Schema.RefusesAlone(limit.keyword, bound, v) {
			item := f.Item()
			got := excerpt(asListed(item, v, item.Choices))
			return limit.broken(got, at.safe(), render.Line(shown(f, bound), 80)).Err()
		}
	}
	return nil
}
