package record

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"valet/internal/costtest"
	"valet/internal/loose"
)

func TestCompact(t *testing.T) {
	const user = `{"login":"ana","id":7,"team_id":"t9","state":"away","html_url":"https://hub.test/ana","bio":"Hi",` +
		`"avatar_url":"https://img.test/7","url":"https://api.hub.test/u/7","type":"User","site_admin":false}`
	for _, c := range []struct{ name, result, want string }{
		{
			"empty fields and API links go, and ids, zeros and the page's link stay",
			`[{"id":1,"node_id":"N1","url":"https://api.hub.test/1","html_url":"https://hub.test/1","labels":[],` +
				`"milestone":null,"stock":0,"locked":false}]`,
			`[{"id":1,"node_id":"N1","html_url":"https://hub.test/1","stock":0,"locked":false}]`,
		},
		{
			"a mention keeps its name, ids and state",
			`{"id":1,"author":` + user + `}`, `{"id":1,"author":{"login":"ana","id":7,"team_id":"t9","state":"away"}}`,
		},
		{
			"the records that were asked for are no mentions",
			`{"id":"search-1","results":[` + user + `]}`,
			`{"id":"search-1","results":[{"login":"ana","id":7,"team_id":"t9","state":"away",` +
				`"html_url":"https://hub.test/ana","bio":"Hi","type":"User","site_admin":false}]}`,
		},
		{
			"styles go",
			`{"id":"p","properties":{"Name":{"id":"t","type":"title","title":[{"plain_text":"Q","bold":true},` +
				`{"plain_text":"3"}]},"Due":{"id":"d","type":"date","date":null}}}`,
			`{"id":"p","properties":{"Name":{"id":"t","type":"title","title":"Q3"},"Due":{"id":"d","type":"date"}}}`,
		},
		{"an empty answer and its paging stay", `{"items":[],"next":"https://api.hub.test/?page=2","cursor":null}`, ""},
		{"an address may be the id", `[{"uri":"https://api.cal.test/e/1","url":"https://api.cal.test/e/1"}]`, ""},
		{"also in a mention", `{"id":1,"owner":{"name":"Ana","url":"https://api.cal.test/u/7"}}`, ""},
		{
			"unless that has another",
			`{"id":1,"owner":{"name":"Ana","accountId":"a7","self":"https://api.cal.test/u/7"}}`,
			`{"id":1,"owner":{"name":"Ana","accountId":"a7"}}`,
		},
		{"cells keep their places", `{"id":1,"rows":[["a",null,"","d"]]}`, ""},
		{"digits stay", `[{"id":12345678901234567890,"price":1.10}]`, ""},
	} {
		if c.want == "" {
			c.want = c.result
		}
		if got := string(Compact([]byte(c.result))); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestCompactCutsTextOnlyInLongLists(t *testing.T) {
	for records, wantCut := range map[int]bool{1: false, 3: false, 30: true} {
		one := fmt.Sprintf(`{"id":1,"body":"%s"}`, strings.Repeat("é", 1000))
		got := Compact([]byte("[" + strings.Repeat(one+",", records-1) + one + "]"))
		if !json.Valid(got) || strings.Contains(string(got), "é… [cut]") != wantCut {
			t.Errorf("%d records gave %.600s", records, got)
		}
	}
}

func TestCompactCutsNoIDOrLink(t *testing.T) {
	for text, wantCut := range map[string]bool{
		"https://files.test/a.pdf?signature=" + strings.Repeat("Zq3", 500): false,
		strings.Repeat("AAMk", 150) + "==":                                 false,
		strings.Repeat("AAMk", maxTokenBytes):                              true,
	} {
		one := fmt.Sprintf(`{"id":1,"file":"%s"}`, text)
		got := Compact([]byte("[" + strings.Repeat(one+",", 30) + one + "]"))
		if strings.Contains(string(got), text) == wantCut {
			t.Errorf("%.40s gave %.600s", text, got)
		}
	}
}

// FuzzCompactCost repeats two pieces of a result, which makes wide and deep ones of short ones.
func FuzzCompactCost(f *testing.F) {
	f.Add(`{"id":1,"a":[`, `{"id":1,"name":"a","url":"https://api.a.test"},`, `{}`, ``, `]}`)
	f.Add(``, `{"id":1,"name":{"value":[`, `"a"`, `]}}`, ``)
	f.Fuzz(func(t *testing.T, head, opening, middle, closing, tail string) {
		times := (16 << 10) / (len(opening) + len(closing) + 1)
		result, ok := loose.Document(head + strings.Repeat(opening, times) + middle + strings.Repeat(closing, times) + tail)
		if !ok {
			return
		}
		costtest.Within(t, 1<<20+600*len(result), func() {
			if short := Compact(result); !json.Valid(short) {
				t.Errorf("%.300s gave %.300s", result, short)
			}
		})
	})
}

func TestCompactLosesNoKeyOfAWideObject(t *testing.T) {
	var wide []string
	for i := range 2 * maxMembers {
		wide = append(wide, fmt.Sprintf(`"k%d":1`, i))
	}
	if object := "{" + strings.Join(wide, ",") + "}"; string(Compact([]byte(object))) != object {
		t.Error("the object changed")
	}
}
