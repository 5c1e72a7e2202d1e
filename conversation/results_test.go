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

func TestTheRestOfAnOpenedRecordGoesWithTheRightToIt(t *testing.T) {
	const wide = "roles: {intern: {members: console:ian}}\nservers: {ray: {preset: ray, url: $RAY, tools: {read_only: list_memos}}}\n"
	memos := `{"memos":[{"id":"m-1","title":"Plan","body":"` + strings.Repeat("A line of it. ", 400) + `THE END"},{"id":"m-2","title":"Notes"}]}`
	for settings, shown := range map[string]bool{
		wide: true,
		strings.Replace(wide, "ian", "ian, tools: {exclude: list_memos}", 1):    false,
		strings.Replace(wide, "read_only", "exclude: list_memos, read_only", 1): false,
	} {
		w := newWorld(t, wide)
		chat := string(play(w, "! shape ray list_memos "+memos+"\n! connect ian\nian> /call list_memos\nian> 1\n"+
			"! configure "+strings.ReplaceAll(settings, "\n", `\n`)+"\nian> /more\nian> /more\nian> /more\n"))
		_, afterwards, _ := strings.Cut(chat, "ian> /more")
		if strings.Contains(afterwards, "THE END") != shown {
			t.Errorf("under %s/more gave:%s", settings, afterwards)
		}
	}
}
