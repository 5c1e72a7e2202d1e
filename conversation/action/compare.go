package action

import (
	"encoding/json"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"valet/conversation/render"
)

// comparison is how a record stands to what a write sent.
type comparison struct {
	values  int      // How many were sent.
	agreed  int      // How many the record holds.
	differs []string // The arguments for which it holds something else.

	longest     int  // The length of the longest value, which tells the most.
	longestHeld bool // The record holds that one to the letter.
	longestCut  bool // It holds only the start of it.
}

// alike reports whether the values alone mark a record as one that this write would have made.
func (c comparison) alike() bool { return c.differs == nil && c.longestHeld && 2*c.agreed > c.values }

func (c comparison) holds() bool { return c.agreed > 0 && c.differs == nil }

// overlaps reports whether the record has anything in common with the write, as an error message would not.
func (c comparison) overlaps() bool { return c.agreed > 0 || c.differs != nil }

// compare adds the arguments in sent, which may stand in the record under their own names or under others.
func (w written) compare(c *comparison, sent, record object, depth int) {
	anywhere := sync.OnceValue(func() []string { return leaves(record.encode(), searchDepth) })
	for _, key := range sent.keys() {
		value := sent[key]
		if list := asList(value); len(list) == 1 && asObject(list[0]) != nil {
			value = list[0] // A batch of one.
		}
		stored, present := storedAs(record, key)
		if nested := asObject(value); nested != nil && depth < searchDepth {
			if within := asObject(stored); within != nil {
				w.compare(c, nested, within, depth+1)
			} else {
				w.compare(c, nested, record, depth+1)
			}
			continue
		}
		wanted := leaves(value, 1)
		if len(wanted) == 0 || w.idWord(key) != "" || !isContent(key, value) {
			continue
		}
		held := leaves(stored, searchDepth)
		if !present {
			held = anywhere()
		}
		exact := !slices.ContainsFunc(wanted, func(one string) bool {
			return !slices.ContainsFunc(held, func(other string) bool { return sameValue(one, other) })
		})
		c.values++
		if !exact && present && w.resolved(key, value, stored) {
			c.agreed++
			continue
		}
		if len(value) > c.longest {
			c.longest, c.longestHeld = len(value), exact
			c.longestCut = isStartOf(scalar(value), scalar(stored))
		}
		if exact {
			c.agreed++
		} else if present {
			c.differs = append(c.differs, key)
		}
	}
}

// isStartOf reports whether stored is what a limit on length would leave of sent.
func isStartOf(sent, stored string) bool {
	stored = strings.TrimRight(stored, ".… ")
	return stored != "" && strings.HasPrefix(sent, stored)
}

// isContent reports whether a record can be expected to hold an argument as it was sent.
func isContent(key string, value json.RawMessage) bool {
	return !strings.Contains(fold(key), "idempot") && !strings.HasPrefix(scalar(value), "[file ")
}

// storedAs returns a record's field of some name, even if it is null.
func storedAs(record object, name string) (value json.RawMessage, present bool) {
	for _, level := range []object{record, asObject(record.get("fields", "properties", "attributes"))} {
		for key, value := range level {
			if fold(key) == fold(name) {
				return value, true
			}
		}
	}
	return nil, false
}

// resolved reports whether the server has put a full name in place of a part of it, as "Kestrel Capital" for "Kestrel".
// Its answer to the write must say so too. If none came, only a field that refers to something else counts.
func (w written) resolved(key string, sent, stored json.RawMessage) bool {
	if !says(phrase(scalar(stored)), scalar(sent)) {
		return false
	}
	if w.answer != nil {
		return scalar(w.answer.find(key)) == scalar(stored)
	}
	return !w.isKind(fold(key)) &&
		!says(phrase(render.Label(key)), "name", "title", "text", "body", "content", "note", "comment", "description", "message", "summary")
}

// leaves returns the strings, numbers and booleans in a value, through so many lists and objects.
func leaves(value json.RawMessage, depth int) (found []string) {
	if text := scalar(value); text != "" {
		return []string{text}
	}
	if string(value) == "true" || string(value) == "false" {
		return []string{string(value)}
	}
	if depth > 0 {
		for _, member := range members(value) {
			found = append(found, leaves(member, depth-1)...)
		}
	}
	return found
}

// sameValue overlooks what servers commonly normalise:
// letter case, spacing, HTML escapes, and the form of a number, a time or a UUID.
func sameValue(sent, stored string) bool {
	words := func(text string) []string { return strings.Fields(html.UnescapeString(text)) }
	if sameID(sent, stored) || slices.EqualFunc(words(sent), words(stored), strings.EqualFold) {
		return true
	}
	if strings.Contains(sent+stored, ".") { // Whole numbers may be ids that a float cannot tell apart.
		one, err1 := strconv.ParseFloat(sent, 64)
		other, err2 := strconv.ParseFloat(stored, 64)
		if err1 == nil && err2 == nil {
			return one == other
		}
	}
	one, err1 := time.Parse(time.RFC3339, sent)
	other, err2 := time.Parse(time.RFC3339, stored)
	return err2 == nil && (err1 == nil && one.Equal(other) || len(sent) >= len(time.DateOnly) && strings.HasPrefix(stored, sent))
}

var uuidForm = regexp.MustCompile(`^[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12}$`)

// sameID overlooks only the dashes and letter case of a UUID.
func sameID(one, other string) bool {
	return one == other || uuidForm.MatchString(one) && fold(one) == fold(other)
}

// compareProse compares a record that came as text. An argument differs if the text has its name and not its value.
func (w written) compareProse(text string) (c comparison) {
	said := phrase(text)
	for _, key := range w.sent.keys() {
		value := scalar(w.sent[key])
		if value == "" || w.idWord(key) != "" || !isContent(key, w.sent[key]) {
			continue
		}
		c.values++
		switch {
		case says(said, value):
			c.agreed++
		case !w.isKind(fold(key)) && says(said, render.Label(key)):
			c.differs = append(c.differs, key)
		}
	}
	return c
}
