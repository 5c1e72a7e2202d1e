package doctor

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"valet/daemon/web"
	"valet/internal/config"
	"valet/internal/safehttp"
)

func TestPublicURLMustLeadToThisBot(t *testing.T) {
	served := &config.Config{}
	proxy := httptest.NewServer(web.Handler(nil, func() *config.Config { return served }, nil))
	defer proxy.Close()
	installation := Installation{Config: &config.Config{PublicURL: proxy.URL}, Running: true, HTTP: safehttp.New(safehttp.Options{}).For}

	for publicURL, want := range map[string]Verdict{proxy.URL: OK, "https://another.example": Problem} {
		served.PublicURL = publicURL
		if got := installation.publicURL(t.Context())[0]; got.Verdict != want {
			t.Errorf("a proxy to the bot of %s gives %+v", publicURL, got)
		}
	}
}

func TestOurClockIsBlamedOnlyIfNoServerAgrees(t *testing.T) {
	asked := time.Now()
	answered := asked.Add(5 * time.Minute)
	var c clocks
	c.compare(asked.Add(-time.Hour), asked, answered)
	if got := c.check(); got.Verdict != Problem {
		t.Errorf("an hour's difference gives %+v", got)
	}
	slow, _ := http.ParseTime(answered.UTC().Format(http.TimeFormat))
	c.compare(slow, asked, answered)
	if got := c.check(); got.Verdict != OK {
		t.Errorf("a slow server that agrees gives %+v", got)
	}
}
