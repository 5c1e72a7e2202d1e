package turn

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"valet/conversation/action"
	"valet/internal/config"
	"valet/mcpclient"
)

func TestEveryReasonOfTheMCPClientIsWorded(t *testing.T) {
	source, err := os.ReadFile("../../mcpclient/reasons.go")
	declared := regexp.MustCompile(`Reason = "(.+)"`).FindAllStringSubmatch(string(source), -1)
	if len(declared) == 0 {
		t.Fatal("found no reasons", err)
	}
	for _, match := range declared {
		failure := &mcpclient.Error{Reason: mcpclient.Reason(match[1]), Value: "7"}
		got := Describe(&action.Error{Server: &config.Server{}, Err: failure}).String()
		if want := "\n> " + strings.Replace(match[1], "%s", "7", 1); !strings.HasSuffix(got, want) {
			t.Errorf("%q does not end in %q", got, want)
		}
	}
}
