package mcpclient

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"valet/internal/config"
)

var meanings = config.Status{
	Field: config.List{"status", "write_state"}, Applied: config.List{"applied"}, Proposal: config.List{"proposal"},
	NeedsResolution: config.List{"needs_resolution"}, NoWrite: config.List{"no_write"},
	Excluded: config.List{"excluded"}, Unchanged: config.List{"unchanged"}, Failed: config.List{"error"},
}

func mustParse(t *testing.T, raw string) *Result {
	t.Helper()
	return mustJudge(t, judge{meanings: meanings, write: true}, raw)
}

func mustJudge(t *testing.T, j judge, raw string) *Result {
	t.Helper()
	a, fault := parseAnswer([]byte(raw))
	if fault != nil {
		t.Fatal(fault)
	}
	got, fault := a.result(j)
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

func TestOutcome(t *testing.T) {
	for structured, want := range map[string]string{
		`{"status":"applied"}`:                                      "applied applied",
		`{"Status":"Needs Resolution"}`:                             "needs_resolution Needs Resolution",
		`{"writeState":"noWrite"}`:                                  "no_write noWrite",
		`{"note":{"status":"PROPOSAL"}}`:                            "proposed PROPOSAL",
		`{"ok":true,"data":{"status":"excluded"}}`:                  "excluded excluded",
		`{"status":"unchanged","data":{"status":"other"}}`:          "unchanged unchanged",
		`{"status":"queued"}`:                                       "unknown_status queued",
		`{"status":false}`:                                          "unknown_status false",
		`{"status":null}`:                                           "returned ",
		`{"id":1,"investor":{"status":"excluded"}}`:                 "returned ",
		`[{"status":"applied"}]`:                                    "applied applied",
		`{"status":"error"}`:                                        "failed error",
		`{"success":false,"error":"No such investor"}`:              "mixed ",
		`{"status":"error","message":"Gateway timeout"}`:            "unknown error",
		`{"ok":false}`:                                              "mixed ",
		`{"error":{"code":7}}`:                                      "mixed ",
		`{"ok":true,"error":"","errors":[ ]}`:                       "returned ",
		`{"ok":false,"status":"needs_resolution"}`:                  "needs_resolution needs_resolution",
		`{"status":"applied","error":"Half of it"}`:                 "mixed applied",
		`{"created":2,"errors":["Row 3"]}`:                          "mixed ",
		`{"result": "{\"status\":\"no_write\"}"}`:                   "no_write no_write",
		`{"needs_resolution":{"question":"Which?"}}`:                "needs_resolution needs_resolution",
		`{"needs_resolution":false,"id":1}`:                         "returned ",
		`{"capture":{"status":"proposal"},"request_id":"x"}`:        "proposed proposal",
		`{"results":[{"status":"needs_resolution"}]}`:               "needs_resolution needs_resolution",
		`{"results":[{"status":"unchanged"},{"status":"applied"}]}`: "applied applied",
		`{"results":[{"status":"applied"},{"status":"excluded"}]}`:  "mixed ",
		`{"status":"applied","results":[{"id":1},{"error":"No"}]}`:  "mixed applied",
		`{"status":"applied","investor":{"status":"excluded"}}`:     "applied applied",
	} {
		for _, raw := range []string{`{"structuredContent": ` + structured + ` }`, "{" + textBlocks(structured) + "}"} {
			got := mustParse(t, raw)
			equal(t, raw, fmt.Sprint(got.Outcome, " ", got.Status), want)
		}
	}
	equal(t, "isError", mustParse(t, `{"isError":true,"structuredContent":{"status":"applied"}}`).Outcome, Failed)
}

func TestOutcomeInText(t *testing.T) {
	for want, blocks := range map[string][]string{
		"needs_resolution needs_resolution": {"Status: needs_resolution\nWhich one?"},
		"needs_resolution Needs resolution": {"Needs resolution: which one?"},
		"proposed proposal":                 {"**Status:** proposal. Someone will review it."},
		"no_write no_write":                 {"Here you are.", `{"status":"no_write"}`},
		"mixed ":                            {"Error: no such investor"},
		"returned ":                         {"Excluded: 2 rows\nStatus: no_write"},
	} {
		got := mustParse(t, "{"+textBlocks(blocks...)+"}")
		equal(t, blocks[0], fmt.Sprint(got.Outcome, " ", got.Status), want)
	}
}

func TestOnlyTheConfigurationGivesAStatusAMeaning(t *testing.T) {
	write, read := judge{write: true}, judge{meanings: meanings}
	for _, c := range []struct {
		judge      judge
		structured string
		want       Outcome
	}{
		{judge{meanings, true}, `{"project_id":"p1","status":"draft"}`, UnknownStatus},
		{write, `{"project_id":"p1","status":"draft"}`, Returned},
		{write, `{"id":"c7","status":"Needs Review"}`, Returned},
		{write, `{"id":"c7","status":"Failed","failure_reason":"Flaky"}`, Returned},
		{write, `{"card":{"id":"c7","status":"excluded"}}`, Returned},
		{write, `{"status":"applied"}`, Returned},
		{write, `{"status":"needs_resolution"}`, Returned},
		{write, `{"status":"error","request_id":"r1"}`, Mixed},
		{write, `{"finished":["a"],"failures":[{"item":"b"}]}`, Mixed},
		{write, `{"finished":["a"],"failures":[],"failureCount":0}`, Returned},
		{write, `{"results":[{"id":1}],"numErrors":2}`, Mixed},
		{read, `{"results":[{"status":"needs_resolution"}]}`, Returned},
		{judge{meanings, true}, `{"status":"applied","batch_id":"b1","failures":[{"row":2}]}`, Mixed},
		{write, `{"id":"b1","failed":2,"succeeded":1}`, Mixed},
		{write, `{"id":"job1","allow_failure":true,"failures":[]}`, Returned},
		{write, `{"status":404,"message":"No such block"}`, Mixed},
		{write, `{"id":"check1","status":404}`, Returned},
		{read, `{"error":"Out of disk"}`, Returned},
	} {
		equal(t, c.structured, mustJudge(t, c.judge, `{"structuredContent":`+c.structured+"}").Outcome, c.want)
	}
}

func TestOnlyARefusalShowsThatAWriteFailed(t *testing.T) {
	for _, c := range []struct {
		code    int64
		message string
		want    Outcome
	}{
		{-32602, "title is required", Failed},
		{-32601, "No such tool", Failed},
		{-32602, "Output validation error: id is missing", Unknown},
		{-32603, "Oops", Unknown},
		{-32001, "Zeitüberschreitung", Unknown},
		{0, "KeyError", Unknown},
	} {
		rpc := &jsonrpc.Error{Code: c.code, Message: c.message}
		equal(t, c.message, judge{write: true}.ofError(rpc).Outcome, c.want)
		equal(t, c.message+", of a read", judge{}.ofError(rpc).Outcome, Failed)
	}
	for text, want := range map[string]Outcome{
		"The ledger is locked.":                            Failed,
		"No card has the id 1500.":                         Failed,
		"MCP error -32001: Request timed out":              Unknown,
		"Error calling tool 'save': ReadTimeout":           Unknown,
		"Request failed with status code 502":              Unknown,
		"Error executing tool save: ":                      Unknown,
		"Error executing tool save: no such card":          Failed,
		"Error calling tool 'save'":                        Unknown,
		"An error occurred invoking 'save'.":               Unknown,
		"'NoneType' object has no attribute 'id'":          Unknown,
		"Cannot read properties of undefined":              Unknown,
		"Something went wrong":                             Unknown,
		"title: at most 500 characters":                    Failed,
		"colour: Unexpected keyword argument":              Failed,
		`Post "https://x.test": context deadline exceeded`: Unknown,
	} {
		equal(t, text, mustParse(t, `{"isError":true,`+textBlocks(text)+"}").Outcome, want)
	}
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
