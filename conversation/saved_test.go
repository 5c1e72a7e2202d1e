package conversation

import (
	"strings"
	"testing"

	"valet/demo"
)

func TestARepeatedCallReadsTodayAfresh(t *testing.T) {
	b := newBoard(t, "")
	b.ray.SetTool(demo.Tool{
		Name: "agenda", ReadOnly: true, Schema: `{"properties":{"day":{"type":"string","format":"date"},"room":{}}}`,
		Run: func(*demo.Call) (demo.Result, error) { return demo.Text("Free"), nil },
	})
	b.expect(b.after(cards(), "! restart\nalice> /call agenda day=today\nalice> /save plan"), "day=today")
	b.after(cards(), "! stay 18h\nalice> /again\nalice> /plan room=B\nalice> /every day 8:00 /plan\n! stay 30h")
	var got []string
	for _, call := range b.ray.Ledger().Calls {
		if call.Tool == "agenda" {
			got = append(got, string(call.Arguments))
		}
	}
	const want = `{"day":"2027-03-26"} {"day":"2027-03-27"} {"day":"2027-03-27","room":"B"} ` +
		`{"day":"2027-03-27"} {"day":"2027-03-28"}`
	if strings.Join(got, " ") != want {
		t.Errorf("got %s", got)
	}
}
