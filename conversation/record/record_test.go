package record

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"valet/internal/loose"
	"valet/mcpclient"
)

func resultOf(structured string, texts ...string) *mcpclient.Result {
	r := &mcpclient.Result{}
	if structured != "" {
		r.Structured = json.RawMessage(structured)
	}
	for _, text := range texts {
		r.Content = append(r.Content, mcpclient.Content{Type: "text", Text: text})
	}
	return r
}

// describe words a list as "name: title, title", with "!" after the name of a single record.
func describe(l List) string {
	if l.Records == nil {
		return ""
	}
	var titles []string
	for _, r := range l.Records {
		titles = append(titles, r.Title())
	}
	if l.Single {
		l.Name += "!"
	}
	return l.Name + ": " + strings.Join(titles, ", ")
}

func expect(t *testing.T, input, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s\n got %q\nwant %q", input, got, want)
	}
}

func TestRecordsAreFoundInJSON(t *testing.T) {
	for input, want := range map[string]string{
		`[{"title":"A"},{"name":"B"}]`:                                                  ": A, B",
		`{"ok":true,"cards":[{"title":"A"}],"warnings":[{"message":"Slow"}]}`:           "cards: A",
		`{"summary":"Ana's diary","reminders":[{"m":5}],"items":[{"summary":"Lunch"}]}`: "items: Lunch",
		`{"data":{"team":{"tasks":{"edges":[{"cursor":"a","node":{"title":"A"}}]}}}}`:   "tasks: A",
		`{"data":[{"id":"1","attributes":{"title":"A"}}],"included":[{"name":"B"}]}`:    "data: A",
		`{"hits":{"hits":[{"_id":"x","_source":{"title":"A"}}]}}`:                       "hits: A",
		`{"people":[{"name":"A"}],"firms":[{"name":"B"}]}`:                              "people: A, B",
		`{"success":true,"result":"{\"items\":[{\"name\":\"A\"}]}"}`:                    "items: A",
		`{"total":0,"results":[]}`:                                                      "results: ",
		`{"id":"p1","title":"Film","clips":[{"title":"A"}]}`:                            "!: Film",
		`{"status":"applied","note":{"id":"n1","text":"Met"}}`:                          "note!: Met",
		`{"user":{"name":"A"},"company":{"name":"B"}}`:                                  "",
		`{"open":3,"closed":4}`:                                                         "",
		`["a",{"name":"B"}]`:                                                            "",
	} {
		expect(t, input, describe(Find(resultOf(input))), want)
	}
	failed := resultOf(`{"items":[{"name":"A"}]}`)
	failed.IsError = true
	expect(t, "an error", describe(Find(failed)), "")
	file := &mcpclient.Result{Content: []mcpclient.Content{{Type: "resource", Text: `{"name":"app","version":"1.0"}`}}}
	expect(t, "a file", describe(Find(file)), "")
}

