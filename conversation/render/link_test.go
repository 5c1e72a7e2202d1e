package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"valet/channel"
	"valet/conversation/phrase"
	"valet/internal/locale"
	"valet/mcpclient"
)

func TestOrdinaryLinksArriveUnchanged(t *testing.T) {
	for _, link := range []string{
		"https://wiki.example/wiki/Heron_(bird)",
		"https://code.example/a/blob/main/_b_/__init__.py#L16",
		"https://archive.example/web/*/http://a.example/*/b",
		"https://video.example/watch?v=_a-b_",
		"https://cdn.example/a.mp4?Policy=e30_&Signature=~a~b~~c~~d__&Key-Pair-Id=K1",
		"https://blob.example/a.png?se=2030-01-01T00%3A00%3A00Z&copy=1&reg;x&sig=a%2Bb/c%3D",
		"https://files.example/a?X-Amz-Security-Token=" + strings.Repeat("aB3%2F", 500),
		"http://localhost:8080/_a_/b", "http://[::1]:80/_a_?b[]=1", "https://wiki.example/Köln/_Dom_/x", "app.example/_a_/b",
		"https://logs.example/#/view?_g=(time:(from:now-1h))&_a=(columns:!(_source))",
		"https://shop.example/stores?state=CA&code=94110",
		"https://crm.example/notes?client_id=7&author=sam&authuser=1",
		"https://crm.example/authors/2?client_id=7&state=open",
		"https://pay.example/invoices/7/authorize?step=2",
		"https://api.example/export?response_type=json",
		"https://app.example/leave?redirect_uri=%2Fhome",
		"https://staff.example/people?user_code=1042",
	} {
		shown := []channel.Text{plain(Line("For more on this, see "+link+" today", 30))}
		for _, format := range []string{
			"%s", "See %s.", "(%s)", `url="%s"`, "**%s**", "- a: %s", "`%s`", "```\ncurl %s\n```", "[the page](%s)", "[%[1]s](%[1]s)",
			"|a|b|\n|-|-|\n|1|%s|", `{"url":"%s"}`, `{"name":"%s"}`, `["%s"]`, `{"%s":1}`, strings.Repeat("word ", 250) + "%s",
		} {
			if strings.Contains(link, "&reg;") && strings.Contains(format, "](") {
				continue // There it is an entity, by Markdown's own rules.
			}
			page := bodyOf(fmt.Sprintf(format, link)).Page(0).Text
			if rest := bodyOf(fmt.Sprintf(format, link)).Page(1).Text; rest != nil {
				page = append(page, rest...)
			}
			shown = append(shown, page)
		}
		arguments, _ := Arguments([]byte(`{"url":`+strconv.Quote(link)+`}`), locale.English)
		if !strings.Contains(link, "://") {
			shown = shown[1:] // Line knows an address by its scheme.
		}
		for _, text := range append(shown, arguments) {
			whole := func(part channel.Text) bool { return strings.Contains(channel.WhatsAppMarkup(part), link) }
			if !slices.ContainsFunc(channel.Split(text, 4096, utf8.RuneCountInString), whole) {
				t.Errorf("%.100s\nbecame %.200q", link, channel.WhatsAppMarkup(text))
			}
		}
	}
}

func TestSignInLinksAreWithheld(t *testing.T) {
	for _, link := range []string{
		"https://as.example/a?client_id=x&redirect_uri=y", "https://as.example/a?response_type=code%20id_token",
		"https://as.example/login/oauth/authorize?client_id=x", "https://auth.example/a?scope=b&amp;Client_ID=x",
		"https://as.example/a?client_id=x&request_uri=urn:y", "as.example/a?code_challenge=x",
		"https://as.example/oauth/authorize?oauth_token=x", "https://as.example/a?user_code=WDJB-MJHT",
		"https://as.example/device?user_code=123456", "https://go.example/?to=https%3A%2F%2Fas.example%2Fauth%3Fclient_id%3Dx",
	} {
		expect(t, link, Prose("Open "+link).String(), "Open "+phrase.LinkWithheld)
	}
}

