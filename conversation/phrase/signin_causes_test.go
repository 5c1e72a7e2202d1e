package phrase

import (
	"os"
	"regexp"
	"testing"

	"valet/oauthflow"
)

func TestEverySignInCodeHasItsWords(t *testing.T) {
	for file, words := range map[string]func(code string) Text{
		"reason.go":  func(code string) Text { return WhyNoLink(&oauthflow.DiscoveryError{Reason: oauthflow.Reason(code)}) },
		"verdict.go": func(code string) Text { return ResponseCauses[oauthflow.Cause(code)] },
	} {
		source, err := os.ReadFile("../../oauthflow/" + file)
		codes := regexp.MustCompile(` (?:Reason|Cause) = "(\w+)"`).FindAllSubmatch(source, -1)
		if len(codes) == 0 {
			t.Fatalf("no codes in %s (%v)", file, err)
		}
		for _, code := range codes {
			if words(string(code[1])).IsZero() {
				t.Errorf("%s has no words", code[1])
			}
		}
	}
}