func TestRecordsAreFoundInText(t *testing.T) {
	const article = "It is a long story. "
	for input, want := range map[string]string{
		"Two rows follow.\n\n" + `[{"town":"Porto"},{"town":"Faro"}]`:                 ": Porto, Faro",
		"Found these:\n```json\n{\"cards\": [{\"title\": \"A\"}]}\n```\nThat is all.": "cards: A",
		`Cards: [{"title":"A"}]`:                                                         ": A",
		`{"id":1,"title":"A"}` + "\n" + `{"id":2,"title":"B"}`:                           ": A, B",
		"| ID | Name |\n|---|---|\n| 7 | **A** |\n| 8 | [B](https://b.example) |":        ": A, B",
		"MsgID,UserName,Text\n1.5,ana,\"Yes, soon\"\n":                                   ": Yes, soon",
		"Yours:\n1. **A** (ID: `p_1`)\n   - Status: draft\n2. B (ID: p_2)\n\nBye.":       ": A, B",
		"- A (Starts: 9, Ends: 10) ID: x1 | Room: 2":                                     ": A",
		"ID: 1a\nSubject: A\n\nID: 1b\nSubject: B":                                       ": A, B",
		"## 1. [WEB-1](https://a.example/1)\n\n**A**\n\n- **Users**: 5\n\n## Next\n- Go": ": A",

		"NAME   LAST SEEN   STATUS\nweb    2 days ago  Up\ndb     <none>      Down": ": web, db",
		strings.Repeat("- A | By: Ana | Room: 2\n", 3) + "- B | By: Sam":            ": A, A, A, B",
		`{"day":"Mon","n":1}` + "\n" + `{"day":"Tue","n":2}`:                        ": Mon, Tue",
		`{"day":"Mon","n":1}` + "\n" + `{"left":3,"of":9}`:                          "",
		"ID: 1\nName: 件：A\n\nID：2\nName：B: C":                                       ": 件：A, B: C",
		"Nombre;Año;País\nAna;2031;Perú":                                            ": Ana",
		"- Name: \"A (old)\" (ID: 1x, Size: 2) Link: https://a.example/1":           ": A (old)",
		"班次\nG1 北京\n- 一等：有\n- 二等：无\nG3 上海\n- 一等：无\n- 二等：有":                          ": G1 北京, G3 上海",

		"TO DO  SOON\nBuy milk  today":                               "",
		"Bring:\n- milk\n- eggs":                                     "",
		"- ID: 7\n- Name: A\n- Status: open":                         "",
		"| Field | Value |\n|---|---|\n| Name | A |":                 "",
		"## Plan\nNote: soon.\n\n## Risks\nNote: few.":               "",
		"Yes, no, maybe\nOne, two, three":                            "",
		`Send {"name":"A"} to it.`:                                   "",
		strings.Repeat(article, 60) + "\n" + `[{"name":"A"}]`:        "",
		`[{"name":"A"}]` + "\n" + strings.Repeat(article, 60):        "",
		"- A (ID: 1)\n- B (ID: 2)\n\n" + strings.Repeat(article, 60): "",
	} {
		expect(t, input, describe(Find(resultOf("", input))), want)
	}
}

func TestEachBlockMayBeARecord(t *testing.T) {
	const bill = "Bill ID: b%d\nBill: 2031/%[1]d\nNo email\nTotal: 5 | By: Ana"
	parts, list := Split(resultOf("", "Two bills:", fmt.Sprintf(bill, 1), fmt.Sprintf(bill, 2)))
	expect(t, "the list", strings.TrimSpace(parts[0].Text)+describe(list), "Two bills:: 2031/1, 2031/2")
	expect(t, "a record", string(list.Records[0].Raw),
		`{"title":"2031/1","Bill ID":"b1","Bill":"2031/1","Total":"5","By":"Ana","description":"No email"}`)
}

func TestAnEscapedBarInATableStaysABar(t *testing.T) {
	const table = "| id | name |\n|---|---|\n| auth\\|7 | Ana |"
	expect(t, table, Find(resultOf("", table)).Records[0].Key(), "auth|7")
}

func TestTextThatRepeatsTheRecordsIsLeftOut(t *testing.T) {
	const structured = `{"tasks":[{"id":"a","title":"Pay rent"},{"id":"b","title":"Call Sam"}]}`
	for text, want := range map[string]string{
		"2 tasks.\n  Pay rent • id=a\n  Call Sam • id=b\n\nTwo are late.":                 "2 tasks.\n\nTwo are late.",
		"Found 2:\n" + `[{"title": "Pay rent", "id": "a"},{"id":"b","title":"Call Sam"}]`: "Found 2:",
		"tasks: [{id: a, title: Call Sam}]":                                               "",
		"Pay rent is late.":                                                               "Pay rent is late.",
		"Pay rent before you Call Sam.":                                                   "Pay rent before you Call Sam.",
		"Quota:\n" + `{"calls_left": 3}`:                                                  `Quota:{"calls_left": 3}`,
	} {
		parts, _ := Split(resultOf(structured, text))
		var got strings.Builder
		for _, part := range parts[:len(parts)-1] {
			got.WriteString(part.Text + string(part.JSON))
		}
		expect(t, text, got.String(), want)
	}
}

func TestALongWarningAfterARepeatedListingIsKept(t *testing.T) {
	warning := strings.TrimSpace(strings.Repeat("Some boards could not be read. ", 20))
	if got := withoutListing("Cards:\n- Poster\n- Banner\n\n"+warning, []string{"Poster", "Banner"}, false); !strings.HasSuffix(got, warning) {
		t.Errorf("only %q is left", got)
	}
}

