package assistant

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"valet/internal/costtest"
)

func TestManyAlternativesShareTheirDefinitions(t *testing.T) {
	var refs, defs []string
	for i := range 100 {
		refs = append(refs, fmt.Sprintf(`{"$ref":"#/$defs/d%d"}`, i))
		defs = append(defs, fmt.Sprintf(`"d%d":{"properties":{"p%[1]d":{"description":"%s"}}}`, i, strings.Repeat("a", 1000)))
	}
	adapted, _, err := adaptSchema(fmt.Appendf(nil, `{"oneOf":[%s],"$defs":{%s}}`, strings.Join(refs, ","), strings.Join(defs, ",")))
	var got struct{ Properties map[string]json.RawMessage }
	if err != nil || json.Unmarshal(adapted, &got) != nil || len(got.Properties) != 100 {
		t.Errorf("got %d properties, %v", len(got.Properties), err)
	}
}

// FuzzSchemaCost repeats two pieces of a schema, which makes wide and deep ones of short ones.
func FuzzSchemaCost(f *testing.F) {
	f.Add(`{"anyOf":[`, `{"$ref":"#/$defs/a"},`, `{}],"$defs":{"a":{"required":[`, `"a",`, `"b"]}}}`)
	f.Add(``, `{"allOf":[`, `{}`, `]}`, ``)
	f.Add(`{"$ref":"#`+strings.Repeat("/a", 4000)+`","a":`, `{"a":`, `{}`, `  }`, `}`)
	f.Add(`{"$ref":"#/a","a":{"$ref":"#/a","required":[`, `"a",`, ``, ``, `"b"]}}`)
	f.Fuzz(func(t *testing.T, head, opening, middle, closing, tail string) {
		times := (48 << 10) / (len(opening) + len(closing) + 1)
		schema := head + strings.Repeat(opening, times) + middle + strings.Repeat(closing, times) + tail
		costtest.Within(t, 8<<20+600*len(schema), func() {
			if adapted, note, _ := adaptSchema([]byte(schema)); len(adapted)+len(note) > spareBytes+16*len(schema) {
				t.Errorf("%d bytes grew to %d", len(schema), len(adapted)+len(note))
			}
		})
	})
}
