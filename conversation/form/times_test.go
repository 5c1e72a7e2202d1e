package form

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"valet/internal/locale"
)

// wednesday is 19:20 on 6 January 2027 in Tokyo.
var wednesday = time.Date(2027, 1, 6, 10, 20, 0, 0, time.UTC)

// talk answers a form in turn, and returns the last line of each question or refusal, and then the arguments.
func talk(f *Form, zone string, replies ...string) string {
	var lines []string
	for f.At(wednesday, zone); f.Next() != nil && len(replies) > 0; replies = replies[1:] {
		lines = append(lines, strings.ReplaceAll(f.Next().Text.String(), "\n", " "))
		if err := f.Answer(replies[0]); err != nil {
			lines = append(lines, "refused: "+err.Error())
		}
	}
	arguments, err := f.Arguments()
	if err != nil {
		arguments = []byte(err.Error())
	}
	return strings.Join(append(lines, string(arguments)), "\n")
}

func property(name, kind, description string) string {
	return fmt.Sprintf(`%q:{"type":%q,"description":%q}`, name, kind, description)
}

func TestATimeIsWrittenAsItsFieldWantsIt(t *testing.T) {
	const moment, text = `{"type":"string","format":"date-time"}`, "string"
	for _, c := range []struct{ properties, typed, want string }{
		{`"day":{"type":"string","format":"date"}`, "Tomorrow.", `{"day":"2027-01-07"}`},
		{`"at":` + moment, "at=Next Tuesday 3pm", `{"at":"2027-01-12T15:00:00+09:00"}`},
		{`"at":` + moment, `{"at":"in 2 hours"}`, `{"at":"2027-01-06T21:20:00+09:00"}`},
		{`"at":{"type":"string","format":"time"}`, "3pm", `{"at":"15:00:00"}`},
		{`"at":{"anyOf":[` + moment + `,{"type":"string","format":"date"}]}`, "Friday", `{"at":"2027-01-08"}`},
		{`"at":{"type":"string","format":"date-time","pattern":"Z$"}`, "Friday 9am", `{"at":"2027-01-08T00:00:00Z"}`},
		{property("due_on", text, "In YYYY-MM-DD format"), `due_on="5 Jan"`, `{"due_on":"2028-01-05"}`},
		{property("day", text, "As MM/DD/YYYY"), "13 Jan", `{"day":"01/13/2027"}`},
		{property("date", text, "Date in DD/MM/YYYY format"), "5 Feb", `{"date":"05/02/2027"}`},
		{property("date", text, "The date as DD-MMM-YY"), "tomorrow", `{"date":"07-Jan-27"}`},
		{property("date", text, "M/D/YYYY"), "tomorrow", `{"date":"1/7/2027"}`},
		{property("date", text, "MMMM D, YYYY"), "5 Feb", `{"date":"February 5, 2027"}`},
		{property("date", text, "As %d.%m.%Y"), "tomorrow", `{"date":"07.01.2027"}`},
		{property("date", text, "Such as 31/12/2030"), "tomorrow", `{"date":"07/01/2027"}`},
		{property("date", text, "Such as 01/02/2030"), "tomorrow", `{"date":"tomorrow"}`},
		{property("fecha", text, "dd/mm/aaaa"), "tomorrow", `{"fecha":"07/01/2027"}`},
		{property("travel", text, "Day of travel. Write DDMMYYYY."), "tomorrow", `{"travel":"07012027"}`},
		{property("start", text, "MM/DD/YYYY hh:mm AM/PM"), "tomorrow 3pm", `{"start":"01/07/2027 03:00 PM"}`},
		{property("start", text, "(M/D/YY h:mm a)"), "tomorrow 3pm", `{"start":"1/7/27 3:00 PM"}`},
		{
			property("start", text, "DD/MM/YYYY HH:mm") + "," + property("end", text, "DD/MM/YYYY HH:mm"),
			"start=3 Apr 3pm end=4pm", `{"start":"03/04/2027 15:00","end":"03/04/2027 16:00"}`,
		},
		{property("start", text, "yyyy-MM-ddTHH:mm:ss.fffffffZ"), "tomorrow 3pm", `{"start":"2027-01-07T06:00:00.0000000Z"}`},
		{property("start", text, "yyyy-MM-dd HH:mm:ss.S"), "tomorrow 3pm", `{"start":"2027-01-07 15:00:00.0"}`},
		{property("start", text, "yyyy-MM-dd HH:mm:ss.SS"), "tomorrow 15:00:20", `{"start":"2027-01-07 15:00:20.00"}`},
		{property("start", text, "%Y-%m-%dT%H:%M:%S.%fZ"), "tomorrow 3pm", `{"start":"2027-01-07T06:00:00.000000Z"}`},
		{property("start", text, "%m/%d/%Y %I:%M %p"), "tomorrow 3pm", `{"start":"01/07/2027 03:00 PM"}`},
		{property("start", text, "Such as 31/12/2030 14:30"), "tomorrow 3pm", `{"start":"07/01/2027 15:00"}`},
		{property("start", text, "Such as 12/31/2030 2:30:00 PM"), "tomorrow 3pm", `{"start":"01/07/2027 03:00:00 PM"}`},
		{property("start", text, "DD/MM/YYYY at HH:mm"), "tomorrow 3pm", `{"start":"07/01/2027 at 15:00"}`},
		{property("start", text, "MMM d, yyyy 'at' h:mm a"), "tomorrow 3pm", `{"start":"Jan 7, 2027 at 3:00 PM"}`},
		{property("start", text, "DD.MM.YYYY - HH:mm"), "tomorrow 3pm", `{"start":"07.01.2027 - 15:00"}`},
		{property("start", text, "YYYYMMDD_HHmmss"), "tomorrow 3pm", `{"start":"20270107_150000"}`},
		{property("start", text, "YYYYMMDDHHmmss"), "tomorrow 3pm", `{"start":"20270107150000"}`},
		{property("start", text, "HH:mm DD/MM/YYYY"), "tomorrow 3pm", `{"start":"15:00 07/01/2027"}`},
		{property("start", text, "Such as 31/12/2030 at 14:30"), "tomorrow 3pm", `{"start":"07/01/2027 at 15:00"}`},
		{property("start", text, "YYYY-MM-DD HH:mm:ss+00:00"), "tomorrow 3pm", `{"start":"2027-01-07 06:00:00+00:00"}`},
		{property("start", text, "YYYY-MM-DD HH:mm:ss ±hh:mm"), "tomorrow 3pm", `{"start":"2027-01-07 15:00:00 +09:00"}`},
		{property("start", text, "%Y-%m-%d %H:%M:%S%z"), "tomorrow 3pm", `{"start":"2027-01-07 15:00:00+0900"}`},
		{property("start", text, "yyyy-MM-dd HH:mm:ssXXX"), "tomorrow 3pm", `{"start":"2027-01-07 15:00:00+09:00"}`},
		{property("start", text, "YYYY-MM-DDTHH:mm:ss+0000"), "tomorrow 3pm", `{"start":"2027-01-07T06:00:00+0000"}`},
		{property("start", text, "Such as 2030-12-31 14:30:00-05:00"), "tomorrow 3pm", `{"start":"2027-01-07 15:00:00+09:00"}`},
		{property("start", text, "Such as 2030-12-31 14:30:00Z"), "tomorrow 3pm", `{"start":"2027-01-07 06:00:00Z"}`},
		{property("start", text, "YYYY-MM-DD HH:mm GMT"), "tomorrow 3pm", `{"start":"2027-01-07 06:00"}`},
		{property("slot", text, "As YYYY-MM-DD HH:mm"), "Friday 9am UTC", `{"slot":"2027-01-08 18:00"}`},
		{property("time", text, "The time, such as 14:30"), "5pm", `{"time":"17:00"}`},
		{property("opens", text, "HH:MM"), "5pm", `{"opens":"17:00"}`},
		{property("at", text, "ISO 8601, in UTC"), "Friday 9am", `{"at":"2027-01-08T00:00:00Z"}`},
		{property("at", text, "ISO 8601 without a time zone"), "Friday 9am", `{"at":"2027-01-08T09:00:00"}`},
		{property("sent", "integer", "Milliseconds since the epoch"), "now", `{"sent":1799230800000}`},
		{property("post_at", text, "Unix timestamp"), "in 1 minute", `{"post_at":"1799230860"}`},
		{property("oldest", text, `Such as "1700000000.000100"`), "in 1 minute", `{"oldest":"1799230860"}`},
		{property("startDate", text, ""), "tomorrow", `{"startDate":"2027-01-07"}`},
		{property("since", text, "RFC 3339"), "Friday", `{"since":"2027-01-01T00:00:00+09:00"}`},
		{property("before", text, "RFC 3339"), "2027-02-01", `{"before":"2027-02-01T00:00:00+09:00"}`},
		{`"timeMax":` + moment, "next week", `{"timeMax":"2027-01-17T23:59:59+09:00"}`},
		{
			`"start":` + moment + `,"end":` + moment + `,"timeZone":{}`, "end=4pm start=Friday 3pm timeZone=Europe/Berlin",
			`{"end":"2027-01-08T16:00:00+01:00","start":"2027-01-08T15:00:00+01:00","timeZone":"Europe/Berlin"}`,
		},
		{
			`"slots":{"type":"array","description":"ISO 8601 times","items":{"type":"string"}}`, "March 4, 2031, 15:00, today 9pm",
			`{"slots":["2031-03-04T15:00:00+09:00","2027-01-06T21:00:00+09:00"]}`,
		},
		{
			`"tasks":{"type":"array","items":{"type":"object","properties":{"title":{},"dueDate":{"type":"string"}}}}`,
			"tasks=\"title=Friday dueDate=Friday\"", `{"tasks":[{"title":"Friday","dueDate":"2027-01-08"}]}`,
		},
		{
			`"start":{"properties":{"date":{"type":"string","format":"date"},"dateTime":` + moment + `,"timeZone":{}}}`,
			"start=Friday 9am", `{"start":{"dateTime":"2027-01-08T09:00:00+09:00"}}`,
		},

		// What is valid, or is the server's to read, stays as it is.
		{property("day", text, "As DD/MM/YYYY"), "03/04/2031", `{"day":"03/04/2031"}`},
		{property("since", text, "ISO 8601 time"), `{"since":"2027-02-01"}`, `{"since":"2027-02-01"}`},
		{property("since", text, "ISO 8601 time"), "2027-02-01T10:00:00", `{"since":"2027-02-01T10:00:00"}`},
		{property("since", text, "ISO 8601 time"), "now-1h", `{"since":"now-1h"}`},
		{property("since", text, "ISO 8601 time"), `"ever"`, `{"since":"ever"}`},
		{property("since", text, "ISO 8601 time. Use 'now' for open ones."), "now", `{"since":"now"}`},
		{property("since", text, "ISO 8601 time"), "since=`Friday`", `{"since":"Friday"}`},
		{property("since", "integer", "Unix time"), "12", `{"since":12}`},
		{property("due_date", text, "The date, in natural language"), "Friday 9am", `{"due_date":"Friday 9am"}`},
		{property("date", text, "2027-01-01, or words such as 'next week'"), "Friday", `{"date":"Friday"}`},
		{property("query", text, "Such as after:2027-01-01"), "tomorrow", `{"query":"tomorrow"}`},
		{property("time", text, "An ISO 8601 duration"), "3pm", `{"time":"3pm"}`},
		{property("since", text, "A relative time, such as '5m'"), "2 hours ago", `{"since":"2 hours ago"}`},
		{property("post_ts", text, `The post's timestamp, such as "1700000000.000100"`), "now", `{"post_ts":"now"}`},
		{property("start_time", text, "The start time"), "09:30", `{"start_time":"09:30"}`},
		{property("date", text, "The date"), `{"date":"03/04/2031"}`, `{"date":"03/04/2031"}`},
		{property("date", text, "The date as DD-MMM-YY"), "04-Mar-31", `{"date":"04-Mar-31"}`},
		{property("day", text, "Day of the week"), "Monday", `{"day":"Monday"}`},
		{property("to", text, "Who gets it"), "May", `{"to":"May"}`},
		{`"number":{"type":"integer"}`, "#412", `{"number":412}`},
		{`"inputs":{"type":"object","properties":{}}`, "inputs.region=north", `{"inputs":{"region":"north"}}`},
	} {
		f, err := Parse([]byte(`{"properties":{`+c.properties+`}}`), c.typed, locale.English)
		if err != nil {
			t.Errorf("%s: %v", c.typed, err)
		} else if got := talk(f, "Asia/Tokyo"); got != c.want {
			t.Errorf("%s for %s\n got %s\nwant %s", c.typed, c.properties, got, c.want)
		}
	}
}

