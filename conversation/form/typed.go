package form

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"valet/conversation/phrase"
	"valet/internal/jsontree"
	"valet/internal/nearest"
	"valet/internal/toolschema"
)

// readValue turns typed text into a value of the field's type.
func readValue(f *field, at path, typed string) (*value, error) {
	if !f.Schema.Spend(toolschema.StepsForNode + len(typed)) {
		return nil, errTooIntricate
	}
	v, err := readAny(f, at, typed)
	if err != nil {
		f.Schema.Spend(stepsToRefuse)
	}
	return v, err
}

func readAny(f *field, at path, typed string) (*value, error) {
	if f.Nullable && word(typed) == "null" {
		return &value{Kind: 'n', Text: "null"}, nil
	}
	text, isQuoted := unquote(typed)
	if v, err := readTime(f, at, text, isQuoted); v != nil || err != nil {
		return v, err
	}
	switch {
	case len(f.Choices) > 0:
		return readChoice(f, at, text)
	case f.Only("string"):
		return readString(f, at, typed)
	case f.TakesText():
		return readTextOrOther(f, at, typed)
	}
	var firstErr error
	for _, kind := range f.Types {
		v, err := readAs(f, kind, at, typed)
		if err == nil {
			return v, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return nil, firstErr
}

// readTextOrOther reads a field where text will do. It becomes something else only if it is evidently that.
func readTextOrOther(f *field, at path, typed string) (*value, error) {
	if meansPairs(f, typed) {
		return readAs(f, "object", at, typed)
	}
	code := unfence(typed)
	if family, _ := opening(code); family != "" {
		return readString(f, at, typed)
	}
	v, err := readJSON(at, code)
	switch {
	case err == nil && v.Is('0') && f.Fits(v):
		return v, checkOneWay(at, v.Text)
	case err == nil && f.Fits(v):
		return conform(f, at, v)
	case err != nil && f.Takes("object") && startsJSONObject.MatchString(code):
		return nil, err
	}
	return readString(f, at, typed)
}

var startsJSONObject = regexp.MustCompile(`^\{\s*[` + doubleQuotes + singleQuotes + `]`)

// meansPairs reports whether text starts with one of the object's own keys, or a slip for one.
// Where any key will do, text is pairs unless it is quoted.
func meansPairs(f *field, typed string) bool {
	if !f.Takes("object") {
		return false
	}
	text, isQuoted := unquote(typed)
	key, rest := scanner{object: f, colons: true}.key(text, true)
	if key == "" {
		return false
	}
	outer, _, _ := strings.Cut(key, ".")
	if _, known := f.Spelling(outer); known {
		return true
	}
	_, near := f.Nearest(key)
	return strings.HasSuffix(text[:len(text)-len(rest)], "=") && (near || f.Open() && !isQuoted)
}

func readChecked(f *field, at path, typed string) (*value, error) {
	v, err := readValue(f, at, typed)
	if err != nil {
		return nil, err
	}
	return v, check(f, at, v, false)
}

// readAs reads any type but "string".
func readAs(f *field, kind string, at path, typed string) (*value, error) {
	text, _ := unquote(typed)
	switch kind {
	case "integer", "number":
		if text = trim(text); kind == "integer" && hasDecimalComma(f) {
			if pointedThousand.MatchString(text) {
				text = strings.Replace(text, ".", "", 1)
			} else if err := checkOneWay(at, bareNumber(text)); err != nil { // 2,000 is 2 in German.
				return nil, err
			}
		}
		return readNumber(at, text, kind == "integer")
	case "boolean":
		return readBoolean(f, at, text)
	case "array":
		return readList(f, at, typed)
	}
	return readObject(f, at, unfence(trim(text)))
}

var (
	pointedThousand = regexp.MustCompile(`^-?[1-9]\d{0,2}\.\d{3}$`)
	// afterNumber parts numbers that may hold commas themselves: "1,5; 2" or "1,5, 2".
	afterNumber = regexp.MustCompile(`\s*(?:[;\n]|, )\s*`)
)

func hasDecimalComma(f *field) bool { return f.Schema.Language.Decimal(".") == "," }

// word reduces a short reply to what it says: "Yes." is "yes".
func word(text string) string { return strings.ToLower(strings.TrimRight(trim(text), fullStops+"!")) }

func boolean(b bool) *value {
	return &value{Kind: jsontext.Bool(b).Kind(), Text: strconv.FormatBool(b)}
}

func readBoolean(f *field, at path, text string) (*value, error) {
	said, words := word(text), phrase.VocabularyOf(f.Schema.Language)
	switch answer := phrase.ReadPlainAnswer(said, f.Schema.Language); {
	case answer == phrase.Yes || words.True.Has(said):
		return boolean(true), nil
	case answer == phrase.No || words.False.Has(said):
		return boolean(false), nil
	}
	return nil, wrongKind(at, text, phrase.TypeKinds["boolean"])
}

// readString leaves out what a keyboard adds: quotes around the text, a full stop after a word, curls in a query.
func readString(f *field, at path, typed string) (*value, error) {
	text, isQuoted := unquote(typed)
	name := f.Keyword("format").String()
	switch _, formatted := formatOf(f); {
	case f.Schema.Exact:
		return jsontree.NewString(text), nil
	case !isQuoted && trimStop(text) != text && (formatted || !at.endsIn(proseNames)):
		text = unstopped(text)
	}
	if straight := straightQuotes.Replace(text); straight != text && (name == "json" || at.endsIn(queryNames)) {
		text = straight
	}
	return jsontree.NewString(text), nil
}

// readChoice takes a choice by its value or its title, exactly if it can.
func readChoice(f *field, at path, text string) (*value, error) {
	f.Schema.Spend(len(f.Choices))
	i := slices.IndexFunc(f.Choices, func(c choice) bool { return c.Value.Is('"') && c.Value.Text == text })
	if i >= 0 {
		return f.Choices[i].Value, nil
	}
	for _, c := range f.Choices {
		if !f.Schema.Spend(c.Value.Size + len(c.Title)) {
			return nil, errTooIntricate
		}
	}
	folded := nearest.Fold(word(text))
	for _, matches := range []func(choice) bool{
		func(c choice) bool { return c.Value.String() == text },
		func(c choice) bool { return c.Title == text },
		func(c choice) bool {
			return strings.EqualFold(c.Value.String(), text) || strings.EqualFold(c.Title, text)
		},
		func(c choice) bool {
			byValue := c.Value.Is('"') && nearest.Fold(c.Value.Text) == folded
			return byValue || !numeric(c) && nearest.Fold(c.Title) == folded
		},
		func(c choice) bool { return c.Value.Is('0') && c.Value.Text == trimStop(text) },
	} {
		found := slices.DeleteFunc(slices.Clone(f.Choices), func(c choice) bool { return !matches(c) })
		differs := func(c choice) bool { return c.Value.String() != found[0].Value.String() }
		if len(found) > 0 && !slices.ContainsFunc(found, differs) {
			return found[0].Value.Clone(), nil // A later pair may add to it, and all users share the schema.
		}
	}
	return nil, misfit(f, at, text)
}

func readList(f *field, at path, typed string) (*value, error) {
	if len(at) >= MaxDepth {
		return nil, errTooDeep
	}
	item := f.DescribedItem()
	if text, isQuoted := unquote(typed); isQuoted && (!item.Only("string") || len(item.Choices) > 0) {
		typed = text
	}
	typed = unfence(typed)
	// Items that may be text or objects are text, unless they look like the other.
	nested := item.Takes("array") ||
		item.Takes("object") && (!item.TakesText() || strings.Contains(typed, "{") || meansPairs(item, typed))
	bracketed := strings.HasPrefix(typed, "[") && !isPlaceholder(typed)
	if bracketed {
		list, err := readJSON(at, typed)
		if err == nil {
			return conform(f, at, list)
		}
		if typed = trimStop(typed); nested || !strings.HasSuffix(typed, "]") {
			return nil, err
		}
		typed = typed[1 : len(typed)-1]
	}
	texts := splitList(typed)
	if timeShapeOf(item, at) != nil && !strings.Contains(typed, "\n") {
		texts = rejoinTimes(texts, f.Schema.Language)
	} else if (item.Takes("number") || item.Takes("integer")) && !item.TakesText() && !nested && !bracketed {
		var err error
		if texts, err = splitNumbers(item, at, typed, texts); err != nil {
			return nil, err
		}
	}
	oneItem := nested && typed != "" && (!strings.Contains(typed, "\n") || strings.HasPrefix(typed, "{"))
	switch {
	case item.Takes("array"):
		return nil, wrongKind(at, typed, phrase.AListOfLists)
	case oneItem || isPlaceholder(typed):
		texts = []string{typed}
	case len(texts) > maxItems:
		return nil, phrase.TooManyItems(maxItems, at.safe()).Err()
	}
	list := &value{Kind: '['}
	for _, text := range texts {
		member, err := readValue(item, at, text)
		if err != nil {
			return nil, err
		}
		list.Members = append(list.Members, member)
	}
	return list, nil
}

// splitNumbers parts a list whose commas may also be within its numbers. atCommas is the list parted at each one.
func splitNumbers(item *field, at path, typed string, atCommas []string) ([]string, error) {
	parts := slices.DeleteFunc(afterNumber.Split(typed, maxItems+1), func(part string) bool { return part == "" })
	decimals := item.Takes("number")
	isSeveral := func(part string) bool {
		part = bareNumber(part)
		isDecimal := decimalComma.MatchString(part) || groupedOtherwise.MatchString(part)
		return strings.Contains(part, ",") && !grouped.MatchString(part) && (!decimals || !isDecimal)
	}
	ownMark := decimals && hasDecimalComma(item)
	switch {
	case strings.ContainsAny(typed, ";\n"), ownMark && len(parts) > 1:
		return parts, nil
	case len(parts) == len(atCommas), slices.ContainsFunc(parts, isSeveral):
		return atCommas, nil
	case len(parts) == 1 && !ownMark && !strings.Contains(typed, ",00"): // 101,102 is two ids, but 2,000 is not.
		return atCommas, nil
	}
	for i, part := range parts {
		if v, err := readNumber(at, part, false); err == nil {
			parts[i] = v.Text
		} else {
			parts[i] = strings.ReplaceAll(part, ",", "")
		}
	}
	readings := []string{strings.Join(parts, "; "), strings.Join(atCommas, "; ")}
	return nil, phrase.TwoReadings(excerpt(typed), at.safe(), phrase.Or(readings)).Err()
}

func bareNumber(typed string) string {
	return trimStop(keyboardMarks.Replace(strings.TrimPrefix(typed, "+")))
}