func TestAViewIsWhatAPersonWouldRead(t *testing.T) {
	const piece = `{"type":"text","text":{"content":"x"},"plain_text":"%s"}`
	for input, want := range map[string]string{
		`{"url":"https://api.a.example/1","html_url":"https://a.example/1","id":900,"number":4,"title":"Crash",
		  "user":{"login":"ana","id":1,"url":"https://api.a.example/ana"},"labels":[{"id":3,"name":"bug"}],
		  "reactions":{"total":0,"up":0,"down":0},"milestone":null}`: `Crash html_url="https://a.example/1" number=4 user="ana" labels=["bug"]`,
		`{"object":"page","parent":{"type":"database_id","database_id":"d"},"properties":{
		  "Due":{"id":"a","type":"date","date":{"start":"2031-03-04","end":null}},
		  "Task":{"id":"title","type":"title","title":[` + fmt.Sprintf(piece+","+piece, "Pay ", "rent") + `]}}}`: `Pay rent Due="2031-03-04"`,
		`{"key":"OPS-7","self":"https://a.example/rest/7","fields":{"summary":"Disk","status":{"id":"3","name":"Open"},
		  "customfield_1":"0|x","description":{"type":"doc","content":[{"type":"paragraph","content":[{"type":"text","text":"Full"}]}]}}}`: `Disk key="OPS-7" status="Open" description="Full"`,
		`{"id":"18c","payload":{"headers":[{"name":"Received","value":"x"},{"name":"Subject","value":"Lease"},{"name":"From","value":"Ana"}]}}`: `Lease From="Ana"`,
		`{"summary":"Lunch","start":{"dateTime":"2031-03-04T12:00:00","timeZone":"UTC"},"etag":"1"}`:                                            `Lunch start="2031-03-04T12:00:00Z"`,
		`{"summary":"Tea","start":{"dateTime":"2031-03-04T16:00:00","timeZone":"Asia/Tokyo"}}`:                                                  `Tea start="2031-03-04T16:00:00 Asia/Tokyo"`,
		`{"properties":{"firstname":"Ana","lastname":"Ito"},"created":1930381200,"fee":{"amount":5,"currency":"EUR"}}`:                          `Ana Ito created="2031-03-04T09:00:00Z" fee="5 EUR"`,
		`{"name":"Sam","title":"Partner","customer":"cus_Q1g1o8vcGmoR32","tracking":"1Z999AA10123456784"}`:                                      `Sam title="Partner" tracking="1Z999AA10123456784"`,
		`{"title":"Plan","content":{"id":"12","status":"draft"},"excerpt":"A <b>plan</b> &amp; more"}`:                                          `Plan id="12" status="draft" excerpt="A plan & more"`,
		`{"name":"A","body":"<p>One</p><p><a href=\"https://a.example\">Two</a></p>"}`:                                                          `A body="One\nTwo (https://a.example)"`,
		`{"name":"A","body":"<p>One</p><s>Two</s>","note":"Use:\n<b>x</b>"}`:                                                                    `A body="<p>One</p><s>Two</s>" note="Use:\n<b>x</b>"`,
		`{"en_name":"Ace","text":{"kind":"Link","rule":"Once"},"a":0,"b":0,"c":0,"d":0,"e":0,"f":0,"g":0,"h":0,"i":0}`:                          `Ace text={"kind":"Link","rule":"Once"}`,
		`{"id":"note-1","text":"Met","author_name":"Ana"}`:                                                                                      `Met id="note-1" text="Met" author_name="Ana"`,
	} {
		view := Record{json.RawMessage(input)}.View()
		got := []string{view.Title}
		for _, field := range view.Fields {
			got = append(got, field.Key+"="+string(field.Value))
		}
		expect(t, input, strings.Join(got, " "), want)
	}
}

func TestWhatStandsBesideTheRecordsIsKeptUnlessItGoesWithoutSaying(t *testing.T) {
	for input, want := range map[string]string{
		`"ok":true,"total":1,"page":1,"has_more":false,"next_cursor":"c","incomplete_results":false`: "",
		`"ok":false,"total":9,"updated":0,"start":"2031-03-04","errors":["Slow"]`:                    "ok total updated start errors",
	} {
		var keys []string
		for _, field := range Find(resultOf(`{` + input + `,"items":[{"name":"A"}]}`)).About().Fields {
			keys = append(keys, field.Key)
		}
		expect(t, input, strings.Join(keys, " "), want)
	}
}

