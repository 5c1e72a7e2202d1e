package interpret

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"valet/internal/config"
	"valet/mcpclient"
)

func presetContext(t *testing.T, preset string) config.Context {
	t.Helper()
	settings, err := config.Parse(nil)
	if err != nil {
		t.Fatal(err)
	}
	return settings.Servers[preset].Context
}

func structured(value string) *Result {
	return &Result{Result: mcpclient.Result{Structured: json.RawMessage(value)}}
}

// returned makes a result of JSON, or else of prose.
func returned(value string) *Result {
	if json.Valid([]byte(value)) {
		return structured(value)
	}
	return &Result{Result: mcpclient.Result{Content: []mcpclient.Content{{Type: "text", Text: value}}}}
}

func TestTheAccountIsFoundUnderLikelyNames(t *testing.T) {
	for _, c := range []struct{ preset, context, person, name string }{
		{"ray", `{"person":{"name":"Alice"},"company":{"id":7,"name":"Heron"}}`, "Alice", "Heron"},
		{"ray", `{"data":{"userName":"Alice","company_name":"Heron","company_id":7}}`, "Alice", "Heron"},
		{"ray", `{"me":"Alice","currentTeam":"Heron"}`, "Alice", "Heron"},
		{"ray", `{"person":"Alice","company":null}`, "Alice", ""},
		{"clueso", `{"workspaces":[{"id":1,"name":"A"},{"id":2,"name":"B","isActive":true}]}`, "", "B"},
		{"clueso", `{"activeWorkspaceId":"a","items":[{"id":"a","name":"A"},{"id":"b","name":"B"}]}`, "", "A"},
		{"ray", `{"person":{"id":1,"first_name":"Alice","last_name":"Ng"},"company":{"id":2,"legal_name":"Heron","stage":"seed"}}`, "Alice Ng", "Heron"},
		{"ray", `{"firm":"Heron","rules":[{"name":"Notes"}]}`, "", ""},
		{"clueso", `{"data":[{"workspaceId":1,"workspaceName":"A"},{"workspaceId":2,"workspaceName":"B","isActive":true}]}`, "", "B"},
		{"clueso", `[{"id":"a","name":"Only"}]`, "", "Only"},
		{"clueso", `[{"id":"a","name":"A","active":true},{"id":"b","name":"B","active":true}]`, "", ""},
	} {
		if a := ReadAccount(presetContext(t, c.preset), structured(c.context)).Likely; a.Person != c.person || a.Name != c.name {
			t.Errorf("%s gave %q of %q, want %q of %q", c.context, a.Person, a.Name, c.person, c.name)
		}
	}
}

func TestTheFingerprintFollowsWhatAnApprovalRestsOn(t *testing.T) {
	for _, c := range []struct {
		before, after string
		same          bool
	}{
		{`{"me":"B","company":"A","role":"x","policy":"y","investors":1}`, `{"investors":2,"me":"B","company":"A","role":"x","policy":"y"}`, true},
		{`{"company":"A","rules":"Act"}`, `{"company":"A","rules":"Suggest"}`, false},
		{`{"me":{"last_seen":1},"traceId":"a"}`, `{"me":{"last_seen":2},"traceId":"b"}`, true},
		{`{"company":{"name":"A","updatedAt":1}}`, `{"company":{"name":"A","updatedAt":2}}`, true},
		{`{"company_name":"A","company_id":1}`, `{"company_name":"A","company_id":2}`, false},
		{`{"company":"A","permissions":["read"]}`, `{"company":"A","permissions":["read","write"]}`, false},
		{`{"company":"A","capture_rules":{"mode":"Act"}}`, `{"company":"A","capture_rules":{"mode":"Suggest"}}`, false},
		{`{"company":{"id":9007199254740993}}`, `{"company":{"id":9007199254740992}}`, false},
		// With the company under a name that we do not know, everything but timestamps counts.
		{`{"person":"Alice","firm":"A"}`, `{"person":"Alice","firm":"B"}`, false},
		{`{"firm":"A","generated_at":1,"seen":"2027-01-01T10:00:00Z"}`, `{"firm":"A","generated_at":2,"seen":"2027-01-01T10:05:00Z"}`, true},
	} {
		rules := presetContext(t, "ray")
		if same := ReadAccount(rules, structured(c.before)).Likely.Fingerprint == ReadAccount(rules, structured(c.after)).Likely.Fingerprint; same != c.same {
			t.Errorf("%s and %s: same = %v", c.before, c.after, same)
		}
	}
}

func TestAContextInProseIsShownAndWatched(t *testing.T) {
	read := func(text string) Account {
		return ReadAccount(presetContext(t, "ray"), &Result{Result: mcpclient.Result{Content: []mcpclient.Content{{Type: "text", Text: text}}}}).Likely
	}
	heron := read("You are Alice of Heron Labs.")
	if d := heron.Details; len(d) != 1 || d[0].Label != "context" || d[0].Value != "You are Alice of Heron Labs." {
		t.Errorf("details are %v", heron.Details)
	}
	if heron.Fingerprint == read("You are Alice of Osprey Inc.").Fingerprint {
		t.Error("another company has the same fingerprint")
	}
}

