package mcpclient

import (
	"net/http"
	"reflect"
	"testing"
	"time"
)

func TestCatalogHoldsEveryPageOfEveryList(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		const schema = `{"properties":{"z":{"maximum":9007199254740993},"a":{}},"type":"object"}`
		s.always("initialize", s.greeting(`{"tools":{},"resources":{},"prompts":{}}`))
		s.next("tools/list",
			result(`{"nextCursor":"2","tools":[{"name":"find","inputSchema":`+schema+`,"annotations":{"title":"Find","readOnlyHint":true,"openWorldHint":true}}]}`),
			result(`{"nextCursor":"3","tools":[]}`),
			result(`{"tools":[null,{"name":7},{"name":"find"},{"name":"wipe","annotations":{"readOnlyHint":"yes"}},
				{"name":"add","description":"Adds.","annotations":{"destructiveHint":false}}]}`))
		s.next("resources/list", result(`{"resources":[{"uri":"crm://a","name":"A","mimeType":"text/plain"}]}`))
		s.next("resources/templates/list", result(`{"resourceTemplates":[{"uriTemplate":"crm://{id}","name":"One"}]}`))
		s.next("prompts/list", result(`{"prompts":[{"name":"brief","arguments":[{"name":"who","required":true}]}]}`))

		got := *r.mustCatalog(t, Resources, Templates, Prompts)
		open := []byte(`{"type":"object"}`)
		want := Catalog{
			Instructions: "Be brief.",
			Tools: []Tool{
				{Name: "find", Title: "Find", Schema: []byte(schema), ReadOnly: true, OpenWorld: true,
					Hints: `"Find",true,,,true`},
				{Name: "wipe", Schema: open, Destructive: true, Hints: `,"yes",,,`},
				{Name: "add", Description: "Adds.", Schema: open, Hints: ",,false,,"},
			},
			Resources: []Resource{{URI: "crm://a", Name: "A", MIME: "text/plain"}},
			Templates: []Template{{URITemplate: "crm://{id}", Name: "One"}},
			Prompts:   []Prompt{{Name: "brief", Arguments: []PromptArgument{{Name: "who", Required: true}}}},
			Version:   got.Version, ToolsVersion: got.ToolsVersion, positions: got.positions,
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
		equal(t, "cursor", s.arrivals("tools/list")[2].Params.Cursor, "3")
		wipe, _ := got.Tool("wipe")
		_, excluded := got.Tool("admin_reset")
		equal(t, "lookup", wipe.Name == "wipe" && !excluded, true)
	})
}

func TestBrokenResourcesDoNotCostTheTools(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		s.always("initialize", s.greeting(`{"resources":{},"prompts":{}}`))
		s.always("resources/list", result(`{"resources":[],"nextCursor":"same"}`))
		s.always("resources/templates/list", rpcError(200, -32601, "Method not found"))
		s.always("prompts/list", status(403, ""))
		got := r.mustCatalog(t, Resources, Templates, Prompts)
		equal(t, "tools", len(got.Tools), 2)
		equal(t, "the rest", len(got.Resources)+len(got.Templates)+len(got.Prompts), 0)
	})
}

func TestEndlessCursorIsRefused(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		s.always("tools/list", func(w http.ResponseWriter, request *http.Request, a arrival) {
			result(`{"tools":[],"nextCursor":"`+string(a.ID)+`"}`)(w, request, a)
		})
		_, err := r.Catalog(t.Context())
		equal(t, "detail", explanationOf(wantError(t, err, TooLarge, false)), "the list does not end within 1000 pages")
		equal(t, "pages", s.count("tools/list"), maxPages)
	})
}

