package interpret

import (
	"encoding/json"
	"fmt"
	"reflect"
	"testing"

	"valet/internal/locale"
	"valet/mcpclient"
)

func TestAnAmbiguityPrefersACandidatesID(t *testing.T) {
	tool := mcpclient.Tool{Schema: json.RawMessage(`{"properties":{"investor":{},"investor_id":{},"note":{}}}`)}
	call := json.RawMessage(`{"investor":"sam","note":"Hello"}`)

	a := ReadAmbiguity(tool, call, structured(`{"question":"Which?","matches":[{"id":12,"name":"Sam Ortiz"},"Sam Whitlock"]}`), locale.English).Likely

	var got []string
	for _, c := range a.Candidates {
		key, value := c.Fill(tool, a.Argument)
		got = append(got, key+"="+value)
	}
	if want := []string{"investor_id=12", "investor=Sam Whitlock"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheArgumentInDoubt(t *testing.T) {
	tool := mcpclient.Tool{Schema: json.RawMessage(`{"properties":{"investor":{},"note":{}}}`)}
	for _, c := range []struct{ investor, note, result, want string }{
		{"Sam", "hi", `{"question":"Sam Ortiz or Sam Whitlock?"}`, "investor"},
		{"Sam", "hi", `{"question":"Which Sam is the note for?"}`, "investor"},
		{"Sam", "hi", "Status: needs_resolution\nWhich Sam?", "investor"},
		{"KC", "Falcon", `{"question":"Which investor?","candidates":["Kestrel Capital","Falcon Partners"]}`, "investor"},
		{"KC", "Falcon", `{"question":"Kestrel Capital or Falcon Partners?","candidates":["Kestrel Capital","Falcon Partners"]}`, ""},
		{"KC", "hi", `{"candidates":[{"investorId":1,"name":"Kestrel"}]}`, "investor"},
		{"KC", "hi", `{"questions":[{"field":"Note","question":"Say more?"}]}`, "note"},
		{"KC", "hi", `{"results":[{"status":"needs_resolution","question":"Who is KC?"}]}`, "investor"},
	} {
		call := fmt.Appendf(nil, `{"investor":%q,"note":%q}`, c.investor, c.note)
		if got := ReadAmbiguity(tool, call, returned(c.result), locale.English).Likely.Argument; got != c.want {
			t.Errorf("%s: got %q, want %q", c.result, got, c.want)
		}
	}
}

func TestNamesakesAreToldApart(t *testing.T) {
	a := ReadAmbiguity(mcpclient.Tool{}, nil, structured(`{"candidates":[
		{"id":"i1","name":"Kestrel","kind":"fund","city":"Oslo"},{"id":"i2","name":"Kestrel","kind":"fund","city":"Rome"}]}`), locale.English).Likely
	named := a.Named("Rome")
	if len(a.Named("kestrel")) != 2 || len(named) != 1 || named[0].Label != "Kestrel (city: Rome)" {
		t.Fatalf("got %+v", a.Candidates)
	}
	if key, value := named[0].Fill(mcpclient.Tool{}, "investor"); key != "investor" || value != "i2" {
		t.Errorf("got %s=%s", key, value)
	}
}
