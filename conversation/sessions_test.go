package conversation

import (
	"fmt"
	"strings"
	"testing"

	"valet/storage"
	"valet/storage/storagetest"
)

func (w *world) storedSessions() (count int) {
	pool, _ := storagetest.SQL(w.t, w.storage, storage.RecordsFile)
	defer pool.Close()
	if err := pool.QueryRow(`SELECT count(*) FROM mcp_sessions`).Scan(&count); err != nil {
		w.t.Fatal(err)
	}
	return count
}

func TestStoredSession(t *testing.T) {
	const (
		signedIn = "! connect alice\n! restart\n"
		open     = "! tools open\nalice> /tools\n! restart\n"
		call     = "alice> /call search_investors query=health\n"
		forget   = "alice> /forget\nalice> yes\n"
	)
	for name, c := range map[string]struct {
		script           string
		stored, atServer int
	}{
		"goes on after a restart":            {signedIn + call + "! sweep\n! restart\n" + call, 1, 1},
		"goes on without a sign-in":          {open + call, 1, 1},
		"is replaced if it is damaged":       {signedIn + "! damage mcp_sessions TRUE\n" + call + "! restart\n" + call, 1, 2},
		"ends with /disconnect":              {signedIn + "alice> /disconnect\n", 0, 0},
		"ends with /disconnect, if open":     {open + "alice> /disconnect\n", 0, 0},
		"ends with /forget":                  {signedIn + forget, 0, 0},
		"ends with /forget, if open":         {open + forget, 0, 0},
		"gives way to that of a new sign-in": {signedIn + "! connect alice\n", 1, 1},
		"is deleted with a revoked sign-in":  {signedIn + "! revoke alice\n! stay 1h\n" + call, 0, 1},
		"is deleted when its server moves":   {signedIn + "! configure servers: {ray: $CLUESO}\n! sweep\n", 0, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, "")
			said := play(w, c.script)
			if stored, live := w.storedSessions(), w.ray.Sessions(); stored != c.stored || live != c.atServer {
				t.Errorf("%d stored and %d at the server, want %d and %d:\n%s", stored, live, c.stored, c.atServer, said)
			}
		})
	}
}

func TestServersAtOneAddressEachHaveTheirOwnContext(t *testing.T) {
	w := newWorld(t, "")
	keyed := func(person string) string {
		return fmt.Sprintf("{url: $RAY, headers: {Authorization: Bearer %s}, context: {call: get_fundraising_context}}",
			w.ray.Token(person))
	}
	w.configure("model: {base_url: $MODEL, name: scripted}\n" +
		"servers: {east: " + keyed("erin") + ", west: " + keyed("wes") + "}\n")
	const ask = "! model says Hello.\nalice> Hello\n"
	said := play(w, "alice> /connect east\n"+ask+"alice> /connect west\n"+ask)
	requests := w.model.Requests()
	_, west, _ := strings.Cut(requests[len(requests)-1].Body, "current context on west")
	if !strings.Contains(west, "Wes") || strings.Contains(west, "Erin") {
		t.Errorf("west's context is %s, after:\n%s", west, said)
	}
}
