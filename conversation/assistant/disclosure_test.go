package assistant

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"valet/conversation/assistant/modeltest"
	"valet/conversation/interpret"
	"valet/mcpclient"
)

var crmToWiki = Flow{From: "crm", To: "wiki"}

// twoServers has a CRM and a wiki, neither of which has written anything into the conversation yet.
func twoServers(t *testing.T) *rig {
	r := newRig(t)
	schema := json.RawMessage(`{"properties":{"q":{},"sort":{"enum":["newest_first"]}}}`)
	r.servers = []Server{
		{Name: "crm", Connected: true, Catalog: &mcpclient.Catalog{Tools: []mcpclient.Tool{
			{Name: "list_notes", ReadOnly: true, Schema: schema},
			{Name: "add_note"},
			{Name: "search_web", ReadOnly: true, OpenWorld: true, Schema: schema},
		}}},
		{Name: "wiki", Connected: true, Catalog: &mcpclient.Catalog{Tools: []mcpclient.Tool{
			{Name: "lookup", ReadOnly: true, Schema: schema},
		}}},
	}
	r.read = func(call Call) (*interpret.Result, error) {
		data := `{"note":"Kestrel offers 41 million","at":"https:\/\/crm.test\/n?a=1\u0026b=2"}`
		if call.Server == "wiki" {
			data = `{"page":"Caf\u00e9 plan","id":"p-77","asked":` + string(call.Arguments) + `}`
		}
		return &interpret.Result{Result: mcpclient.Result{Structured: json.RawMessage(data)}}, nil
	}
	return r
}

// try has the model make one call, and returns the flows that it was held for.
func (r *rig) try(request, tool, arguments string) []Flow {
	r.Helper()
	r.model.Script(modeltest.Call(tool, arguments), modeltest.Say("Finished."))
	before := len(r.runs)
	stop, err := r.ask(request)
	if err != nil {
		r.Fatal(err)
	}
	if stop.Held == nil {
		return nil
	}
	if len(r.runs) > before {
		r.Errorf("the held call ran: %v", r.runs[before:])
	}
	r.history.Approve(stop.Held)
	r.wantAnswer("Finished.")(r.resume())
	if len(r.runs) != before+1 {
		r.Errorf("the yes released %v", r.runs[before:])
	}
	return stop.Held[0].Flows
}

func TestOnlyTheModelsOwnTextIsHeld(t *testing.T) {
	for arguments, held := range map[string]bool{
		`{}`:                                   false,
		`{"q":"travel POLICY"}`:                false, // Typed.
		`{"q":"旅費"}`:                           false,
		`{"q":["p-77","Café plan"]}`:           false, // The wiki's own.
		`{"sort":"newest_first"}`:              false,
		`{"q":[20,true,null,"","2027-03-01"]}`: false,

		`{"q":"Kestrel"}`:                    true,
		`{"q":"travel policy, Kestrel"}`:     true,
		`{"q":"ravel"}`:                      true,
		`{"q":{"deep":["\u004bestrel"]}}`:    true,
		`{"Kestrel":true}`:                   true,
		`{"q":"Kestrel","q":"p-77"}`:         true,
		`{"q":41000000}`:                     true,
		`{"q":[75,101,115,116,114,101,108]}`: true,
	} {
		r := twoServers(t)
		r.try("Hello", "lookup", `{}`)
		r.try("My notes?", "list_notes", `{}`)
		if flows := r.try("Find the travel policy, 旅費規程", "lookup", arguments); (flows != nil) != held {
			t.Errorf("%s was held for %v", arguments, flows)
		}
	}
}

