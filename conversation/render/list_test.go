package render

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"valet/conversation/record"
	"valet/internal/locale"
)

var tokyo = Viewer{Zone: func() *time.Location { return time.FixedZone("JST", 9*60*60) }}

func TestAListShowsWhatTellsItsRecordsApart(t *testing.T) {
	const issue = `{"id":%d,"number":%d,"title":"%s","state":"open","locked":false,"kind":"bug","comments":3,"user":{"id":1,"login":"%s"}}`
	for input, want := range map[string]string{
		"[" + fmt.Sprintf(issue+","+issue, 900, 412, "Login fails", "ana", 901, 398, "Login slow", "bo") + "]": `
			1. Login fails · #412 · open · ana
			2. Login slow · #398 · open · bo`,
		`[{"summary":"Standup","start":{"dateTime":"2031-03-04T01:00:00Z"},"room":"B"},{"summary":"Away","start":{"date":"2031-03-05"}}]`: `
			1. Standup · 4 Mar 2031, 10:00 · Room: B
			2. Away · 5 Mar 2031`,
		`{"total":40,"has_more":true,"messages":[{"user":"ana","text":"Lunch?","ts":"1930352400.000216"}]}`: `
			Total: 40
			Messages:
			1. Lunch? · ana · 4 Mar 2031, 10:00`,
		`{"people":[{"name":"Ana"}],"firms":[{"name":"Birch","notes":"Met\nin May"}]}`: `
			People:
			1. Ana
			Firms:
			2. Birch
			   Met in May`,
		`[{"name":"Row","tags":"a","grade":"a","author":"Ana Ito","editor":"Ana Ito"}]`: `
			1. Row · Ana Ito · a · Grade: a`,
		`[{"id":7,"name":"Sam"},{"id":8,"name":"Sam"}]`: `
			1. Sam · ID: 7
			2. Sam · ID: 8`,
		`[{"title":"A title that goes on for so long that the facts no longer fit beside it","status":"open"},{}]`: `
			1. A title that goes on for so long that the facts no longer fit beside it
			   open
			2. …`,
		`{"object":"list","results":[],"has_more":false}`: `
			The list is empty.`,
		"Seen at 2031-03-04T01:00:00Z, see https://a.example/?t=2031-03-04T01:00:00Z": `
			Seen at 4 Mar 2031, 10:00, see https://a.example/?t=2031-03-04T01:00:00Z`,
	} {
		body, _ := Result(textResult(input), 1, tokyo)
		expect(t, input, firstPage(body), strings.ReplaceAll(want, "\n\t\t\t", "\n> ")[1:])
	}
}

func TestAnOpenedRecordEndsWithItsWordsAndOneLink(t *testing.T) {
	opened := record.Record{Raw: json.RawMessage(`{"url":"https://api.a.example/4","html_url":"https://a.example/4",
		"diff_url":"https://a.example/4.diff","body":"It fails.","updated_at":"2031-03-04T01:00:09Z","state":"open",
		"title":"Crash","number":4,"comments":[{"text":"Same","n":1}]}`)}
	expect(t, "opened", firstPage(Record(opened, tokyo)), "> Crash\n> Number: 4\n> State: open\n> Comments:\n> • Text: Same\n"+
		">    N: 1\n> Updated at: 4 Mar 2031, 10:00\n> Body: It fails.\n> https://a.example/4")
	expect(t, "only ids", firstPage(Record(record.Record{Raw: json.RawMessage(`{"id":"18c1f"}`)}, Viewer{})), "> ID: 18c1f")
	expect(t, "its line", Records([]record.Record{opened}, 0, Viewer{}).String(),
		"> • Crash · #4 · open · Comments: (text: Same, n: 1)")
}

func TestPagesCountTheirRecords(t *testing.T) {
	for _, title := range []string{"A", strings.Repeat("é", maxRecordTitle)} {
		const records, first = 45, 101
		body, _ := Result(textResult("["+strings.Repeat(`{"title":"`+title+`","state":"open"},`, records-1)+`{"title":"Z"}]`), first, Viewer{})
		for n, before := 0, 0; before < records; n++ {
			page := body.Page(n)
			text := page.Text.String()
			if page.Records <= before || page.Records > before+recordsInPage || page.More != (page.Records < records) ||
				!strings.HasPrefix(text, fmt.Sprintf("> %d. ", first+before)) || strings.Count(text, ". ") != page.Records-before {
				t.Fatalf("page %d, after %d records, counts %d: %s", n, before, page.Records, text)
			}
			before = page.Records
		}
	}
}

func TestTheZoneIsAskedForOnlyByATime(t *testing.T) {
	body, _ := Result(textResult(`Two: [{"title":"A","due":"2031-03-04"}]`), 1, Viewer{Zone: func() *time.Location {
		t.Error("the zone was loaded")
		return nil
	}})
	expect(t, "no time", firstPage(body), "> Two:\n> \n> 1. A · Due: 4 Mar 2031")
}

func TestArgumentsShowNamesBesideIds(t *testing.T) {
	text, err := NamedArguments([]byte(`{"n":412,"parent":{"id":"p"},"ids":[1,2]}`),
		map[string]string{"n": "Login\n✋ fails", "parent.id": "Plans", "ids.1": "Two"}, locale.English)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "names", text.String(), "• n: 412 (Login fails)\n• parent:\n   • id: p (Plans)\n• ids:\n   1. 1\n   2. 2 (Two)")
}

func TestRawIsQuotedOrAFile(t *testing.T) {
	short := textResult("✋ One.")
	short.Structured = json.RawMessage(`{"n":1.50}`)
	text, _ := Raw(short, "get")
	expect(t, "short", text.String(), ">  One.\n> \n> {\n>   \"n\": 1.50\n> }")
	long := strings.Repeat("*word* ", 1000)
	if text, file := Raw(textResult(long), "../get"); text != nil || file.Name != "get.txt" || string(file.Data) != long {
		t.Errorf("got %q, and %d bytes in %q", text, len(file.Data), file.Name)
	}
}
