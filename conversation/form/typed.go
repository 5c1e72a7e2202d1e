package form

import (
	"regexp"
	"slices"
	"strings"
)

// read turns typed text into a value of the field's type.
func (f *field) read(at path, typed string) (*value, error) {
	if !f.schema.spend(stepsForNode + len(typed)) {
		return nil, errTooIntricate
	}
	v, err := f.readAny(at, typed)
	if err != nil {
		f.schema.spend(stepsToRefuse)
	}
	return v, err
}

func (f *field) readAny(at path, typed string) (*value, error) {
	text, _ := unquote(typed)
	switch {
	case f.nullable && word(typed) == "null":
		return &value{kind: 'n', text: "null"}, nil
	case len(f.choices) > 0:
		return f.readChoice(at, text)
	case f.only("string"):
		return f.readString(at, typed)
	case f.takesText():
		return f.readTextOrOther(at, typed)
	}
	var firstErr error
	for _, kind := range f.types {
		v, err := f.readAs(kind, at, typed)
		if err == nil {
			return v, nil
		}
		if firstErr == nil {
			firstErr = err
		}
	}
	return nil, firstErr
}

func (f *field) takesText() bool { return len(f.types) == 0 || f.takes("string") }

// readTextOrOther reads a field where text will do. It becomes something else only if it is evidently that.
func (f *field) readTextOrOther(at path, typed string) (*value, error) {
	if f.meansPairs(typed) {
		return f.readAs("object", at, typed)
	}
	code := unfence(typed)
	if family, _ := opening(code); family != "" {
		return f.readString(at, typed)
	}
	v, err := readJSON(at, code)
	switch {
	case err == nil && v.is('0') && f.fits(v):
		return v, checkOneWay(at, v.text)
	case err == nil && f.fits(v):
		return f.conform(at, v)
	case err != nil && f.takes("object") && startsJSONObject.MatchString(code):
		return nil, err
	}
	return f.readString(at, typed)
}

var startsJSONObject = regexp.MustCompile(`^\{\s*[` + doubleQuotes + singleQuotes + `]`)

// meansPairs reports whether text starts with one of the object's own keys, or a slip for one.
// Where any key will do, text is pairs unless it is quoted.
func (f *field) meansPairs(typed string) bool {
	if !f.takes("object") {
		return false
	}
	text, isQuoted := unquote(typed)
	key, rest := scanner{object: f, colons: true}.key(text, true)
	if key == "" {
		return false
	}
	outer, _, _ := strings.Cut(key, ".")
	if _, known := f.spelling(outer); known {
		return true
	}
	_, near := f.nearest(key)
	return strings.HasSuffix(text[:len(text)-len(rest)], "=") && (near || f.open() && !isQuoted)
}

func (f *field) readChecked(at path, typed string) (*value, error) {
	v, err := f.read(at, typed)
	if err != nil {
		return nil, err
	}
	return v, f.check(at, v, false)
}

func (f *field) readAs(kind string, at path, typed string) (*value, error) {
	text, _ := unquote(typed)
	switch kind {
	case "integer", "number":
		return readNumber(at, trim(text), kind == "integer")
	case "boolean":
		return readBoolean(at, text)
	case "array":
		return f.readList(at, typed)
	case "object":
		return f.readObject(at, unfence(trim(text)))
	}
	return newString(text), nil
}

// word reduces a short reply to what it says: "Yes." is "yes".
func word(text string) string { return strings.ToLower(strings.TrimRight(trim(text), fullStops+"!")) }

func readBoolean(at path, text string) (*value, error) {
	switch word(text) {
	case "true", "yes", "y", "on", "1", "👍":
		return &value{kind: 't', text: "true"}, nil
	case "false", "no", "n", "off", "0", "👎":
		return &value{kind: 'f', text: "false"}, nil
	}
	return nil, mismatch(at, text, "yes or no")
}

// readString leaves out what a keyboard adds: quotes around the text, a full stop after a word, curls in a query.
func (f *field) readString(at path, typed string) (*value, error) {
	text, isQuoted := unquote(typed)
	name := f.keyword("format").String()
	switch _, formatted := f.format(); {
	case name == "date":
		return readDate(at, trimStop(text))
	case name == "date-time":
		return readMoment(at, trimStop(text))
	case f.schema.exact:
		return newString(text), nil
	case !isQuoted && trimStop(text) != text && (formatted || !at.endsIn(proseNames)):
		text = unstopped(text)
	}
	if straight := straightQuotes.Replace(text); straight != text && (name == "json" || at.endsIn(queryNames)) {
		text = straight
	}
	return newString(text), nil
}

// readChoice takes a choice by its value or its title, exactly if it can.
func (f *field) readChoice(at path, text string) (*value, error) {
	f.schema.spend(len(f.choices))
	if i := slices.IndexFunc(f.choices, func(c choice) bool { return c.value.is('"') && c.value.text == text }); i >= 0 {
		return f.choices[i].value, nil
	}
	for _, c := range f.choices {
		if !f.schema.spend(c.value.size + len(c.title)) {
			return nil, errTooIntricate
		}
	}
	folded := fold(word(text))
	for _, matches := range []func(choice) bool{
		func(c choice) bool { return c.value.String() == text },
		func(c choice) bool { return c.title == text },
		func(c choice) bool {
			return strings.EqualFold(c.value.String(), text) || strings.EqualFold(c.title, text)
		},
		func(c choice) bool {
			return c.value.is('"') && fold(c.value.text) == folded || !numeric(c) && fold(c.title) == folded
		},
		func(c choice) bool { return c.value.is('0') && c.value.text == trimStop(text) },
	} {
		found := slices.DeleteFunc(slices.Clone(f.choices), func(c choice) bool { return !matches(c) })
		if len(found) > 0 && !slices.ContainsFunc(found, func(c choice) bool { return c.value.String() != found[0].value.String() }) {
			return found[0].value, nil
		}
	}
	return nil, mismatch(at, text, f.need())
}

func (f *field) readList(at path, typed string) (*value, error) {
	if len(at) >= MaxDepth {
		return nil, tooDeep()
	}
	item := f.item()
	if text, isQuoted := unquote(typed); isQuoted && (!item.only("string") || len(item.choices) > 0) {
		typed = text
	}
	typed = unfence(typed)
	// Items that may be text or objects are text, unless they look like the other.
	nested := item.takes("array") ||
		item.takes("object") && (!item.takesText() || strings.Contains(typed, "{") || item.meansPairs(typed))
	if strings.HasPrefix(typed, "[") && !isPlaceholder(typed) {
		list, err := readJSON(at, typed)
		if err == nil {
			return f.conform(at, list)
		}
		if typed = trimStop(typed); nested || !strings.HasSuffix(typed, "]") {
			return nil, err
		}
		typed = typed[1 : len(typed)-1]
	}
	texts := splitList(typed)
	switch {
	case item.takes("array"):
		return nil, mismatch(at, typed, "a JSON list of lists, such as [[1, 2], [3, 4]]")
	case nested && (!strings.Contains(typed, "\n") || strings.HasPrefix(typed, "{")) && typed != "", isPlaceholder(typed):
		texts = []string{typed}
	case len(texts) > maxItems:
		return nil, refuse("That is more than %d items for %s: send fewer.", maxItems, at)
	}
	list := &value{kind: '['}
	for _, text := range texts {
		member, err := item.read(at, text)
		if err != nil {
			return nil, err
		}
		list.members = append(list.members, member)
	}
	return list, nil
}
