package interpret

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"valet/mcpclient"
)

// write makes what is known of "TOOL ARGUMENTS" and its answer, if one came.
func write(call, answer string) Written {
	tool, arguments, _ := strings.Cut(call, " ")
	var result *Result
	if answer != "" {
		result = returned(answer)
	}
	return NewWritten(tool, json.RawMessage(arguments), result)
}

func reader(name string, required ...string) mcpclient.Tool {
	schema, _ := json.Marshal(map[string][]string{"required": required})
	return mcpclient.Tool{Name: name, ReadOnly: true, Schema: schema}
}

func TestWhichReadCanShowAWrite(t *testing.T) {
	for _, c := range []struct {
		call, answer string
		read         mcpclient.Tool
		want         string
	}{
		{`add_note {"text":"x"}`, `{"note_id":"n1"}`, reader("get_note", "id"), `{"id":"n1"}`},
		{`add_note {"text":"x"}`, `{"note":{"id":"n1"}}`, reader("getNote", "noteId"), `{"noteId":"n1"}`},
		{`add_note {"text":"x"}`, `{"investor":{"id":"i7"}}`, reader("get_note", "id"), ""},
		{`add_note {"id":"i7"}`, `{}`, reader("get_note", "id"), ""},
		{`add_notes {"text":"x"}`, `{"notes":[{"id":"a"},{"id":"b"}]}`, reader("get_note", "id"), ""},
		{`add_note {"text":"x"}`, `{}`, reader("list_notes"), `{}`},
		{`add_note {"text":"x"}`, `{}`, reader("search_notes", "query"), ""},
		{`create-visit {"diary":"d"}`, `{"visit":{"id":"v"}}`, reader("get-visit", "diary", "visitId"), `{"diary":"d","visitId":"v"}`},
		{`crm_create_branch {"shop":"s"}`, "Done", reader("crm_list_branches", "shop"), `{"shop":"s"}`},
		{`API-patch-sheet {"sheet_id":"s"}`, `{"id":"job"}`, reader("API-retrieve-a-sheet", "sheet_id"), `{"sheet_id":"s"}`},
		{`update_case_title {"case_key":"k","title":"x"}`, "", reader("case_read", "key"), `{"key":"k"}`},
		{`add_case_comment {"case_key":"k","comment":"x"}`, "", reader("case_read", "key"), ""},
	} {
		got := ""
		if l, ok := write(c.call, c.answer).lookupWith(c.read); ok {
			got = string(l.Arguments.Encode())
		}
		if got != c.want {
			t.Errorf("%s, then %s: got %q, want %q", c.call, c.read.Name, got, c.want)
		}
	}
}

func TestAConfiguredReadTakesItsBlanksAsValues(t *testing.T) {
	reads := map[string]string{"add_*": "get_note id={note_id} investor={investor} limit=1 view=full"}
	const call = `add_note {"investor":"Kestrel"}`

	got := write(call, `{"note":{"noteId":"7 view=secret"}}`).Configured(reads)
	want := `get_note {"id":"7 view=secret","investor":"Kestrel","limit":1,"view":"full"}`
	if len(got) != 1 || got[0].Typed != want {
		t.Errorf("got %v, want %s", got, want)
	}
	if got := write(call, "").Configured(reads); got != nil {
		t.Errorf("read %v with a blank unfilled", got)
	}
}