func TestWhatATimeLacksIsAskedFor(t *testing.T) {
	event := []byte(`{"required":["title","start"],"properties":{"title":{"type":"string"},
		"start":{"type":"string","description":"ISO 8601 time"},"day":{"type":"string","format":"date"}}}`)
	const start = `"start":"2027-01-07T15:00:00+09:00"`
	for _, c := range []struct {
		typed, zone string
		replies     []string
		want        []string // In the transcript, in order.
	}{
		{"title=A start=tomorrow 3pm", "", []string{"Mars", "Tokyo"}, []string{"Which time zone", "refused: I don't know", start}},
		{"title=A start=in 1 hour day=1 Feb 2030", "", nil, []string{`"2027-01-06T11:20:00Z","day":"2030-02-01"`}},
		{"title=A start=tomorrow", "Tokyo", []string{"soon", "3", "2"}, []string{
			"At what time on Thu 7 Jan 2027?", "refused: “soon”", "1. 7 Jan 2027 03:00 2. 7 Jan 2027 15:00", start,
		}},
		{"title=A start=tomorrow at 3", "Tokyo", []string{"4pm", "3pm"}, []string{"refused: “4pm” is not one of", start}},
		{"title=A start=Friday", "Tokyo", []string{"Thursday 3pm"}, []string{start}},
		{"title=A start=7/1 3pm", "Tokyo", []string{"7 Jan"}, []string{"1. 7 Jan 2027 15:00 2. 1 Jul 2027 15:00", start}},
		{"title=A start=Friday 7 Jan 3pm", "Tokyo", []string{"7 Jan 3pm"}, []string{"is a Thursday", start}},
		{"title=A start=Friday", "Tokyo", []string{"back", "whenever", "tomorrow 3pm"}, []string{
			"At what time", "such as tomorrow 3pm", "refused: “whenever” won't do", "put it in quotes", `{"title":"A",` + start,
		}},
	} {
		rest := talk(parsed(t, event, c.typed), c.zone, c.replies...)
		whole := rest
		for _, want := range c.want {
			var found bool
			if _, rest, found = strings.Cut(rest, want); !found {
				t.Errorf("%s: no %s in\n%s", c.typed, want, whole)
				break
			}
		}
	}
}

func TestATimeAloneKeepsTheDayThatItAmends(t *testing.T) {
	for typed, want := range map[string]string{
		"at=9am":        "2027-03-05T09:00:00+09:00",
		"at=9":          "2027-03-05T21:00:00+09:00",
		"at=Friday 9am": "2027-01-08T09:00:00+09:00",
	} {
		f := parsed(t, deal, "note=A investor=B at=2027-03-04T20:00:00Z")
		if err := f.Amend(typed, nil); err != nil {
			t.Fatal(err)
		}
		if got := talk(f, "Tokyo", "2"); !strings.Contains(got, want) {
			t.Errorf("%s gave %s", typed, got)
		}
	}
}

func TestAReadTakesADayForTheEndsOfItsRangeAndReadsItAfresh(t *testing.T) {
	f := parsed(t, []byte(`{"properties":{"start":{"format":"date-time"},"end":{"format":"date-time"}}}`), "start=today end=today")

	got, err := ReadAfresh(f.Values, wednesday.AddDate(0, 0, 2), "UTC")

	if want := `{"start":"2027-01-08T00:00:00Z","end":"2027-01-08T23:59:59Z"}`; !f.HasTypedTimes() || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
