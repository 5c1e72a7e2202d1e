package doctor

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"valet/conversation/assistant/modeltest"
	"valet/internal/config"
	"valet/internal/safehttp"
)

func TestEachModelIsTriedWithATool(t *testing.T) {
	server := httptest.NewServer(&modeltest.Model{Otherwise: func(r modeltest.Request) modeltest.Response {
		if r.Model == "toolless" && len(r.Tools) > 0 {
			return modeltest.Fail(400, "", "Tools are not supported.")(r)
		}
		return modeltest.Say("Hello")(r)
	}})
	defer server.Close()
	settings, err := config.Parse(fmt.Appendf(nil, "model: {name: good, base_url: %q, fallback: {name: toolless, base_url: %[1]q}}", server.URL))
	if err != nil {
		t.Fatal(err)
	}
	got := Installation{Config: settings, HTTP: safehttp.New(safehttp.Options{}).For}.model(t.Context())
	if len(got) != 2 || got[0].Verdict != OK || got[1].Verdict != Problem || !strings.Contains(fmt.Sprint(got[1]), "Tools are not supported.") {
		t.Errorf("got %+v", got)
	}
}
