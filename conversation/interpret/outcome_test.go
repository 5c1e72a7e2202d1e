package interpret

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"valet/internal/config"
	"valet/internal/costtest"
	"valet/internal/loose"
	"valet/mcpclient"
)

var meanings = config.Status{
	Field: config.List{"status", "write_state"}, Applied: config.List{"applied"}, Proposal: config.List{"proposal"},
	NeedsResolution: config.List{"needs_resolution"}, NoWrite: config.List{"no_write"},
	Excluded: config.List{"excluded"}, Unchanged: config.List{"unchanged"}, Failed: config.List{"error"},
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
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
		`{"status":"no_write"}`:                                     "no_write no_write",
		`{"needs_resolution":{"question":"Which?"}}`:                "needs_resolution needs_resolution",
		`{"needs_resolution":false,"id":1}`:                         "returned ",
		`{"capture":{"status":"proposal"},"request_id":"x"}`:        "proposed proposal",
		`{"results":[{"status":"needs_resolution"}]}`:               "needs_resolution needs_resolution",
		`{"results":[{"status":"unchanged"},{"status":"applied"}]}`: "applied applied",
		`{"results":[{"status":"applied"},{"status":"excluded"}]}`:  "mixed ",
		`{"status":"applied","results":[{"id":1},{"error":"No"}]}`:  "mixed applied",
		`{"status":"applied","investor":{"status":"excluded"}}`:     "applied applied",
	} {
		got := Judge(&mcpclient.Result{Structured: json.RawMessage(structured)}, meanings, true)
		equal(t, structured, fmt.Sprint(got.Outcome, " ", got.Status), want)
	}
	marked := &mcpclient.Result{IsError: true, Structured: json.RawMessage(`{"status":"applied"}`)}
	equal(t, "isError", Judge(marked, meanings, true).Outcome, Failed)
}

func TestOutcomeInText(t *testing.T) {
	for text, want := range map[string]string{
		"Status: needs_resolution\nWhich one?":          "needs_resolution needs_resolution",
		"Needs resolution: which one?":                  "needs_resolution Needs resolution",
		"**Status:** proposal. Someone will review it.": "proposed proposal",
		"Error: no such investor":                       "mixed ",
		"Excluded: 2 rows\nStatus: no_write":            "returned ",
	} {
		got := Judge(&returned(text).Result, meanings, true)
		equal(t, text, fmt.Sprint(got.Outcome, " ", got.Status), want)
	}
	both := returned("Here you are.").Result
	both.Structured = json.RawMessage(`{"status":"no_write"}`)
	equal(t, "data beside words", Judge(&both, meanings, true).Outcome, NoWrite)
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
		equal(t, c.structured, Judge(&structured(c.structured).Result, c.judge.meanings, c.judge.write).Outcome, c.want)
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
		answer := &returned(c.message).Result
		answer.IsError, answer.RPCError = true, &jsonrpc.Error{Code: c.code, Message: c.message}
		equal(t, c.message, Judge(answer, config.Status{}, true).Outcome, c.want)
		equal(t, c.message+", of a read", Judge(answer, config.Status{}, false).Outcome, Failed)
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
		answer := &returned(text).Result
		answer.IsError = true
		equal(t, text, Judge(answer, meanings, true).Outcome, want)
	}
}

// Decoded into values, the batch would take a hundred times its size.
func TestJudgingAHugeBatchCostsLittleMoreThanItsSize(t *testing.T) {
	const entries = 5 * loose.MaxEntries
	batch := structured(`{"results":[` + strings.Repeat("{},", entries) + `{}]}`)
	costtest.Within(t, 10*3*entries, func() { Judge(&batch.Result, meanings, true) })
}