func TestAPresetsContextNamesThePersonAndIgnoresCounters(t *testing.T) {
	for name, shape := range map[string]string{
		"github":  `{"login":%q,"id":7,"details":{"name":"Ann","followers":%d}}`,
		"todoist": `{"type":"user_info","userId":"7","fullName":"Ann","email":%q,"completedToday":%d}`,
	} {
		read := func(person string, counter int) Account {
			return ReadAccount(config.PresetNamed(name).Context, returned(fmt.Sprintf(shape, person, counter))).Likely
		}
		ann := read("ann", 1)
		if ann.Person != "ann" || len(ann.Details) > 0 {
			t.Errorf("%s: read %+v", name, ann)
		}
		if ann.Fingerprint != read("ann", 2).Fingerprint || ann.Fingerprint == read("bob", 1).Fingerprint {
			t.Errorf("%s: the fingerprint does not follow the person alone", name)
		}
	}
}

func TestWordsAreNoProofOfASwitch(t *testing.T) {
	for result, want := range map[string]bool{
		`{"ok":true,"upgrade_required":true}`:       false,
		`{"success":true}`:                          true,
		`{"ok":true,"id":"w2","name":"No Limits"}`:  true,
		`{"active_workspace":{"id":"w2"}}`:          true,
		`{"active_workspace":{"id":"w1"}}`:          false,
		`{"workspace":{"id":"w2"}}`:                 false,
		`{"ok":true,"message":"Needs a paid seat"}`: false,
		`{"ok":true,"switched":false}`:              false,
		`Switched to No Limits.`:                    false,
	} {
		if got := ConfirmsSwitch(returned(result), Workspace{ID: "w2", Name: "No Limits"}).Likely; got != want {
			t.Errorf("%s: got %v", result, got)
		}
	}
}

func TestNoMembership(t *testing.T) {
	for status, want := range map[string]bool{"noMembership": true, "error": true, "active": false} {
		if got := LacksMembership(presetContext(t, "ray"), structured(`{"status":"`+status+`"}`)).Likely; got != want {
			t.Errorf("the status %s: got %v", status, got)
		}
	}
	for context, want := range map[string]bool{
		`{"person":"Alice","company":null}`:                 true,
		`{"data":{"company":{"id":null,"name":""}}}`:        true,
		`{"code":"NO_MEMBERSHIP"}`:                          true,
		`{"error":{"code":7}}`:                              true,
		`{"company":"Heron","reason":"no access to decks"}`: false,
		`Error: who are you?`:                               true,
		`You are not a member of any team.`:                 true,
		`{"person":"Alice","firm":"Heron"}`:                 false,
		`{"person":{"team":null},"firm":"Heron"}`:           false,
		`{"company":null,"team":{"name":"No Access"}}`:      false,
	} {
		if got := LacksMembership(presetContext(t, "ray"), returned(context)).Likely; got != want {
			t.Errorf("%s: got %v", context, got)
		}
	}
}

func TestAPersonsKeyIsNeverTheirName(t *testing.T) {
	key := func(context string) string {
		return ReadAccount(presetContext(t, "ray"), structured(context)).Likely.PersonKey
	}
	if key(`{"person":{"name":"Alice"}}`) != "" || key(`{"user_name":"Alice"}`) != "" {
		t.Error("a name gave a key")
	}
	if id := key(`{"person":{"id":7,"name":"Alice"}}`); id == "" || id != key(`{"person":"Al","person_id":7}`) || id == key(`{"person":{"id":8,"name":"Alice"}}`) {
		t.Error("the key does not follow the id")
	}
	if mail := key(`{"me":{"email":"a@x.test"}}`); mail == "" || mail != key(`{"user_email":"A@x.test"}`) {
		t.Error("the key does not follow the email")
	}
}

func TestWhatCountsAsAChange(t *testing.T) {
	read := func(shape, value string) Account {
		return ReadAccount(presetContext(t, "ray"), returned(strings.ReplaceAll(shape, "$", value))).Likely
	}
	for _, c := range []struct{ shape, values, want string }{
		{`{"company":"A","rules":"$"}`, "Suggest Act Act", "rules"},
		{`{"company":"A","role":"$","n":1}`, "admin admin guest", "permissions"},
		{`{"company":{"name":"A","ticket":"$"}}`, "a b c", ""},
		{`{"company":{"name":"$"}}`, "A B C", "account"},
		{`{"company":"A","person":{"id":"$"}}`, "a b c", "person"},
		{`You act for Heron. Reference: $`, "a b c", ""},
		{`You act for $`, "Heron,1 Osprey,2 Osprey,3", "context"},
	} {
		values := strings.Fields(c.values)
		change := Compare(read(c.shape, values[0]), read(c.shape, values[1]), read(c.shape, values[2]), nil).Likely
		if got := strings.Join(change.Topics, " "); got != c.want {
			t.Errorf("%s with %s: got %q, want %q", c.shape, c.values, got, c.want)
		}
	}

	// A clock that holds still between two reads costs one more question, and no more.
	const clock = `{"company":"A","clock":$}`
	first := Compare(read(clock, "1"), read(clock, "2"), read(clock, "2"), nil).Likely
	if !slices.Equal(first.Topics, []string{"clock"}) {
		t.Fatalf("got %+v", first)
	}
	changed := Compare(read(clock, "2"), read(clock, "3"), read(clock, "3"), first.Drifted).Likely
	if changed.Topics != nil {
		t.Errorf("%v changed again", changed.Topics)
	}
}
