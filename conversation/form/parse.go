package form

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/schedule/when"
	"valet/internal/jsontree"
	"valet/internal/locale"
	"valet/internal/toolschema"
)

// Limits on what is typed.
const (
	MaxTyped = 65_536 // Characters: the longest message that WhatsApp carries.
	MaxDepth = 32     // Levels of nesting.
	maxPairs = 200
	maxItems = 1000
)

// cleanInput makes typed text ready to read.
func cleanInput(typed string) (string, error) {
	if utf8.RuneCountInString(typed) > MaxTyped {
		return "", phrase.TooMuchTyped(MaxTyped).Err()
	}
	return trim(strings.ToValidUTF8(typed, string(utf8.RuneError))), nil
}

// Parse reads a tool's arguments as people type them: key=value pairs, "key: value" lines, a JSON
// object, or a bare value where only one argument can take it. The form asks for what is still required.
func Parse(schema json.RawMessage, typed string, language locale.Language) (*Form, error) {
	typed, err := cleanInput(typed)
	if err != nil {
		return nil, err
	}
	f := &Form{Schema: schema, Language: language, Literal: strings.HasPrefix(unfence(typed), "{")}
	s := f.load(len(typed))
	values, err := readObject(s.Root, nil, unfence(typed))
	if err == nil {
		err = check(s.Root, nil, values, false)
	}
	if err := unlessSpent(s, err); err != nil {
		return nil, err
	}
	f.Values = values.Encode()
	return f, nil
}

// Set returns the arguments with one of them replaced by text, read as its schema says.
// The text may be a server's own, so it keeps its full stop.
func Set(schema, arguments json.RawMessage, key, text string) (json.RawMessage, error) {
	values, err := decodeArguments(arguments)
	if err != nil {
		return nil, err
	}
	if text, err = cleanInput(text); err != nil {
		return nil, err
	}
	s := toolschema.Load(schema, len(text))
	s.Exact = true
	at, v, err := readPair(s.Root, pair{key: key, text: text})
	if err := unlessSpent(s, err); err != nil {
		return nil, err
	}
	values.Put(at, v)
	f := Form{Values: values.Encode()}
	if q := f.settle(values); q != nil {
		return nil, q.refusal()
	}
	return values.Encode(), nil
}

func readPair(f *field, p pair) (path, *value, error) {
	at, member, err := locate(f, p.key)
	if err != nil {
		return nil, nil, err
	}
	v, err := readChecked(member, at, p.text)
	return at, v, err
}

func readObject(f *field, at path, text string) (*value, error) {
	object := jsontree.NewObject()
	switch {
	case text == "":
		return object, nil
	case len(at) >= MaxDepth:
		return nil, errTooDeep
	case strings.HasPrefix(text, "{"):
		v, err := readJSON(at, text)
		if err != nil {
			return nil, err
		}
		return conform(f, at, v)
	}
	pairs, err := scan(f, text)
	if err != nil {
		return nil, err
	}
	keyed := slices.DeleteFunc(slices.Clone(pairs), func(p pair) bool { return p.key == "" })
	for _, p := range keyed {
		if err := assign(f, at, object, p); err != nil {
			return nil, err
		}
	}
	if pairs[0].key == "" {
		return object, assignBare(f, at, object, pairs[0].text)
	}
	return object, nil
}

// assign adds a pair to an object. A repeated key adds to a list.
func assign(f *field, at path, object *value, p pair) error {
	inner, member, err := locate(f, p.key)
	if err != nil {
		return err
	}
	at = slices.Concat(at, inner)
	if len(at) > MaxDepth {
		return errTooDeep
	}
	v, err := readValue(member, at, p.text)
	if err != nil {
		return err
	}
	for i := 1; i < len(inner); i++ {
		if outer := object.At(inner[:i]); outer != nil && !outer.Is('{') {
			return givenTwice(inner[:i])
		}
	}
	switch earlier := object.At(inner); {
	case earlier == nil:
		object.Put(inner, v)
	case earlier.Is('[') && v.Is('['):
		earlier.Members = append(earlier.Members, v.Members...)
	default:
		return givenTwice(at)
	}
	return nil
}

