package feedback

import (
	"encoding/json"
	"regexp"
	"testing"
)

func TestAProblemFitsTheLiveSchema(t *testing.T) {
	key := regexp.MustCompile(`[0-9a-f-]{36}`)
	for _, c := range []struct{ schema, want string }{
		{`{"properties":{"actualBehavior":{},"expectedBehavior":{},"reproSteps":{"type":"array","items":{"type":"string"}},"idempotencyKey":{}}}`,
			`{"actualBehavior":"O","expectedBehavior":"E","idempotencyKey":"KEY","reproSteps":["1","2"]}`},
		{`{"properties":{"title":{},"description":{}}}`, `{"description":"Observed: O\nExpected: E\nSteps: 1\n2"}`},
		{`{"properties":{"summary":{"type":"string"},"feedback_kind":{"$ref":"#/$defs/Kind"}},"$defs":{"Kind":{"enum":["bug"]}}}`,
			`{"summary":"Observed: O\nExpected: E\nSteps: 1\n2"}`},
		{`{"properties":{"report":{"type":"loose.Object","properties":{"observed":{},"expected":{},"steps":{"type":"string"}}}}}`,
			`{"report":{"expected":"E","observed":"O","steps":"1\n2"}}`},
	} {
		draft, misfits := problem{Observed: "O", Expected: "E", Steps: "1\n2"}.draft(json.RawMessage(c.schema))
		if got := key.ReplaceAllString(string(draft.Values), "KEY"); got != c.want || misfits != nil {
			t.Errorf("got  %s, %v\nwant %s", got, misfits, c.want)
		}
	}
}
