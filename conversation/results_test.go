package conversation

import (
	"fmt"
	"strings"
	"testing"
)

func TestNumbersOpenTheirOwnRecordsOrSayThatTheListIsGone(t *testing.T) {
	t.Parallel()
	const takesCursor = ` takes {"type":"object","properties":{"cursor":{"type":"string"}}}`
	var large []string
	for i := range 3000 {
		large = append(large, fmt.Sprintf(`{"title":"Card %d","note":"Long enough to be too large for the ring"}`, i+1))
	}
	for _, c := range []struct{ name, result, messages, want string }{
		{"a large list", "[" + strings.Join(large, ",") + "]", "/more\n23", "*Card 23*"},
		{"the oldest page that is kept", `{"items":[{"title":"Page $N"}],"cursor":"c$N"}`, strings.Repeat("/more\n", 6) + "2", "*Page 2*"},
		{"one before it", `{"items":[{"title":"Page $N"}],"cursor":"c$N"}`, strings.Repeat("/more\n", 6) + "1", "I no longer have that list"},
	} {
		w := newWorld(t, "servers: {ray: {preset: ray, url: $RAY, tools: {read_only: [list]}}}\n")
		chat := "! shape ray list " + c.result + takesCursor + "\n! connect alice\nalice> /call list\n"
		got := string(play(w, chat+"alice> "+strings.ReplaceAll(c.messages, "\n", "\nalice> ")+"\n"))
		if last := got[strings.LastIndex(got, "alice> "):]; !strings.Contains(last, c.want) {
			t.Errorf("%s: %s", c.name, last)
		}
	}
}