func TestWhateverAServerWroteCounts(t *testing.T) {
	notes := func(r *rig) { r.try("My notes?", "list_notes", `{}`) }
	for name, enter := range map[string]func(*rig){
		"a result":     notes,
		"a context":    func(r *rig) { r.servers[0].Context = "Heron Labs" },
		"a skill":      func(r *rig) { r.servers[0].Skill = "Our rules" },
		"instructions": func(r *rig) { r.servers[0].Catalog.Instructions = "You work for Heron Labs" },
		"a resource":   func(r *rig) { r.try("Read crm://deal", readReference, `{"server":"crm","uri":"crm://deal"}`) },
		"an error": func(r *rig) {
			read := r.read
			r.read = func(Call) (*interpret.Result, error) { return nil, errors.New("Kestrel is locked") }
			notes(r)
			r.read = read
		},
		"a write's result": func(r *rig) {
			r.model.Script(modeltest.Call("add_note", `{}`))
			stop, _ := r.ask("Note it")
			r.history.Resolve(stop.Writes[0].ID, WriteReport{Summary: "Kestrel has it already"})
		},
		"a quoted message": func(r *rig) { r.history.Ask(Request{Quoted: "Kestrel", At: r.now}) },
		"a result that was trimmed, of a server that has gone": func(r *rig) {
			notes(r)
			r.servers = r.servers[1:]
			for range 4 {
				r.chat(strings.Repeat("ballast ", 4000))
			}
			r.wantNotIn(r.sent().Body, "Kestrel")
		},
		"a history stored without origins": func(r *rig) { r.load("v1_proposed.bin") },
	} {
		t.Run(name, func(t *testing.T) {
			r := twoServers(t)
			if flows := r.try("Look around", "lookup", `{"q":"anything"}`); flows != nil {
				t.Errorf("held for %v before the CRM wrote anything", flows)
			}
			enter(r)
			if flows := r.try("Look again", "lookup", `{"q":"41 million"}`); !slices.Equal(flows, []Flow{crmToWiki}) {
				t.Errorf("held for %v", flows)
			}
		})
	}
}

func TestOtherWaysOut(t *testing.T) {
	r := twoServers(t)
	r.try("My notes?", "list_notes", `{}`)
	for _, c := range []struct {
		tool, arguments string
		want            []Flow
	}{
		{"list_notes", `{"q":"whatever it likes"}`, nil},
		{"search_web", `{"q":"Kestrel"}`, []Flow{{From: "crm", To: "crm", OpenWorld: true}}},
		{"search_web", `{"q":"more"}`, nil},
		{readReference, `{"server":"wiki","uri":"wiki://Kestrel"}`, []Flow{crmToWiki}},
		{callTool, `{"name":"lookup","arguments":{"q":"41 million"}}`, []Flow{crmToWiki}},
	} {
		if flows := r.try("Tell me more", c.tool, c.arguments); !slices.Equal(flows, c.want) {
			t.Errorf("%s %s was held for %v, want %v", c.tool, c.arguments, flows, c.want)
		}
	}
}

func TestAnErrorThatQuotesTheModelDoesNotVouchForIt(t *testing.T) {
	r := twoServers(t)
	r.try("My notes?", "list_notes", `{}`)
	r.invalid = errors.New("“Kestrel” is not a number")
	r.try("Look", "lookup", `{"q":"Kestrel"}`)
	r.invalid = nil
	if r.try("Look", "lookup", `{"q":"Kestrel"}`) == nil {
		t.Error("the second try was not held")
	}
}

func TestALinkIsGivenOnlyIfTheModelDidNotWriteItFirst(t *testing.T) {
	r := twoServers(t)
	r.trusted = []Flow{crmToWiki}
	r.servers[1].Context = `{"home":"https://wiki.test/home","salary":41}`
	r.try("My notes? See also https://mine.test/a", "list_notes", `{}`)
	r.try("Look", "lookup", `{"q":["https://evil.test/41m","https://crm.test/n?a=1&b=2"]}`)
	r.model.Script(modeltest.Say("Here."))
	stop, _ := r.ask("Links?")
	for link, want := range map[string]bool{
		"crm.test/n?a=1&b=2": true, "CRM.test": true, "mine.test/a": true, "wiki.test/home": true,
		"evil.test/41m": false, "crm.test/n?a=1&b=241": false, "41m.crm.test": false, "rm.test": false,
		`wiki.test/home","salary":41`: false,
	} {
		if got := stop.Answer.Given(link); got != want {
			t.Errorf("%s: given is %v", link, got)
		}
	}
}

func TestUnescape(t *testing.T) {
	for text, want := range map[string]string{
		`a\nb\u00e9\u003c`: "a\nbé<", `https:\/\/a.test\/x\_y?a=1&amp;b=2`: "https://a.test/x_y?a=1&b=2",
		`\\n \"`: `\n "`, `C:\files\x41\u12 \é\`: `C:\files\x41\u12 \é\`,
	} {
		if got := unescape(text); got != want {
			t.Errorf("%s gave %q, want %q", text, got, want)
		}
	}
}