func TestFieldsKeepIdsAndSeeThroughWrappers(t *testing.T) {
	r := Record{json.RawMessage(`{"cursor":"c","node":{"id":7,"fields":{"id":8,"team":{"id":9}}}}`)}
	expect(t, "fields", string(r.Fields().Encode()), `{"cursor":"c","id":7,"team":{"id":9}}`)
	r = Record{json.RawMessage(`{"$id":{"type":"ID","value":"7"}}`)}
	expect(t, "a wrapped id", string(r.Fields().Encode()), `{"id":"7"}`)
	r = Record{json.RawMessage(`{"rank":1,"document":{"id":9}}`)}
	expect(t, "a hit", string(r.Fields().Encode()), `{"id":9,"rank":1}`)
	r = Record{json.RawMessage(`{"number":4,"document":{"id":9}}`)}
	expect(t, "a record with a number of its own", string(r.Fields().Encode()), `{"document":{"id":9},"number":4}`)
}

// A write that took the wrong one of two ids would be approved under this record's name.
func TestFieldsChooseNoIdAmongNamesakes(t *testing.T) {
	for text, want := range map[string]string{
		`[{"id":"412","@id":"/cards/412","title":"A"}]`:            "412",
		`[{"$id":"1","id":"412","title":"A"}]`:                     "412",
		`[{"$id":"412","title":"A"}]`:                              "412",
		"1. A\n   ID: 412\n   ID: 412":                             "412",
		"1. A\n   ID: 412\n   Note: see the order | ID: 9":         "",
		"1. A\n   Author: Ana | ID: 9\n   ID: 412":                 "",
		"1. A\n   ID: 412\n   Author:\n     Name: Ana\n     ID: 9": "",
	} {
		expect(t, text, loose.Text(Find(resultOf("", text)).Records[0].Fields().Get("id")), want)
	}
}

func TestKeyAndDigest(t *testing.T) {
	const was = `{"id":"a","title":"Lunch","start":"2031-03-04T12:00:00Z","updated_at":"2031-03-01T00:00:00Z","request_id":"r1"}`
	for _, c := range []struct {
		old, new            string
		sameKey, sameDigest bool
	}{
		{"03-01T00", "03-02T00", true, true},
		{"r1", "r2", true, true},
		{"T12", "T13", true, false},
		{"Lunch", "Dinner", true, false},
		{`"a"`, `"b"`, false, false},
	} {
		before, after := Record{json.RawMessage(was)}, Record{json.RawMessage(strings.Replace(was, c.old, c.new, 1))}
		if sameKey, sameDigest := before.Key() == after.Key(), before.Digest() == after.Digest(); sameKey != c.sameKey || sameDigest != c.sameDigest {
			t.Errorf("%s to %s: same key %v, same digest %v", c.old, c.new, sameKey, sameDigest)
		}
	}
	list := Find(resultOf(`[{"board_id":1,"title":"A"},{"board_id":1,"title":"B"},{"n":1},{"n":2}]`))
	var keys []string
	for _, r := range list.Records {
		keys = append(keys, r.Key())
	}
	if slices.Sort(keys); len(slices.Compact(keys)) != 4 {
		t.Errorf("records without ids share keys: %q", keys)
	}
}

