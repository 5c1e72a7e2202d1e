package form

import (
	"slices"
	"strconv"

	"valet/conversation/phrase"
	"valet/internal/jsontree"
	"valet/internal/toolschema"
)

// maxImplied bounds the required objects that a form opens by itself, since references can multiply them.
const maxImplied = 100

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
	w := walk{form: f, implied: maxImplied}
	q := w.firstGap(nil, schema.Root, values)
	if q == nil {
		q = w.firstWanted(schema.Root, values)
	}
	return values, gap{argument: q, offered: w.offered}
}

// walk goes through the objects of a form, for the first argument that it lacks.
type walk struct {
	form    *Form
	implied int // How many more objects it may open.
	offered extras
}

func (w *walk) firstGap(at path, object *field, values *value) *question {
	object, whichKind := w.narrow(at, object, values)
	for _, name := range object.Names() {
		given, needed := values.Get(name), object.Needs(name)
		key := at.child(name).String()
		if !object.Schema.Spend(len(at) + len(key)) {
			return nil
		}
		wanted := needed || w.form.Extra != "" && key == w.form.Extra ||
			w.form.Optional && whichKind == nil && !slices.Contains(w.form.Skipped, key)
		if w.form.Extras && given == nil && !wanted && len(w.offered) < maxPairs {
			w.offered = append(w.offered, &question{at: at.child(name), field: object.Property(name)})
		}
		if !given.Is('{') && (given != nil || !wanted) {
			continue
		}
		member := object.Property(name)
		implied := given == nil && needed && member.Only("object") && member.HasProperties()
		if implied && len(at) < MaxDepth-1 && w.implied > 0 {
			w.implied--
			given = jsontree.NewObject()
			values.Set(name, given)
		}
		switch {
		case given != nil:
			if q := w.firstGap(at.child(name), member, given); q != nil {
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

// firstWanted returns the question for the first of Wanted that is neither given nor skipped, or nil.
func (w *walk) firstWanted(root *field, values *value) *question {
	for _, at := range w.form.Wanted {
		if values.At(at) == nil && !slices.Contains(w.form.Skipped, at.String()) {
			return &question{at: at, field: fieldAt(root, at), optional: true}
		}
	}
	return nil
}

// narrow limits an object to one of its variants, or returns the question that will.
func (w *walk) narrow(at path, object *field, values *value) (*field, *question) {
	fitting := object.Fitting(values)
	if len(fitting) == 0 {
		return object, nil
	}
	if chosen, ok := w.form.Variants[at.String()]; ok && chosen >= 0 && chosen < len(object.Variants) {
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
