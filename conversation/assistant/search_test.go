package assistant

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"valet/conversation/assistant/modeltest"
	"valet/conversation/interpret"
	"valet/mcpclient"
)

func TestACatalogIsSearchedForItsSizeNotItsCount(t *testing.T) {
	few, many := newRig(t), newRig(t)
	few.servers[0].Catalog.Tools = manyTools(8)
	for i := range few.servers[0].Catalog.Tools {
		few.servers[0].Catalog.Tools[i].Description = strings.Repeat("word ", 400)
	}
	many.servers[0].Catalog.Tools = manyTools(50)
	few.chat("Hello")
	many.chat("Hello")
	if few.sent().Offered("list_notes") != "" || many.sent().Offered("list_notes") == "" {
		t.Errorf("offered %d of 8 long tools, and %d of 50 short ones", len(few.sent().Tools), len(many.sent().Tools))
	}
	few.wantIn(few.sent().Body, "archive_invoice get_record_2")
}

func TestASearchDefinesFewToolsAndNamesTheNext(t *testing.T) {
	for query, want := range map[string][2]int{
		"record": {maxDefinitions, maxMatches}, "crm__get_record_7": {1, 1}, "get_record_7": {1, 1},
		"get paid bills": {1, maxDefinitions}, "weather": {0, 0},
	} {
		r := newRig(t, modeltest.Call(searchTools, `{"query":"`+query+`"}`), done)
		r.servers[0].Catalog.Tools = manyTools(500)
		r.wantAnswer("Done.")(r.ask("Go"))
		r.wantIn(r.sent().Body, `Words in their names: get record archive invoice list notes\n`)
		found := r.sent().Last().Text()
		if got := [2]int{strings.Count(found, `"parameters"`), strings.Count(found, "crm__")}; got != want {
			t.Errorf("%q defined and named %v tools, want %v: %s", query, got, want, found)
		}
	}
}

func TestADefinitionStaysUntilTheTurnThatUsedItHasEnded(t *testing.T) {
	const definition = "The record's id"
	use := modeltest.Call(callTool, `{"name":"get_record_7","arguments":"{}"}`)
	r := newRig(t, modeltest.Call(searchTools, `{"query":"get_record_7"}`), modeltest.Say("Which?"), use,
		modeltest.Raw(`{"choices":[{"message":{"content":"Done.","reasoning":"signed"}}]}`))
	r.servers[0].Catalog.Tools = manyTools(500)
	r.wantAnswer("Which?")(r.ask("Get it"))
	r.wantAnswer("Done.")(r.ask("The first"))
	requests := r.model.Requests()
	for i, request := range requests[1:] {
		if r.wantIn(request.Body, definition); !strings.HasPrefix(request.Body, strings.TrimSuffix(requests[i].Body, "]}")) {
			t.Errorf("request %d does not start as the one before", i+1)
		}
	}
	r.chat("Thanks")
	r.wantNotIn(r.sent().Body, definition, "signed")
	r.wantIn(r.sent().Body, "Met on Friday")

	r.invalid = errors.New("id is missing")
	r.model.Script(use, done)
	r.wantAnswer("Done.")(r.ask("Again"))
	r.wantIn(r.sent().Last().Text(), "id is missing", definition)
}

func TestArgumentsThatDoNotFitBringTheServersOwnSchema(t *testing.T) {
	const pair = `"prefixItems":[{"type":"string","pattern":"^[A-Z]+$"},{"type":"number"}]`
	found := modeltest.Call(callTool, `{"name":"list_notes","arguments":"{}"}`)
	for tools, call := range map[int]modeltest.Step{2: listNotes, 500: found} {
		r := newRig(t, call, done)
		r.servers[0].Catalog.Tools = manyTools(tools)
		r.servers[0].Catalog.Tools[0].Schema = []byte(`{"properties": {"range": {` + pair + `}}}`)
		r.invalid = errors.New("range does not fit")
		r.wantAnswer("Done.")(r.ask("Go"))
		r.wantNotIn(r.model.Requests()[0].Body, "prefixItems")
		r.wantIn(r.sent().Last().Text(), "range does not fit", `{"properties":{"range":{`+pair)
	}
}

func TestALongDescriptionKeepsItsEnd(t *testing.T) {
	r := newRig(t)
	r.servers[0].Catalog.Tools[0].Description = strings.Repeat("word ", 1600) + "Dates are in UTC."
	r.chat("Hello")
	r.wantIn(r.sent().Body, "Dates are in UTC.")
}

func TestAShortenedResultIsWholeOneCallAway(t *testing.T) {
	r := newRig(t, listNotes, modeltest.Call(readMore, `{"result":1,"page":1}`), done)
	var notes []string
	for i := range 20 {
		notes = append(notes, fmt.Sprintf(`{"id":"n%d","title":"Met","url":"https://api.crm.test/notes/%[1]d"}`, i))
	}
	whole := "[" + strings.Join(notes, ",") + "]"
	r.read = func(Call) (*interpret.Result, error) {
		return &interpret.Result{Result: mcpclient.Result{Structured: []byte(whole)}}, nil
	}
	r.wantAnswer("Done.")(r.ask("Go"))
	short := r.model.Requests()[1].Last().Text()
	r.wantIn(short, `{"id":"n19","title":"Met"}`, readMore+" with result=1 and page=1")
	r.wantNotIn(short, "api.crm.test")
	r.wantIn(r.sent().Last().Text(), whole)
}

func TestAToolIsFoundByWhatItsArgumentsSay(t *testing.T) {
	r := newRig(t)
	r.servers[0].Catalog.Tools = append(manyTools(20), mcpclient.Tool{Name: "act", Schema: []byte(`{"properties":{
		"method":{"enum":["rerun_failed"]},"kind":{"description":"Parcels or letters"},
		"items":{"items":{"properties":{"dueDate":{}}}}}}`)})
	for _, query := range []string{"rerun", "get a parcel", "due"} {
		r.wantIn(r.toolbox(r.servers, false).search(query), `"name":"crm__act"`)
	}
}