func TestAReadBackShowsTheWrittenRecordOrNothing(t *testing.T) {
	const note, deal = `add_note {"investor":"Kestrel","note":"Met on Friday"}`, `update_deal {"deal_id":"d1","stage":"closed"}`
	for _, c := range []struct {
		call, answer, read string
		byID               bool
		want               string
	}{
		{deal, `{}`, `{"deal_id":"d1","stage":"Closed"}`, true, "all"},
		{deal, `{}`, `{"deal":{"id":"d1","stage":{"name":"closed"}}}`, true, "all"},
		{deal, `{}`, `{"id":"d1","fields":{"stage":"seed"}}`, true, "all [stage]"},
		{deal, `{}`, `{"id":"d1","stage":"closed lost"}`, true, "all [stage]"},
		{deal, `{}`, `{"id":"d1","stage":null}`, true, "all [stage]"},
		{deal, `{}`, `{"id":"d2","stage":"closed"}`, true, "nothing"},
		{deal, `{}`, `{"error":"No such deal"}`, true, "nothing"},
		{deal, `{}`, `Deal d1 not found`, true, "nothing"},
		{deal, `{}`, `Deal d1. Stage: seed`, true, "all [stage]"},
		{deal, `{}`, `{"rows":[{"id":"d0","stage":"closed"},{"id":"d1","stage":"seed"}]}`, false, `{"id":"d1","stage":"seed"} [stage]`},
		{note, `{"id":7}`, `{"id":7,"note":"Pass on Osprey"}`, true, "nothing"},
		{note, `{"id":7,"investor":"Kestrel Capital"}`, `{"id":7,"investor":"Kestrel Capital","text":"Met on Friday"}`, true, "all"},
		{note, `{"id":7}`, `{"id":7,"investor":"Kestrel","note":"Met on…"}`, true, "all [note]"},
		{note, `{"id":7,"investor":"Kestrel","note":"Met on Friday"}`, `{"id":7,"note":"Hidden"}`, true, "all [note]"},
		{`add_note {"text":"Tom & Jo's"}`, `{"id":7}`, `{"id":7,"text":"Tom &amp; Jo&#39;s"}`, true, "all"},
		{deal, `{"id":"9f3"}`, `{"id":"9f3","identifier":"d1","stage":"closed"}`, true, "all"},
		{`update_page {"id":"0a1b2c3d00004000800000000000000e","parent":"0A1B2C3D00004000800000000000000F"}`, "",
			`{"id":"0a1b2c3d-0000-4000-8000-00000000000e","parent":"0a1b2c3d-0000-4000-8000-00000000000f"}`, true, "all"},
		{note, `{"id":7,"name":"Kestrel","latest":"Met on Friday"}`, `{"id":7,"note":"Pass"}`, true, "nothing"},
		{note, `{"note_id":2}`, `[{"id":1,"investor":"Kestrel","note":"Met on Friday"}]`, false, "nothing"},
		{note, "", `{"notes":[{"investor":"Kestrel","note":"Met on Friday again"}]}`, false, "nothing"},
		{note, "", `{"notes":[{"investor":"Osprey","note":"Met on Friday"}]}`, false, "nothing"},
		{note, "", `{"notes":[{"investor":"Kestrel"}]}`, false, "nothing"},
		{note, "", `{"notes":[{"investor":"Kestrel Capital","note":"Met on Friday"}]}`, false, `{"investor":"Kestrel Capital","note":"Met on Friday"} 1 alike`},
		{`add_note {"text":"Hi"}`, `{}`, `{"notes":["Bye","Hi"]}`, false, `"Hi" 1 alike`},
		{note, `{}`, "- Osprey: Met on Friday\n- Kestrel: Met on Friday", false, "- Kestrel: Met on Friday 1 alike"},
		{`add_tag {"name":"a"}`, "", `[{"name":"a"},{"name":"A"}]`, false, "nothing 2 alike"},
		{`update_visit {"id":"v","at":"2027-01-05T10:00:00+01:00","fee":2.50,"day":"2027-01-05"}`, `{}`,
			`{"id":"v","at":"2027-01-05T09:00:00Z","fee":"2.5","day":"2027-01-05T00:00:00Z"}`, true, "all"},
		{`update_visit {"id":"v","seat":9007199254740993}`, `{}`, `{"id":"v","seat":9007199254740992}`, true, "all [seat]"},
	} {
		answer := returned(c.read)
		found := write(c.call, c.answer).Locate(Lookup{byID: c.byID}, answer)
		got, shown, alike := "nothing", found.Record, found.Alike.Likely
		if len(alike) == 1 {
			shown = alike[0]
		}
		if shown == answer {
			got = "all"
		} else if shown != nil {
			got = string(shown.Structured) + shown.Text()
		}
		if found.Differs != nil {
			got += fmt.Sprint(" ", found.Differs)
		}
		if alike != nil {
			got += fmt.Sprint(" ", len(alike), " alike")
		}
		if got != c.want {
			t.Errorf("%s, then %s: got %s, want %s", c.call, c.read, got, c.want)
		}
	}
}

func TestARecordThatIsFoundMayShowNothingOfTheWrite(t *testing.T) {
	for call, want := range map[string]bool{
		`delete_card {"card_id":"c1"}`:                 false,
		`assign_card {"card_id":"c1","user":"bob"}`:    false,
		`update_card {"card_id":"c1","title":"Other"}`: false,
		`update_card {"card_id":"c1","title":"Logo"}`:  true,
	} {
		found := write(call, "").Locate(Lookup{byID: true}, returned(`{"id":"c1","title":"Logo"}`))
		if !found.Found() || found.Holds.Likely != want {
			t.Errorf("%s: got %+v", call, found)
		}
	}
}

func TestAHugeListIsNotSearched(t *testing.T) {
	list := returned("[" + strings.Repeat(`{"text":"Bye"},`, maxSearched/15) + `{"text":"Hi"}]`)
	if found := write(`add_note {"text":"Hi"}`, "").Locate(Lookup{}, list); !found.Failed || found.Found() {
		t.Errorf("got %+v", found)
	}
}

func TestTheSameWrite(t *testing.T) {
	first := json.RawMessage(`{"note":"Met on Friday","day":"2027-01-05T10:00Z","idempotency_key":"a"}`)
	for arguments, want := range map[string]bool{
		`{"day":"2027-01-05T10:00Z","note":"met on friday.","idempotency_key":"b"}`: true,
		`{"day":"2027-01-06T10:00Z","note":"Met on Friday"}`:                        false,
	} {
		if got := SameArguments(first, json.RawMessage(arguments)).Likely; got != want {
			t.Errorf("%s: got %v", arguments, got)
		}
	}
}
