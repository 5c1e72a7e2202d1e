package form

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/internal/toolschema"
)

const (
	maxUsage      = 600
	maxUsageDepth = 4
)

// Usage shows how to type a tool's arguments, as in "query=… limit=… [stage=…]".
func Usage(schema json.RawMessage) string { return usageOf(toolschema.Load(schema, 0).Root) }

// Spell writes a form's Values as name=value, to remind a user of them. It is foreign text.
func Spell(values json.RawMessage) string {
	object := valuesOf(values)
	for v := range object.All {
		if typed, ok := asTypedTime(v); ok {
			v.Text = typed.Words
		}
	}
	var pairs []string
	for i, v := range object.Members {
		text := v.String()
		if v.Is('"') && (text == "" || strings.ContainsAny(text, " \n")) {
			text = strconv.Quote(text)
		}
		pairs = append(pairs, object.Keys[i]+"="+text)
	}
	return strings.Join(pairs, " ")
}

func pairsOf(f *field) phrase.Text {
	if usage := usageOf(f); usage != "" {
		return phrase.Verbatim(usage)
	}
	return phrase.AnyPairs
}

// usageOf shows what is required first, and as many whole optional pairs as fit.
func usageOf(f *field) string {
	f = firstVariant(f)
	usage := strings.Join(requiredPairs(f, nil), " ")
	for _, name := range f.Names() {
		if f.Needs(name) || len(usage)+len(name) > maxUsage {
			continue
		}
		pair := " [" + name + "=" + blankFor(f.Property(name), 0) + "]"
		if len(usage)+len(pair) <= maxUsage {
			usage += pair
		}
	}
	return render.Line(usage, maxUsage)
}

// requiredPairs goes into required objects, as in "contact.name=…".
func requiredPairs(f *field, at path) (pairs []string) {
	for _, name := range f.Names() {
		if !f.Needs(name) || !f.Schema.Spend(stepsToRefuse) {
			continue
		}
		member := firstVariant(f.Property(name))
		if member.Only("object") && len(member.Required()) > 0 && len(at) < maxUsageDepth {
			pairs = append(pairs, requiredPairs(member, at.child(name))...)
		} else {
			pairs = append(pairs, at.child(name).String()+"="+blankFor(member, len(at)))
		}
	}
	return pairs
}

// firstVariant shows one kind of an object that has several, since no mix of them would be taken.
func firstVariant(f *field) *field {
	if i := slices.IndexFunc(f.Variants, func(v *field) bool { return v.HasProperties() }); i >= 0 {
		return f.Narrowed(i)
	}
	return f
}

// blankFor stands for the value in a pair: "…", the one value allowed, or JSON where no words would do.
func blankFor(f *field, depth int) string {
	item := f
	if f.Only("array") {
		item = f.Item()
	}
	switch {
	case len(f.Choices) == 1:
		return f.Choices[0].Value.String()
	case item.Only("object") || item.Only("array"):
		return skeleton(f, depth)
	}
	return "…"
}

// skeleton is JSON with the required keys, and a blank for each value.
func skeleton(f *field, depth int) string {
	switch f = firstVariant(f); {
	case len(f.Choices) == 1:
		return string(f.Choices[0].Value.Encode())
	case !f.Schema.Spend(stepsToRefuse) || depth > 2*maxUsageDepth:
		return "…"
	case f.Only("array"):
		return "[" + skeleton(f.Item(), depth+1) + "]"
	case !f.Takes("object") || f.TakesText() && !f.HasProperties():
		return "…"
	case depth >= maxUsageDepth || len(f.Required()) == 0:
		return "{…}"
	}
	var members []string
	for _, name := range f.Required() {
		members = append(members, strconv.Quote(name)+": "+skeleton(f.Property(name), depth+1))
	}
	return "{" + strings.Join(members, ", ") + "}"
}
