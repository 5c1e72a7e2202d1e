package mcpclient

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func mustParse(t *testing.T, raw string) *Result {
	t.Helper()
	a, fault := parseAnswer([]byte(raw))
	if fault != nil {
		t.Fatal(fault)
	}
	got, fault := a.result()
	if fault != nil {
		t.Fatal(fault)
	}
	return got
}

func textBlocks(texts ...string) string {
	var blocks []map[string]string
	for _, text := range texts {
		blocks = append(blocks, map[string]string{"type": "text", "text": text})
	}
	encoded, _ := json.Marshal(blocks)
	return `"content":` + string(encoded)
}

func TestAResultKeepsItsErrorMark(t *testing.T) {
	equal(t, "marked", mustParse(t, `{"isError":true}`).IsError, true)
	equal(t, "a status", mustParse(t, `{"structuredContent":{"status":"error"}}`).IsError, false)
}

func TestTextThatOnlyRepeatsIsDropped(t *testing.T) {
	deep := strings.Repeat("[", 1<<20)
	for _, c := range []struct {
		structured string
		texts      []string
		want       string
		kept       int
	}{
		{`{"a":"é","b":1}`, []string{"{\n \"a\": \"é\",\n \"b\": 1\n}\n", `{"b":1,"a":"\u00e9"}`, "Done."}, `{"a":"é","b":1}`, 1},
		{`{"a":"x y"}`, []string{`{"a":"xy"}`}, `{"a":"x y"}`, 1},
		{`{"n":9007199254740993}`, []string{`{"n":9007199254740992}`}, `{"n":9007199254740993}`, 1},
		{`{"result":[1,2]}`, []string{"[1, 2]"}, `{"result":[1,2]}`, 0},
		{`{"result":["a",{"b":1}]}`, []string{"a", `{"b": 1}`}, `{"result":["a",{"b":1}]}`, 0},
		{`{"result":"# Title"}`, []string{"# Title"}, "", 1},
		{`{"result":"{\"a\":1}"}`, []string{`{"a":1}`}, `{"a":1}`, 0},
		{"null", []string{` {"z":1,"a":2} `}, `{"z":1,"a":2}`, 0},
		{`{"result": "{\"a\":1}" }`, nil, `{"a":1}`, 0},
		{"null", []string{`{"result": "{\"a\":1}"}`}, `{"a":1}`, 0},
		{"null", []string{`[{"a":1}]`}, `[{"a":1}]`, 0},
		{"null", []string{"Here you are.", `{"a":1}`}, `{"a":1}`, 1},
		{"null", []string{"42"}, "", 1},
		{"null", []string{"[1] is a footnote"}, "", 1},
		{"null", []string{"{}", "{}"}, "", 2},
		{"null", []string{deep}, "", 1},
	} {
		got := mustParse(t, `{"structuredContent":`+c.structured+","+textBlocks(c.texts...)+"}")
		equal(t, c.structured, string(got.Structured), c.want)
		equal(t, c.structured+" blocks", len(got.Content), c.kept)
	}
}

func TestContentTypes(t *testing.T) {
	got := mustParse(t, `{"content":[
		{"type":"image","mimeType":"image/png","data":"cG5nIQ=="},
		{"type":"audio","data":"b2dnIQ"},
		{"type":"image","data":"not base64!"},
		{"type":"resource","resource":{"uri":"crm://a","text":"A"}},
		{"type":"resource_link","uri":"crm://b","name":"B","description":"About B"},
		{"type":"hologram","text":{"x":1},"data":[1]}]}`).Content
	want := []Content{
		{Type: "image", MIME: "image/png", Data: []byte("png!")},
		{Type: "audio", Data: []byte("ogg!")},
		{Type: "image"},
		{Type: "resource", URI: "crm://a", Text: "A"},
		{Type: "resource_link", URI: "crm://b", Name: "B", Text: "About B"},
		{Type: "hologram"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}
