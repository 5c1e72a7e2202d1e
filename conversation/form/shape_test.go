package form

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"valet/internal/jsontree"
	"valet/internal/toolschema"
)

var (
	examplesShown = regexp.MustCompile(`such as (.*?)\.?( Say .*)?$`)
	pairsShown    = regexp.MustCompile(`^Reply with (?:one item to a line, as )?(\S*[=\[].*?)(?:, or with text)?\.(?: Say .*)?$`)
	optionalPair  = regexp.MustCompile(`\[([^\s=\[\]{}]+=[^=]*)\](?: |$)`)
	pairStart     = regexp.MustCompile(`(?:^| )([^\s="]+)=`)
)

// sample is a plain value for a field, as a user who has read its description would give.
func sample(f *field) *value {
	format, _ := formatOf(f)
	switch {
	case len(f.Choices) > 0:
		return f.Choices[0].Value
	case f.Only("array"):
		return sample(f.Item())
	case f.TakesText():
		known := map[string]string{"email": "sam@a.example", "uri": "https://a.example", "uuid": strings.Repeat("a", 32)}
		if text := known[format]; text != "" {
			return jsontree.NewString(text)
		}
		return jsontree.NewString("2031-03-04")
	case f.Takes("boolean"):
		return boolean(true)
	case f.Keyword("minimum").Is('0') && !strings.HasPrefix(f.Keyword("minimum").Text, "-"):
		return f.Keyword("minimum")
	}
	return &value{Kind: '0', Text: "1"}
}

// fillJSON fills the blanks in a skeleton. "{…}" takes the keys that the user would look up.
func fillJSON(f *field, shown string) string {
	v, err := jsontree.Decode([]byte(strings.NewReplacer("{…}", "{}", "…", "null").Replace(shown)), MaxDepth)
	if err != nil {
		return shown
	}
	var fill func(f *field, v *value) *value
	fill = func(f *field, v *value) *value {
		f = firstVariant(f)
		for i, member := range v.Members {
			if v.Is('{') {
				v.Members[i] = fill(f.Property(v.Keys[i]), member)
			} else {
				v.Members[i] = fill(f.Item(), member)
			}
		}
		if v.Is('n') {
			return sample(f)
		}
		return v
	}
	return string(fill(f, v).Encode())
}

// repliesShown returns the replies that a question's instruction suggests, with its blanks filled in.
func repliesShown(q *question) []string {
	instruction, f := q.instruction(false).String(), q.field
	if options, _ := q.options(); len(options) > 0 {
		if numbered(options) {
			return []string{"1"}
		}
		return []string{options[0].Title}
	}
	if found := examplesShown.FindStringSubmatch(instruction); found != nil {
		return strings.Split(strings.ReplaceAll(found[1], " or ", ", "), ", ")
	}
	found := pairsShown.FindStringSubmatch(instruction)
	if found == nil {
		return []string{sample(f).String()}
	} else if strings.HasPrefix(found[1], "[[") {
		return []string{fillJSON(f, found[1])}
	}
	if f.Only("array") {
		f = f.Item()
	}
	required := strings.TrimSpace(optionalPair.ReplaceAllString(found[1], ""))
	var replies []string
	for _, optional := range optionalPair.FindAllStringSubmatch(found[1], -1) {
		replies = append(replies, fillPairs(f, strings.TrimSpace(required+" "+optional[1])))
	}
	if row := fillPairs(f, required); row != "" && q.field.Only("array") && q.field.Keyword("maxItems").String() != "1" {
		return append(replies, row, row+"\n"+row)
	} else if row != "" {
		return append(replies, row)
	}
	return replies
}

func fillPairs(f *field, pairs string) string {
	if pairs == "" {
		return ""
	}
	var reply []string
	blanks := pairStart.Split(pairs, -1)[1:]
	for i, key := range pairStart.FindAllStringSubmatch(pairs, -1) {
		member := f
		for name := range strings.SplitSeq(key[1], ".") {
			member = firstVariant(member).Property(name)
		}
		if blanks[i] == "…" {
			reply = append(reply, key[1]+"="+sample(member).String())
		} else {
			reply = append(reply, key[1]+"="+fillJSON(member, blanks[i]))
		}
	}
	return strings.Join(reply, " ")
}

// refusedShapes asks for each of a schema's arguments, and returns what was refused although the prompt showed it.
func refusedShapes(schema []byte) (asked int, refused []string) {
	root := toolschema.Load(schema, MaxTyped).Root
	for _, name := range root.Names() {
		q := &question{at: path{name}, field: root.Property(name)}
		if q.wantsFile() {
			continue
		}
		asked++
		for _, reply := range repliesShown(q) {
			v, err := q.read(reply)
			if err == nil {
				err = check(q.field, q.at, v, true)
			}
			if err == nil {
				values := jsontree.NewObject()
				values.Set(name, v)
				_, err = ReadAfresh(values.Encode(), time.Unix(1e9, 0), "UTC")
			}
			if err != nil {
				refused = append(refused, fmt.Sprintf("%s: %s\n\t%q: %v", name, q.instruction(false), reply, err))
			}
		}
	}
	return asked, refused
}

func TestEveryPromptShowsAShapeThatIsTaken(t *testing.T) {
	const text = `{"type":"string"}`
	schema := []byte(`{"properties":{
		"day":{"type":"string","format":"date"},"at":{"type":"string","format":"date-time"},
		"clock":{"type":"string","format":"time"},"length":{"type":"string","format":"duration"},
		"since":{"type":"integer","description":"Unix time in milliseconds"},
		"days":{"type":"array","items":` + text + `,"description":"Dates as DD/MM/YYYY"},
		"guests":{"type":"array","items":{"type":"string","format":"email"}},
		"size":{"type":"integer","minimum":10},"inputs":{"type":"object","properties":{}},
		"grid":{"type":"array","items":{"type":"array","items":{"type":"number"}}},
		"rows":{"type":"array","items":{"type":"object"}},
		"links":{"type":"array","items":{"type":"object","required":["to","kinds"],"properties":{"note":` + text + `,
			"to":{"type":"object","required":["id"],"properties":{"id":` + text + `}},
			"kinds":{"type":"array","items":{"type":"object","required":["code"],"properties":{"code":{"type":"integer"}}}}}}},
		"alarms":{"type":"array","items":{"anyOf":[
			{"type":"object","required":["kind","minutes"],"properties":{"kind":{"const":"before"},"minutes":{"type":"integer"}}},
			{"type":"object","required":["kind","place"],"properties":{"kind":{"const":"near"},"place":` + text + `}}]}}}}`)

	asked, refused := refusedShapes(schema)

	if asked != 13 || refused != nil {
		t.Errorf("of %d:\n%s", asked, strings.Join(refused, "\n"))
	}
}
