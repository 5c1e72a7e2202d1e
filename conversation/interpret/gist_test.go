package interpret

import (
	"encoding/json"
	"testing"

	"valet/mcpclient"
)

func TestGist(t *testing.T) {
	gist := func(answer string) string {
		r := mcpclient.Result{Content: []mcpclient.Content{{Type: "text", Text: answer}}}
		if json.Valid([]byte(answer)) {
			r = mcpclient.Result{Structured: json.RawMessage(answer)}
		}
		return Gist(&Result{Result: r}).Likely
	}
	for same, pairs := range map[bool][][2]string{
		true: {
			{`{"queue":3,"fetched_at":1.5,"requestId":"a"}`, `{"requestId":"b","queue":3,"fetched_at":2.5}`},
			{"All is well as of 9:45 AM.", "All is well as of 12:00 PM."},
			{"All is well.\nGenerated on Sat 2 Jan, 23:50", "All is well.\nGenerated on Sun 3 Jan, 00:05"},
			{"[2027-01-02T09:45:00Z] up", "[2027-01-02T10:00:07Z] up"},
			{"09:45:00 up", "10:00:07 up"},
			{"Up (request id: 7f-3a, took 12 ms)", "Up (request id: c9-01, took 340 ms)"},
			{"Up. Fetched at 1798884000.25", "Up. Fetched at 1798884900.5"},
			{"Deployed 5 minutes ago", "Deployed 2 hours ago"},
			{`{"id":1,"seen":"a minute ago"}`, `{"id":1,"seen":"16 minutes ago"}`},
			{`{"id":1,"lastChecked":1798884000.5}`, `{"id":1,"lastChecked":1798884900}`},
			{
				`{"id":1,"file":"https://files.test/a.png?X-Amz-Date=1\u0026X-Amz-Signature=ab\u0026x=1"}`,
				`{"id":1,"file":"https://files.test/a.png?X-Amz-Date=2\u0026X-Amz-Signature=cd\u0026x=2"}`,
			},
		},
		false: {
			{`{"queue":3}`, `{"queue":4}`},
			{`["a"]`, `["a","b"]`},
			{`{"due_at":"2027-01-04T10:00:00Z"}`, `{"due_at":"2027-01-04T11:00:00Z"}`},
			{"As of 9:45 there are 3 jobs", "As of 10:00 there are 4 jobs"},
			{"Standup at 9:30", "Standup at 10:00"},
			{"Standup is now at 9:30", "Standup is now at 10:00"},
			{"Start: 2027-01-04T10:00:00Z", "Start: 2027-01-04T11:00:00Z"},
			{"Updated 3 rows", "Updated 4 rows"},
			{`{"id":1,"file":"https://files.test/a?sig=1"}`, `{"id":1,"file":"https://files.test/b?sig=1"}`},
			{`{"id":1,"link":"https://wiki.test/?page=1"}`, `{"id":1,"link":"https://wiki.test/?page=2"}`},
		},
	} {
		for _, pair := range pairs {
			if (gist(pair[0]) == gist(pair[1])) != same {
				t.Errorf("%q: want the same gist: %v", pair, same)
			}
		}
	}
}
