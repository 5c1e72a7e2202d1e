package feedback

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/google/uuid"

	"valet/conversation/form"
	"valet/conversation/render"
	"valet/internal/loose"
	"valet/internal/nearest"
	"valet/internal/toolschema"
)

// problem is what a user has to report to a server's makers.
type problem struct {
	Observed string `json:"observed"`
	Expected string `json:"expected"`
	Steps    string `json:"steps"`
}

// slot is an argument of the feedback tool, at any depth.
type slot struct {
	path, about string
	words       nearest.Words // Of the path.
	prose       bool          // It takes free text, or a list of that.
	text        string
}

// slotsOf lists the arguments of an object, and those one level below them.
func slotsOf(object *toolschema.Field, prefix string) (slots []*slot) {
	for _, name := range slices.Sorted(slices.Values(object.Names())) {
		field := object.Property(name)
		constrained := field.Choices != nil || field.Item().Choices != nil || field.Keyword("format") != nil
		slots = append(slots, &slot{
			path:  prefix + name,
			about: field.Keyword("description").String(),
			words: nearest.WordsOf(render.Label(prefix + name)),
			prose: !constrained && (field.TakesText() || field.Takes("array")),
		})
		if prefix == "" {
			slots = append(slots, slotsOf(field, name+".")...)
		}
	}
	return slots
}

// place gives each part of a problem a slot. Parts that have none of their own share a free-text one.
func (p problem) place(slots []*slot) {
	vacant := func(likely ...string) *slot {
		for _, word := range likely {
			for _, s := range slots {
				name := loose.Fold(s.path[strings.LastIndex(s.path, ".")+1:])
				isCode := s.words.Has("id", "uuid") || strings.HasSuffix(name, "type")
				if s.prose && s.text == "" && strings.Contains(name, word) && !isCode {
					return s
				}
			}
		}
		return nil
	}
	var unplaced []string
	var first *slot
	for _, part := range []struct {
		label, text string
		likely      []string
	}{
		{"Observed", p.Observed, []string{"observed", "actual"}},
		{"Expected", p.Expected, []string{"expected"}},
		{"Steps", p.Steps, []string{"steps", "repro"}},
	} {
		s := vacant(part.likely...)
		if s == nil {
			unplaced = append(unplaced, part.label+": "+part.text)
			continue
		}
		s.text = part.text
		first = cmp.Or(first, s)
	}
	if unplaced == nil {
		return
	}
	shared := vacant("description", "details", "body", "message", "report", "text", "feedback", "comment", "summary")
	if shared == nil && first != nil {
		shared, unplaced = first, slices.Insert(unplaced, 0, first.text)
	} else if shared == nil {
		shared = vacant("")
	}
	if shared != nil {
		shared.text = strings.Join(unplaced, "\n")
	}
}

// draft fits a problem to the feedback tool's schema, with a new idempotency key.
// The form asks again for each answer that the schema refuses, and misfits say why.
func (p problem) draft(schema json.RawMessage) (draft *form.Form, misfits []error) {
	slots := slotsOf(toolschema.Load(schema, 0).Root, "")
	key := slices.IndexFunc(slots, func(s *slot) bool { return strings.Contains(loose.Fold(s.path), "idempot") })
	if key < 0 {
		key = slices.IndexFunc(slots, func(s *slot) bool {
			return strings.Contains(loose.Fold(s.about), "idempot") && s.words.Has("key", "id", "token", "nonce")
		})
	}
	if key >= 0 {
		slots[key].text = uuid.NewString()
	}
	p.place(slots)

	draft = form.AskAll(schema)
	for _, s := range slots {
		if s.text == "" {
			draft.Skipped = append(draft.Skipped, s.path) // A required one is asked for all the same.
		} else if values, err := form.Set(schema, draft.Values, s.path, s.text); err != nil {
			misfits = append(misfits, err)
		} else {
			draft.Values = values
		}
	}
	draft.Optional = misfits != nil
	return draft, misfits
}