func TestCatalogIsRenewed(t *testing.T) {
	callMeeting := func(answer reply) func(*testing.T, *scripted, *rig) {
		return func(t *testing.T, s *scripted, r *rig) {
			s.next("find", answer)
			r.mustCall(t, read)
		}
	}
	notice := func(topic string) reply {
		return stream(`data: {"jsonrpc":"2.0","method":"notifications/` + topic + `"}` + "\n\ndata: " + answerWith("{}") + "\n\n")
	}
	for name, cause := range map[string]func(*testing.T, *scripted, *rig){
		"age":          func(*testing.T, *scripted, *rig) { time.Sleep(maxCatalogAge) },
		"notice":       callMeeting(notice("tools/list_changed")),
		"error":        callMeeting(rpcError(200, -32602, "Unknown tool")),
		"tool failure": callMeeting(result(`{"isError":true,"content":[{"type":"text","text":"Tool find not found"}]}`)),
	} {
		withScripted(t, func(t *testing.T, s *scripted, r *rig) {
			before := r.mustCatalog(t)
			s.always("tools/list", result(`{"tools":[{"name":"search"}]}`))
			r.mustCall(t, read)
			equal(t, "cached", r.mustCatalog(t).Version, before.Version)
			cause(t, s, r)
			after := r.mustCatalog(t)
			equal(t, name, after.Tools[0].Name, "search")
			equal(t, "same version", after.Version == before.Version, false)
		})
	}
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		before := r.mustCatalog(t)
		callMeeting(notice("resources/updated"))(t, s, r)
		equal(t, "same version after a resource changed", r.mustCatalog(t).Version == before.Version, false)
	})
}

func TestOnlyIdenticalCatalogsAreShared(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		alices := r.mustCatalog(t)
		r.Client = r.pool.Client(Owner{Grant: "bob"}, r.server, nil)
		equal(t, "bob's", &r.mustCatalog(t).Tools[0], &alices.Tools[0])
		equal(t, "listings", s.count("tools/list"), 2)

		s.next("tools/list", result(`{"tools":[{"name":"find"}]}`))
		r.Client = r.pool.Client(Owner{Grant: "carol"}, r.server, nil)
		equal(t, "carol's tools", len(r.mustCatalog(t).Tools), 1)
	})
}

func TestEachListIsSharedByItself(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		s.always("initialize", s.greeting(`{"tools":{},"resources":{},"prompts":{}}`))
		s.always("resources/templates/list", result(`{}`))
		s.always("prompts/list", result(`{"prompts":[{"name":"brief"}]}`))
		s.next("resources/list", result(`{"resources":[{"uri":"crm://alice"}]}`), result(`{"resources":[{"uri":"crm://bob"}]}`))
		alices := r.mustCatalog(t, Resources, Prompts)
		r.Client = r.pool.Client(Owner{Grant: "bob"}, r.server, nil)
		bobs := r.mustCatalog(t, Resources, Prompts)
		equal(t, "tools", &bobs.Tools[0], &alices.Tools[0])
		equal(t, "prompts", &bobs.Prompts[0], &alices.Prompts[0])
		equal(t, "resources", alices.Resources[0].URI+" "+bobs.Resources[0].URI, "crm://alice crm://bob")
		equal(t, "tools' version", bobs.ToolsVersion, alices.ToolsVersion)
		equal(t, "same version", bobs.Version == alices.Version, false)
	})
}

func TestEmptyCursor(t *testing.T) {
	first, second := result(`{"tools":[{"name":"find"}],"nextCursor":""}`), result(`{"tools":[{"name":"save"}]}`)
	for name, c := range map[string]struct {
		stateless    bool
		after        reply
		tools, pages int
	}{
		"ends a list of 2025":         {false, second, 1, 1},
		"is a cursor in 2026":         {true, second, 2, 2},
		"that starts the list again":  {true, first, 1, 2},
		"that is refused":             {true, rpcError(200, -32602, "Invalid cursor"), 1, 2},
		"that leads only to the same": {true, result(`{"tools":[],"nextCursor":""}`), 1, 2},
	} {
		withScripted(t, func(t *testing.T, s *scripted, r *rig) {
			if c.stateless {
				s.always("server/discover", result(`{"supportedVersions":["2026-07-28"]}`))
			}
			s.next("tools/list", first, c.after)
			equal(t, name+": tools", len(r.mustCatalog(t).Tools), c.tools)
			equal(t, name+": pages", s.count("tools/list"), c.pages)
		})
	}
}
