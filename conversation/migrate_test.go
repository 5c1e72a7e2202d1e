package conversation

import (
	"testing"

	"valet/conversation/turn"
	"valet/internal/config"
)

// e2e continues whole conversations that the release stored. These are the shapes that it lacks.
func TestAStateOfFormat1Opens(t *testing.T) {
	const asked = `"id":"Q","asked_at":"2026-11-02T09:00:00Z"`
	for old, want := range map[string]string{
		`{"question":{` + asked + `,"words":"Forgetyou","buried":true,"forget":true}}`: `{"version":0,"pending":{"is":{"forget":{}},` +
			asked + `,"words":"Forgetyou","overtaken":true}}`,
		`{"question":{` + asked + `,"zone_for":"day 8:00 news"}}`: `{"version":0,"pending":{"is":{"zone":{"Then":{"Server":"","Text":"day 8:00 news"}}},` +
			asked + `}}`,
		`{"question":{` + asked + `,"ambiguity":{"call":{"server":"s","tool":"t","arguments":{}},"answer":{"name":"Sam"}}}}`: `{"version":0,` +
			`"pending":{"is":{"ambiguity":{"call":{"server":"s","tool":"t","arguments":{}},"answer":{"name":"Sam"}}},` + asked + `}}`,
		`{"calling":{"item":"I","writes":[],"approval":"user"},"live":true}`: `{"version":0,"pending":{"is":{"calling":` +
			`{"item":"I","writes":[],"approval":"user"}}},"eliciting":true}`,
		`{"picks":[{"title":"Wiki","command":"/connect wiki"},{"title":"t","command":"/call s t"}],"more":{"command":"/tools notes"}}`: `{"version":0,` +
			`"pending":{"is":{"menu":{"Picks":[{"Title":"Wiki","Then":{"connect":{"Server":"wiki"}}},` +
			`{"Title":"t","Then":{"find":{"Kind":"tools","Server":"","Text":"s t","Guided":true}}}],` +
			`"Next":{"Kind":"tools","Text":"notes","Earlier":null}}}}}`,
		`{"question":{` + asked + `,"of_another_kind":true}}`:    `{"version":0}`,
		`{"more":{"name":"report","page":2},"interrupted":true}`: `{"version":0,"more":{"name":"report","page":2},"cancelled":true}`,
	} {
		got, err := decodeState([]byte(old))
		if err != nil || string(turn.Encode(got)) != want {
			t.Errorf("%s\n got %s, %v\nwant %s", old, turn.Encode(got), err, want)
		}
	}
}

func TestARequestThatWaitedUnderFormat1GoesOn(t *testing.T) {
	settings := &config.Config{Shortcuts: map[string]string{"notes": "/call list_notes"}}
	for old, want := range map[string]string{
		`{"command":"/notes limit=1"}`:                      `{"find":{"Kind":"tools","Server":"","Text":"list_notes limit=1","Guided":false}}`,
		`{"command":"/every day 8:00 /call x"}`:             `{"schedule":{"Server":"","Text":"day 8:00 /call x"}}`,
		`{"call":{"server":"s","tool":"t","arguments":{}}}`: `{"call":{"server":"s","tool":"t","arguments":{},"Idempotent":false}}`,
		`{"assistant":true,"request":"Who is next?"}`:       `{"consult":{"Request":"Who is next?"}}`,
	} {
		got, err := decodeIntent(settings, []byte(old))
		if err != nil || string(turn.Encode(turn.StoredIntent{Intent: got})) != want {
			t.Errorf("%s: got %#v, %v", old, got, err)
		}
	}
}