func TestNextPage(t *testing.T) {
	const two, text, integer = `[{"id":"a"},{"id":"b"}]`, `{"type":"string"}`, `{"type":"integer"}`
	ten := "[" + strings.Repeat(`{"id":"a"},`, 9) + `{"id":"b"}]`
	for _, c := range []struct{ result, parameters, arguments, want string }{
		{`{"items":` + two + `,"nextCursor":"c2"}`, `"cursor":` + text, `{"q":1.50}`, `{"q":1.50,"cursor":"c2"}`},
		{`{"items":` + two + `,"next_cursor":"c3"}`, `"start_cursor":` + text, `{"start_cursor":"c2"}`, `{"start_cursor":"c3"}`},
		{`{"items":[],"response_metadata":{"next_cursor":"c2"}}`, `"after":` + text + `,"cursor":` + text, `{}`, `{"cursor":"c2"}`},
		{`{"nodes":` + two + `,"pageInfo":{"hasNextPage":true,"endCursor":"b"}}`, `"after":` + text, `{}`, `{"after":"b"}`},
		{`{"data":` + two + `,"next_page":{"offset":"ey"}}`, `"offset":` + text, `{}`, `{"offset":"ey"}`},
		{`{"data":` + two + `,"has_more":true}`, `"starting_after":` + text, `{}`, `{"starting_after":"b"}`},
		{`{"value":` + two + `,"@odata.nextLink":"https://a.example/?$skip=2&q=x"}`, `"skip":` + integer + `,"q":` + text, `{}`, `{"skip":2}`},
		{`{"startAt":2,"total":5,"issues":` + two + `}`, `"startAt":` + integer, `{"startAt":2}`, `{"startAt":4}`},
		{`{"total_count":5,"items":` + two + `}`, `"page":` + integer, `{"page":2}`, `{"page":3}`},
		{`{"total":5,"items":` + two + `}`, `"page":{"type":"integer","description":"Page (zero-based)"}`, `{}`, `{"page":1}`},
		{two, `"page":` + integer + `,"perPage":` + integer, `{"perPage":2}`, `{"perPage":2,"page":2}`},
		{two, `"page":{"type":"integer","default":0},"limit":{"type":"integer","default":2}`, `{}`, `{"page":1}`},
		{ten, `"page":` + integer, `{}`, `{"page":2}`},
		{"- A (ID: 1)\n\nNext cursor: `c2`", `"cursor":` + text, `{}`, `{"cursor":"c2"}`},

		{`{"nodes":` + two + `,"pageInfo":{"hasNextPage":false,"endCursor":"b"}}`, `"after":` + text, `{}`, ``},
		{`{"items":` + two + `,"nextCursor":"c2"}`, `"cursor":` + text, `{"cursor":"c2"}`, ``},
		{`{"items":` + two + `,"nextCursor":"c2"}`, `"q":` + text, `{}`, ``},
		{`{"items":` + two + `,"nextCursor":"c2"}`, `"after":{"type":"string","format":"date"}`, `{}`, ``},
		{`{"total_count":10,"items":` + ten + `}`, `"page":` + integer, `{}`, ``},
		{`{"total_count":5,"items":[{"id":"e"}]}`, `"page":` + integer + `,"per_page":` + integer, `{"page":3,"per_page":2}`, ``},
		{two, `"page":` + integer, `{}`, ``},
		{ten, `"start":` + text, `{}`, ``},
	} {
		result := resultOf("", c.result)
		got := Find(result).NextPage(json.RawMessage(`{"type":"object","properties":{`+c.parameters+`}}`), json.RawMessage(c.arguments))
		expect(t, c.result+" "+c.parameters, string(got), c.want)
	}
}

// FuzzRecords checks that whatever is made of a result is JSON, since it is stored and sent.
func FuzzRecords(f *testing.F) {
	for _, seed := range []string{
		`{"items":[{"id":1,"name":"A","fields":[{"name":"n"}],"d":{"type":"date","date":{"start":"2031-03-04"}}}],"next":"/?page=2"}`,
		`{"id":"a","title":{"type":"doc","content":[{"text":"x"}]},"customfield_1":"","l":[{"plain_text":"a"},[]]}`,
		"Hi:\n```json\n[{\"a\":1}]\n```", "|id|name|\n|-|-|\n|1|[a](http://b)|", "id,a,b\n1,2,3", "- a (ID: 1, b: 2) | c: 3\n\ncursor: x",
	} {
		f.Add(seed)
	}
	schema := json.RawMessage(`{"properties":{"cursor":{"type":"string"},"page":{"type":"integer"}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		list := Find(resultOf("", text))
		made := []json.RawMessage{list.NextPage(schema, json.RawMessage(`{}`)), list.About().encode()}
		for _, r := range list.Records {
			if r.Key() == "" || r.Digest() == "" {
				t.Errorf("%s has no identity", r.Raw)
			}
			made = append(made, r.Raw, r.View().encode())
		}
		for _, value := range made {
			if value != nil && !json.Valid(value) {
				t.Errorf("%s is no JSON", value)
			}
		}
	})
}
