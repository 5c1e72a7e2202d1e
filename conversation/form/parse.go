package form

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"
)

// Limits on what is typed.
const (
	MaxTyped = 65_536 // Characters: the longest message that WhatsApp carries.
	MaxDepth = 32     // Levels of nesting.
	maxPairs = 200
	maxItems = 1000
)

func tooDeep() error {
	return refuse("That is nested more than %d levels deep: send something flatter.", MaxDepth)
}

func givenTwice(at path) error { return refuse("You gave %s twice: give it once.", at) }

// admit makes typed text ready to read.
func admit(typed string) (string, error) {
	if utf8.RuneCountInString(typed) > MaxTyped {
		return "", refuse("That is longer than %d characters: send something shorter.", MaxTyped)
	}
	return trim(strings.ToValidUTF8(typed, string(utf8.RuneError))), nil
}

// Parse reads a tool's arguments as people type them: key=value pairs, "key: value" lines, a JSON
// object, or a bare value where only one argument can take it. The form asks for what is still required.
func Parse(schema json.RawMessage, typed string) (*Form, error) {
	typed, err := admit(typed)
	if err != nil {
		return nil, err
	}
	s := load(schema, len(typed))
	values, err := s.root.readObject(nil, unfence(typed))
	if err == nil {
		err = s.root.check(nil, values, false)
	}
	if err := s.outcome(err); err != nil {
		return nil, err
	}
	return &Form{Schema: schema, Values: values.encode()}, nil
}

// Set returns the arguments with one of them replaced by text, read as its schema says.
// The text may be a server's own, so it keeps its full stop.
func Set(schema, arguments json.RawMessage, key, text string) (json.RawMessage, error) {
	values, err := decodeArguments(arguments)
	if err != nil {
		return nil, err
	}
	if text, err = admit(text); err != nil {
		return nil, err
	}
	s := load(schema, len(text))
	s.exact = true
	if err := s.outcome(s.root.replace(values, pair{key, text})); err != nil {
		return nil, err
	}
	return values.encode(), nil
}

func (f *field) replace(object *value, p pair) error {
	at, member, err := f.locate(p.key)
	if err != nil {
		return err
	}
	v, err := member.readChecked(at, p.text)
	if err == nil {
		object.put(at, v)
	}
	return err
}

func (f *field) readObject(at path, text string) (*value, error) {
	object := newObject()
	switch {
	case text == "":
		return object, nil
	case len(at) >= MaxDepth:
		return nil, tooDeep()
	case strings.HasPrefix(text, "{"):
		v, err := readJSON(at, text)
		if err != nil {
			return nil, err
		}
		return f.conform(at, v)
	}
	pairs, err := scan(f, text)
	if err != nil {
		return nil, err
	}
	keyed := slices.DeleteFunc(slices.Clone(pairs), func(p pair) bool { return p.key == "" })
	for _, p := range keyed {
		if err := f.assign(at, object, p); err != nil {
			return nil, err
		}
	}
	if pairs[0].key == "" {
		return object, f.assignBare(at, object, pairs[0].text)
	}
	return object, nil
}

// assign adds a pair to an object. A repeated key adds to a list.
func (f *field) assign(at path, object *value, p pair) error {
	inner, member, err := f.locate(p.key)
	if err != nil {
		return err
	}
	at = slices.Concat(at, inner)
	if len(at) > MaxDepth {
		return tooDeep()
	}
	v, err := member.read(at, p.text)
	if err != nil {
		return err
	}
	for i := 1; i < len(inner); i++ {
		if outer := object.at(inner[:i]); outer != nil && !outer.is('{') {
			return givenTwice(inner[:i])
		}
	}
	switch earlier := object.at(inner); {
	case earlier == nil:
		object.put(inner, v)
	case earlier.is('[') && v.is('['):
		earlier.members = append(earlier.members, v.members...)
	default:
		return givenTwice(at)
	}
	return nil
}

// assignBare gives a value that has no key to the one argument that can take it, a required one first.
// It looks inside an object only if that is the one argument left: a schema that refers to itself has no end of them.
func (f *field) assignBare(at path, object *value, text string) error {
	vacant := f.missing(object)
	if len(vacant) == 0 {
		vacant = slices.DeleteFunc(f.names(), func(name string) bool { return object.get(name) != nil })
	}
	var takers []string
	var taken *value
	for _, name := range vacant {
		member := f.property(name)
		if len(vacant) > 1 && member.holdsObjects(text) {
			continue
		}
		v, err := member.read(at.child(name), text)
		if err == nil {
			takers, taken = append(takers, name), v
		} else if len(vacant) == 1 {
			return err
		}
	}
	switch {
	case len(takers) == 1:
		object.set(takers[0], taken)
		return nil
	case len(vacant) == 0 && !f.open():
		return refuse("There is no argument left for %s: leave it out.", quoted(text))
	case len(takers) == 0:
		return refuse("I can't tell which argument %s is for: write it as key=value.", quoted(text))
	}
	return refuse("%s could be for %s: say which, as in %s=….", quoted(text), either(takers), at.child(takers[0]))
}

// holdsObjects reports whether the field could take a bare value only as a member of an object inside it.
func (f *field) holdsObjects(text string) bool {
	if f.only("array") && !strings.HasPrefix(text, "[") {
		f = f.item()
	}
	return f.takes("object") && !f.takesText()
}

// conform gives typed JSON the schema's own spelling of keys, and its types where "3" stands for 3.
func (f *field) conform(at path, v *value) (*value, error) {
	switch {
	case f.schema.spent():
		return nil, errTooIntricate
	case v.is('{') && (len(f.types) == 0 || f.takes("object")):
		return f.conformObject(at, v)
	case v.is('['):
		item := f.item()
		for i, member := range v.members {
			var err error
			if v.members[i], err = item.conform(at, member); err != nil {
				return nil, err
			}
		}
	case v.is('"') && (!f.fits(v) || !f.offers(v) || f.checkFormat(at, v) != nil), v.is('0') && f.only("string"):
		return f.read(at, v.text)
	}
	return v, nil
}

func (f *field) conformObject(at path, v *value) (*value, error) {
	object := newObject()
	for i, key := range v.keys {
		name, known := f.spelling(key)
		if !known && !f.open() {
			return nil, unknownKey(at, key, f)
		}
		if object.get(name) != nil {
			return nil, givenTwice(at.child(name))
		}
		member, err := f.property(name).conform(at.child(name), v.members[i])
		if err != nil {
			return nil, err
		}
		object.set(name, member)
	}
	return object, nil
}
