package conversation

import (
	"fmt"
	"strings"
	"testing"
)

func TestACallCarriesAllOfItsFilesOrIsRefused(t *testing.T) {
	for files, want := range map[int]struct {
		reply string
		sent  int
	}{10: {"🧾", 10}, 11: {"at most 10 files", 0}} {
		var names, fields []string
		for i := range files {
			names = append(names, fmt.Sprintf(`"page%d"`, i))
			fields = append(fields, names[i]+`:{"type":"string","contentEncoding":"base64"}`)
		}
		schema := `{"type":"object","properties":{` + strings.Join(fields, ",") + `},"required":[` + strings.Join(names, ",") + `]}`
		chat := string(play(newWorld(t, ""), `! shape ray bind {"status":"applied"} takes `+schema+"\n"+
			"! connect alice\nalice> /call bind\n"+strings.Repeat("alice[file=image/png]>\n", files)+"alice> yes\n! ran bind\n"))
		if !strings.Contains(chat, want.reply) || strings.Count(chat, "Ynl0ZXM=") != want.sent {
			t.Errorf("with %d files:\n%s", files, chat)
		}
	}
}
