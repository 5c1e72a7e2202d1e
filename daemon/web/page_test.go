package web

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"valet/internal/locale"
)

func TestOnlyAnHTTPSLinkBecomesAButton(t *testing.T) {
	for link, want := range map[string]string{
		`https://chat.test/?a="b"&c`: `href="https://chat.test/?a=&#34;b&#34;&amp;c"`,
		"javascript:alert(1)":        "Copy the code",
		"data:text/html,https://":    "Copy the code",
		"":                           "Copy the code",
	} {
		w := httptest.NewRecorder()
		page{Code: "SIGNIN-1234-5678", ChatLink: link, status: http.StatusOK}.write(w, locale.English, locale.English)
		if body := w.Body.String(); !strings.Contains(body, want) || strings.Contains(body, "href") != strings.Contains(want, "href") {
			t.Errorf("%q: want %s in %s", link, want, body)
		}
	}
}
