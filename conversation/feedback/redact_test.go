package feedback

import (
	"encoding/json"
	"fmt"
	"testing"

	"valet/internal/loose"
)

func TestRedactHidesWhatIsPrivateAndKeepsTheRest(t *testing.T) {
	got := redact(json.RawMessage(`{"count":12345678901234567890,"idempotency_key":"0123456789abcdef0123456789abcdef",` +
		`"steps":["Open https://x.test/a?code=abc","Bearer abc.def","sk-abcdefghijklmnopqrstuvwx","call get_fundraising_context on 2027-01-02"]}`))
	want := `{"count":12345678901234567890,"idempotency_key":"0123456789abcdef0123456789abcdef",` +
		`"steps":["Open https://x.test/a[redacted]","[redacted]","[redacted]","call get_fundraising_context on 2027-01-02"]}`
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestRedactKnowsHowPeopleWrite(t *testing.T) {
	for text, want := range map[string]string{
		"call 07700 900123 or (415) 555-0100":   "call [redacted] or [redacted]",
		"my password is hunter2":                "my [redacted]",
		"it says the token is expired":          "",
		"on 2027-01-15 10:30 I saw 1,500 of 20": "",
		"12345678-1234-4234-8234-123456789012":  "",
	} {
		if want == "" {
			want = text
		}
		if got := loose.Text(redact(fmt.Appendf(nil, "%q", text))); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
