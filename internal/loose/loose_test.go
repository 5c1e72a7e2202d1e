package loose

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestAnotherShapeReadsAsEmpty(t *testing.T) {
	for raw, want := range map[string]string{
		``:                                     `null null "" "" 0`,
		`null`:                                 `null null "" "" 0`,
		`true`:                                 `null null "" "" 0`,
		`7.0`:                                  `null null "" "7.0" 7`,
		`"1\u0032"`:                            `null null "12" "12" 12`,
		`{}`:                                   `{} null "" "" 0`,
		`[]`:                                   `null [] "" "" 0`,
		`{"b": null, "\u0061": [ 1 ] }`:        `{"a":[1],"b":null} null "" "" 0`,
		`[ null, "a" ]`:                        `null [null,"a"] "" "" 0`,
		`{"a":1} and more`:                     `null null "" "" 0`,
		`{"a":[1}`:                             `null null "" "" 0`,
		strings.Repeat("[", 1<<24):             `null null "" "" 0`,
		"[" + strings.Repeat("0,", 1e5) + "0]": `null null "" "" 0`,
	} {
		value := json.RawMessage(raw)
		list, _ := json.Marshal(AsList(value))
		number, _ := Integer(value)
		got := fmt.Sprintf("%s %s %q %q %d", AsObject(value).Encode(), list, String(value), Text(value), number)
		if got != want {
			t.Errorf("%.40s: got %.80s, want %s", raw, got, want)
		}
	}
}

func TestMembersKeepTheirBytesWithoutTheSpaceAround(t *testing.T) {
	object := AsObject([]byte(` {"a": null , "b": { "c":1 } } `))
	if string(object["a"]) != "null" || string(object["b"]) != `{ "c":1 }` {
		t.Errorf("got %q", object)
	}
}

func TestOnlyALoneResultIsUnwrapped(t *testing.T) {
	for raw, want := range map[string]string{
		`{"result":[1]}`:            `[1]`,
		"{\n\"result\" : \"}\"\n}":  `"}"`,
		`{"result":1,"next":2}`:     ``,
		`{"result":{},"result":{}}`: ``,
		`{"result":}`:               ``,
		`{"result":1`:               ``,
		`{"results":1}`:             ``,
	} {
		if got := Unwrap([]byte(raw)); string(got) != want {
			t.Errorf("%q: got %q, want %q", raw, got, want)
		}
	}
}
