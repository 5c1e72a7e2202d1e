package interpret

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"valet/conversation/record"
	"valet/internal/loose"
	"valet/internal/toolschema"
)

// A record's place is the arguments that say where it is, such as the owner and the repository of issue 412.

// placeKey is such an argument of one tool.
type placeKey struct {
	name     string
	ref      *Reference // Nil unless it names a record itself.
	required int        // Its index among the required arguments, or -1.
	choice   bool
}

func (ts Tools) placeKeys(tool named, saysWhere func(key string) bool) (keys []placeKey) {
	root := toolschema.Load(tool.Schema, 0).Root
	for _, key := range root.Names() {
		if !saysWhere(key) || saysWhat(key) {
			continue
		}
		r := ts.Refers(tool.Name, []string{key}, root.Property(key), nil).Likely
		// What a tool is named for is what it changes: the state in set_state, the board in move_card_to_board.
		isTarget := nameWords(tool.Name).Has(string(nameWords(key))) ||
			r != nil && tool.says("move", "copy", "transfer", "assign")
		if !isTarget {
			keys = append(keys, placeKey{key, r, slices.Index(root.Required(), key), root.Property(key).Choices != nil})
		}
	}
	return keys
}

// placeOf takes a record's place from its fields, the call that listed it, or its link.
func (ts Tools) placeOf(rec record.Record, id string, l Listing, keys []placeKey) (place []Filled) {
	fields, listedWith := rec.Fields(), loose.AsObject(l.Arguments)
	lister := toolschema.Load(ts.named(l.Tool).Schema, 0).Root
	var unknown []placeKey
	var filters []Filled // What a search was narrowed to, which it may have ignored.
	for _, key := range keys {
		value := ts.shared(key.name, key.ref, listedWith)
		inLink := key.required >= 0 && !key.choice
		if value != "" && inLink && lister.Declares(key.name) && !lister.Needs(key.name) &&
			(key.ref == nil || key.ref.word == "name") {
			filters, unknown = append(filters, Filled{Path: []string{key.name}, Value: value}), append(unknown, key)
			continue
		}
		if r := key.ref; r != nil && r.word != "name" && key.required >= 0 {
			owner := loose.AsObject(fields.Get(r.Kind()))
			value = cmp.Or(ts.shared(key.name, r, fields), loose.Text(owner.Get(r.word)), value)
		} else if value == "" && id == rec.Title() { // A name is unique only within its place, even an optional one.
			value = loose.Text(fields.Get(key.name))
		}
		if value != "" {
			place = append(place, Filled{Path: []string{key.name}, Value: value})
		} else if inLink {
			unknown = append(unknown, key)
		}
	}
	if unknown == nil {
		return place
	}
	slices.SortFunc(unknown, func(a, b placeKey) int { return a.required - b.required })
	steps := stepsTo(fields, id)
	// A link may be out of date, or no place at all. It overrules a whole filter only if the search's words name it too.
	path := strings.ToLower(strings.Join(steps, "/"))
	overruled := len(steps) > 1 && strings.Contains(strings.ToLower(string(l.Arguments)), path)
	if len(steps) != len(unknown) || len(filters) == len(unknown) && !overruled {
		return append(place, filters...)
	}
	for i, key := range unknown {
		place = append(place, Filled{Path: []string{key.name}, Value: steps[i]})
	}
	return place
}

// stepsTo returns the fewest steps that lead to a record's list in any of its links: acme and shop, for
// "https://example.com/acme/shop/issues/412".
func stepsTo(fields loose.Object, id string) (fewest []string) {
	for _, key := range fields.Keys() {
		link, err := url.Parse(loose.String(fields[key]))
		if err != nil || link.Host == "" {
			continue
		}
		steps := strings.Split(strings.Trim(link.Path, "/"), "/")
		if steps[0] == "api" {
			continue
		}
		if n := len(steps) - 2; n > 0 && steps[n+1] == id && (fewest == nil || n < len(fewest)) {
			fewest = steps[:n]
		}
	}
	return fewest
}

// liesElsewhere reports whether some arguments give another value for a part of a place.
func liesElsewhere(place []Filled, given loose.Object) bool {
	return slices.ContainsFunc(place, func(part Filled) bool {
		other := given.Get(part.Path[0])
		return other != nil && !strings.EqualFold(loose.Text(other), part.Value)
	})
}

// LieApart guesses whether some records are in different places, which one call cannot name.
func LieApart(ids []Filled) Guess[bool] {
	met := loose.Object{}
	for _, id := range ids {
		if liesElsewhere(id.Place, met) {
			return guess(true)
		}
		for _, part := range id.Place {
			met[part.Path[0]] = loose.Quote(part.Value)
		}
	}
	return guess(false)
}