// assignBare gives a value that has no key to the one argument that can take it, a required one first.
// It looks inside an object only if that is the one argument left: a schema that refers to itself has no end of them.
func assignBare(f *field, at path, object *value, text string) error {
	vacant := f.Missing(object)
	if len(vacant) == 0 {
		vacant = slices.DeleteFunc(f.Names(), func(name string) bool { return object.Get(name) != nil })
	}
	if name, v := bareTime(f, at, vacant, text); v != nil {
		object.Set(name, v)
		return nil
	}
	var takers []string
	var taken *value
	for _, name := range vacant {
		member := f.Property(name)
		if len(vacant) > 1 && holdsObjects(member, text) {
			continue
		}
		v, err := readValue(member, at.child(name), text)
		if err == nil {
			takers, taken = append(takers, name), v
		} else if len(vacant) == 1 {
			return err
		}
	}
	switch {
	case len(takers) == 1:
		object.Set(takers[0], taken)
		return nil
	case len(vacant) == 0 && (!f.Open() || len(at) == 0 && f.Keyword("properties") != nil):
		return phrase.NeedlessValue(excerpt(text)).Err()
	case len(takers) == 0:
		return phrase.ValueNeedsKey(excerpt(text)).Err()
	}
	return phrase.ValueFitsMany(excerpt(text), either(takers, render.Name), at.child(takers[0]).safe()).Err()
}

// bareTime finds the place of "tomorrow 3pm" in an object that only wraps a time, as {date, dateTime, timeZone} does.
func bareTime(f *field, at path, vacant []string, text string) (name string, v *value) {
	if len(at) == 0 || len(vacant) > 3 {
		return "", nil
	}
	m, err := when.Read(text, when.Context{Language: f.Schema.Language})
	if errors.Is(err, when.ErrNoMoment) {
		return "", nil
	}
	for _, each := range vacant {
		s := timeShapeOf(f.Property(each), at.child(each))
		if s == nil && !at.child(each).endsIn(zoneNames) {
			return "", nil
		}
		if s != nil && (v == nil || s.dayOnly() != m.HasClock) {
			name = each
			v, _ = readValue(f.Property(each), at.child(each), text) // Without it, the usual search words the mistake.
		}
	}
	return name, v
}

// holdsObjects reports whether the field could take a bare value only as a member of an object inside it.
func holdsObjects(f *field, text string) bool {
	if f.Only("array") && !strings.HasPrefix(text, "[") {
		f = f.Item()
	}
	return f.Takes("object") && !f.TakesText()
}

// conform gives typed JSON the schema's own spelling of keys, and its types where "3" stands for 3.
func conform(f *field, at path, v *value) (*value, error) {
	switch {
	case f.Schema.Spent():
		return nil, errTooIntricate
	case v.Is('{') && (len(f.Types) == 0 || f.Takes("object")):
		return conformObject(f, at, v)
	case v.Is('['):
		item := f.DescribedItem()
		for i, member := range v.Members {
			var err error
			if v.Members[i], err = conform(item, at, member); err != nil {
				return nil, err
			}
		}
	case v.Is('"') && (!f.Fits(v) || !f.Offers(v) || checkFormat(f, at, v) != nil), v.Is('0') && f.Only("string"):
		return readValue(f, at, v.Text)
	case v.Is('"') && !startsAsISO.MatchString(v.Text) && isMoment(v.Text, when.Context{Language: f.Schema.Language}):
		if typed, err := readTime(f, at, v.Text, true); typed != nil || err != nil {
			return typed, err
		}
	}
	return v, nil
}

func conformObject(f *field, at path, v *value) (*value, error) {
	object := jsontree.NewObject()
	for i, key := range v.Keys {
		name, known := f.Spelling(key)
		if !known && !f.Open() {
			return nil, unknownKey(at, key, f)
		}
		if object.Get(name) != nil {
			return nil, givenTwice(at.child(name))
		}
		member, err := conform(f.Property(name), at.child(name), v.Members[i])
		if err != nil {
			return nil, err
		}
		object.Set(name, member)
	}
	return object, nil
}

// locate finds the argument that a typed key such as "contact.Name" means.
func locate(f *field, key string) (path, *field, error) {
	var at path
	for {
		name, known := f.Spelling(key)
		rest, nested := "", false
		if !known {
			key, rest, nested = strings.Cut(key, ".")
			name, known = f.Spelling(key)
		}
		if !known && (!f.Open() || name == "") {
			return nil, nil, unknownKey(at, name, f)
		}
		at, f, key = at.child(name), f.Property(name), rest
		if !nested {
			return at, f, nil
		}
		if len(at) >= MaxDepth {
			return nil, nil, errTooDeep
		}
	}
}
