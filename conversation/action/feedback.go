package action

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/google/uuid"

	"valet/conversation/form"
	"valet/conversation/render"
	"valet/mcpclient"
)

// Problem is what a user has to report to a server's makers.
type Problem struct {
	Observed string `json:"observed"`
	Expected string `json:"expected"`
	Steps    string `json:"steps"`
}

// slot is an argument of the feedback tool, at any depth.
type slot struct {
	path, about string
	prose       bool // It takes free text, or a list of that.
	text        string
}

// slotsOf lists the arguments that an object in a schema has.
func slotsOf(schema, node object, prefix string) (slots []*slot) {
	properties := asObject(node["properties"])
	for _, name := range properties.keys() {
		property := asObject(properties[name])
		about := scalar(property["description"])
		property = definition(schema, property)
		kind := string(property["type"])
		slots = append(slots, &slot{path: prefix + name, about: about, prose: property.get("enum", "const", "format", "properties") == nil &&
			definition(schema, asObject(property["items"]))["enum"] == nil && (kind == "" || says(phrase(kind), "string", "array"))})
		if strings.Count(prefix, ".") < 1 {
			slots = append(slots, slotsOf(schema, property, prefix+name+".")...)
		}
	}
	return slots
}

// definition looks through a property's first alternative, and through a reference.
func definition(schema, property object) object {
	if alternatives := asList(property.get("anyOf", "oneOf", "allOf")); len(alternatives) > 0 {
		property = asObject(alternatives[0])
	}
	if reference := scalar(property["$ref"]); reference != "" {
		return asObject(asObject(schema.get("$defs", "definitions"))[path.Base(reference)])
	}
	return property
}

// place gives each part of a problem a slot. Parts that have none of their own share a free-text one.
func (p Problem) place(slots []*slot) {
	vacant := func(likely ...string) *slot {
		for _, word := range likely {
			for _, s := range slots {
				name := fold(s.path[strings.LastIndex(s.path, ".")+1:])
				if s.prose && s.text == "" && strings.Contains(name, word) && !isID(s.path) && !strings.HasSuffix(name, "type") {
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

// Draft fits a problem to the feedback tool's schema, with a new idempotency key.
// The form asks again for each answer that the schema refuses, and misfits say why.
func (p Problem) Draft(schema json.RawMessage) (draft *form.Form, misfits []error) {
	root := asObject(schema)
	slots := slotsOf(root, root, "")
	key := slices.IndexFunc(slots, func(s *slot) bool { return strings.Contains(fold(s.path), "idempot") })
	if key < 0 {
		key = slices.IndexFunc(slots, func(s *slot) bool {
			return strings.Contains(fold(s.about), "idempot") && says(phrase(render.Label(s.path)), "key", "id", "token", "nonce")
		})
	}
	if key >= 0 {
		slots[key].text = uuid.NewString()
	}
	p.place(slots)

	draft = form.ParseAll(schema)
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

// ReceiptID returns the id under which a server has stored a report, or "".
func ReceiptID(result *mcpclient.Result) string {
	returned := asObject(result.Structured)
	if id := scalar(returned.find("feedback_id", "receipt_id", "report_id", "id")); id != "" {
		return id
	}
	return scalar(returned.find("receipt"))
}

// IsReceipt reports whether the feedback tool's result says, in words of its own, that the report is stored.
func IsReceipt(result *mcpclient.Result) bool {
	stored := []string{"received", "stored", "submitted", "recorded", "accepted", "open", "new"}
	return result.Outcome == mcpclient.UnknownStatus && slices.Contains(stored, fold(result.Status)) && ReceiptID(result) != ""
}
