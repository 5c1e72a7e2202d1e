package form

import (
	"fmt"
	"strings"
	"testing"

	"valet/internal/costtest"
	"valet/internal/locale"
)

// chain makes definitions that each use the next one twice, and end in a string.
func chain(levels int, link string) string {
	var defs strings.Builder
	for i := range levels {
		fmt.Fprintf(&defs, `"d%d":%s,`, i, strings.NewReplacer("NEXT", fmt.Sprint(i+1), "THIS", fmt.Sprint(i)).Replace(link))
	}
	return fmt.Sprintf(`{"properties":{"a":{"$ref":"#/$defs/d0"}},"$defs":{%s"d%d":{"$anchor":"d%[2]d","type":"string"}}}`, &defs, levels)
}

func TestValidationThatWouldNeverEndIsLeftToTheServer(t *testing.T) {
	const twice = `{"allOf":[{"$ref":"#/$defs/dNEXT"},{"$ref":"#/$defs/dNEXT"}]}`
	expectRefusal(t, "a short chain", Validate([]byte(chain(5, twice)), []byte(`{"a":1}`)), "it needs text")

	deep := strings.Repeat(`{"a":`, MaxDepth) + `"x"` + strings.Repeat("}", MaxDepth)
	for _, c := range []struct{ schema, arguments string }{
		{chain(60, twice), `{"a":"x"}`},
		{chain(60, strings.ToUpper(twice[:4])+twice[4:]), `{"a":"x"}`},
		{chain(60, `{"$anchor":"dTHIS","anyOf":[{"$ref":"#dNEXT"},{"$ref":"#dNEXT"}]}`), `{"a":1}`},
		{`{"properties":{"a":{"allOf":[{"$ref":"#"},{"$ref":"#"},{"$ref":"#"}]}}}`, deep},
	} {
		if err := Validate([]byte(c.schema), []byte(c.arguments)); err != nil {
			t.Errorf("%.80s: %v", c.schema, err)
		}
	}
}

// FuzzCost repeats a piece of the schema and of the text, which makes wide and deep ones of short ones.
// In the schema's piece, THIS and NEXT stand for its number and the next.
func FuzzCost(f *testing.F) {
	const self, next = `{"$ref":"#"}`, `{"$ref":"#/properties/pNEXT"}`
	for _, property := range []string{
		self, next, `{"type":"string","minLength":THIS}`, `{"type":"array","items":` + self + `}`,
		`{"anyOf":[` + next + `,` + next + `,{"enum":[THIS]}]}`, `{"allOf":[` + next + `,` + self + `]}`,
		`{"type":["array","object"],"items":` + next + `,"required":["a"],"properties":{"a":` + next + `}}`,
		`{"required":["a","b"],"properties":{"a":` + next + `,"b":` + next + `}}`,
		`{"pattern":"(a?){999}THIS"}`, `{"pattern":"\\pL{1000}THIS"}`, `{"type":"array","items":{"minimum":THIS}}`,
	} {
		f.Add(property, "", "open", "")
		f.Add(property, "p1=", "'a,", "")
		f.Add(property, "p1: ", "q1: ", "")
		f.Add(property, `{"p1":[`, "1e999999,", "1]}")
	}
	f.Fuzz(func(t *testing.T, property, head, piece, tail string) {
		const size = 4 << 10
		var properties strings.Builder
		for i := 0; properties.Len() < size; i++ {
			numbered := strings.NewReplacer("NEXT", fmt.Sprint(i+1), "THIS", fmt.Sprint(i)).Replace(property)
			fmt.Fprintf(&properties, `"p%d":%s,`, i, numbered)
		}
		schema := fmt.Appendf(nil, `{"required":["p0"],"properties":{%s"z":{}}}`, &properties)
		typed := head + strings.Repeat(piece, size/2/(len(piece)+1)) + tail
		within := func(work func()) { costtest.Within(t, 64<<20+2000*(len(schema)+len(typed)), work) }

		form := &Form{Schema: schema, Extras: true}
		within(func() { _, _ = Parse(schema, typed, locale.English) })
		within(func() { _ = Validate(schema, []byte(typed)) })
		within(func() { form.Next() })
		within(func() { _ = form.Answer(typed) })
		within(func() { _ = form.Attach(Placeholder("3F9A2C", notes), notes) })
		within(func() { _, _ = form.Arguments() })
	})
}

func TestAWordForARecursiveFilterIsQuestioned(t *testing.T) {
	schema := []byte(`{"properties":{"filter":{"$ref":"#/$defs/f"}},"$defs":{"f":{"properties":{
		"and":{"type":"array","items":{"$ref":"#/$defs/f"}},"not":{"$ref":"#/$defs/f"},
		"field":{"type":"string"},"equals":{"type":"string"}}}}}`)
	_, err := Parse(schema, "filter=open", locale.English)
	expectRefusal(t, "a word", err, "could be for field or equals: say which, as in filter.field=….")
}

func TestASpentBudgetRefusesRatherThanGuesses(t *testing.T) {
	const either = `{"type":["array","object"],"items":{"$ref":"#/$defs/dTHIS/$defs/o"},"$ref":"#/$defs/dTHIS/$defs/o",
		"$defs":{"o":{"properties":{"a":{"$ref":"#/$defs/dNEXT"}}}}}`
	schema := strings.Replace(chain(30, either), "string", "integer", 1)
	_, err := Parse([]byte(schema), "x", locale.English) // Each level is tried as a list and as an object.
	expectRefusal(t, "a word", err, "takes too long")
}

func TestTheBudgetCoversLargeOrdinaryInput(t *testing.T) {
	var countries, properties, pairs []string
	for i := range 3000 {
		countries = append(countries, fmt.Sprintf(`"c%d"`, i%250))
		properties = append(properties, fmt.Sprintf(`"p%d":{"type":"integer","minimum":%[1]d}`, i))
		pairs = append(pairs, fmt.Sprintf("P%d=%[1]d", 2999-i))
	}
	schema := []byte(`{"properties":{` + strings.Join(properties, ",") + `,"rows":{"type":"array","items":{"properties":{
		"in":{"enum":[` + strings.Join(countries[:250], ",") + `]},"n":{"type":"integer","minimum":1,"maximum":9}}}}}}`)
	rows := "[" + strings.Repeat(`{"in":"c249","n":3},`, 2000)
	for _, typed := range []string{strings.Join(pairs[:maxPairs], " "), "rows=" + rows + "{}]"} {
		if _, err := parsed(t, schema, typed).Arguments(); err != nil {
			t.Errorf("%.30s: %v", typed, err)
		}
	}
	expectRefusal(t, "the last row", Validate(schema, []byte(`{"rows":`+rows+`{"n":10}]}`)), "at most 9")
}