func TestNumbersAreShownAsTheyCame(t *testing.T) {
	for input, want := range map[string]string{
		`{"valued_at":2500000000}`:             "Valued at: 2500000000",
		`{"created_at":1793716200123}`:         "Created at: 1793716200123 (3 Nov 2026, 14:30 UTC)",
		`{"seen":"2026-11-03T14:30:00.250Z"}`:  "Seen: 3 Nov 2026, 14:30 UTC",
		"412. Doors\n97. Roof\n97. Walls":      "412. Doors\n97. Roof\n97. Walls",
		"- a\n\n\t7) b\n\t9) c":                "• a\n   7. b\n   9. c",
		"Ages 1~5, 10~20":                      "Ages 1~5, 10~20",
		">50 staff":                            ">50 staff",
		"Now ~~100~~80, or (1+2)*3*4, ~~old~~": "Now ~~100~~80, or (1+2)*3*4, old",
	} {
		expect(t, input, strings.ReplaceAll(firstPage(bodyOf(input)), "> ", ""), want)
	}
	expect(t, "a version", Label("use_v4.1"), "Use v4.1")
}

func TestRawWithholdsSignInLinksAndNothingElse(t *testing.T) {
	const link, escaped = "https://as.example/a?client_id=x&redirect_uri=y", `https:\/\/as.example\/a?client_id=x\u0026redirect_uri=y`
	long := strings.Repeat("a", maxIndented) // So that it is a file, and its JSON stays on one line.
	for _, c := range []struct{ form, link string }{
		{"Open\t%s\r\nnow.\x1b " + long, link},
		{"Open %s " + long, strings.Replace(link, "_id", "_\u200bid", 1)},
		{`{"a":"x?b=\u00e9","url":"%s","z":"` + long + `"}`, link},
		{`{"note":"Open\n%s now","z":"` + long + `"}`, escaped},
	} {
		text := fmt.Sprintf(c.form, c.link)
		results := []*mcpclient.Result{{Content: []mcpclient.Content{{Type: "text", Text: text}}}}
		if text[0] == '{' {
			results = append(results, &mcpclient.Result{Structured: []byte(text)})
		}
		for _, result := range results {
			if _, file := Raw(result, "a"); string(file.Data) != fmt.Sprintf(c.form, phrase.LinkWithheld) {
				t.Errorf("%.90q became %.90q", text, file.Data)
			}
		}
	}
	short, _ := Raw(&mcpclient.Result{Structured: []byte(`["` + escaped + `"]`)}, "a")
	expect(t, "in the chat", short.String(), "> [\n>   \""+phrase.LinkWithheld+"\"\n> ]")
}

func TestRawKeepsWhatIsQuotedBesideASignInLink(t *testing.T) {
	const link = "https://as.example/a?client_id=x&redirect_uri=y"
	for _, form := range []string{
		`Found one: {"id":7,"url":"%s","state":"open"}`, `A 5" disk: {"id":7,"note":"Open %s","state":"open"}`,
		`{"id":7,"url":"%s","cut":"sh`, `Sent "{\"id\":7,\"url\":\"%s\"}"`, `<a href="%s">Open</a>`,
	} {
		text, _ := Raw(&mcpclient.Result{Content: []mcpclient.Content{{Type: "text", Text: fmt.Sprintf(form, link)}}}, "a")
		expect(t, form, text.String(), "> "+fmt.Sprintf(form, phrase.LinkWithheld))
	}
	// A quotation mark may also be part of the link.
	split := `https://as.example/a?client_id=x&a="&redirect_uri=y`
	expect(t, split, withhold(split), phrase.LinkWithheld)
	if got := withhold(split + `&b="` + link); strings.Contains(got, "client_id") {
		t.Errorf("a link before another became %q", got)
	}
}

func TestNothingOfASignInIsKeptBesideItsLink(t *testing.T) {
	const link = "https://as.example/a?response_type=code"
	for _, word := range []string{
		link + `&claims={"userinfo":{"email":null}}&client_id=x&state=s`,
		`{"url":"` + link + `","other":"https://as.example/a?client_id=x\u0026redirect_uri=y"}`,
		`{"url":"` + link + `","back":"https://app.example/callback?code=0123456789abcdef"}`,
		`{"url":"https://as.example/device?user_code=ABCD-EFGH","userCode":"ABCD-EFGH"}`,
		`{"access_token":"t","url":"` + link + `"}`,
		`{"url":"` + link + `","client_secret":"s"}`,
	} {
		text, _ := Raw(&mcpclient.Result{Content: []mcpclient.Content{{Type: "text", Text: "Sign in: " + word}}}, "a")
		expect(t, word, text.String(), "> Sign in: "+phrase.LinkWithheld)
	}
}
