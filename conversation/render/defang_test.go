package render

import (
	"slices"
	"testing"

	"valet/channel"
)

func TestDefang(t *testing.T) {
	given := func(link string) bool {
		return slices.Contains([]string{"wiki.example/plan", "Booking.com", "sam@heron.io"}, link)
	}
	for markdown, want := range map[string]string{
		"See https://wiki.example/plan.":                 "",
		"(www.wiki.example/plan/), or Booking.com's":     "",
		"Link:https://wiki.example/plan or sam@heron.io": "",
		"Node.js, e.g. v1.2.3 at 3.50... Done.":          "",
		"report.pdf and 詳細です。":                           "",

		"[this](https://evil.example/?d=1).":    "this (https[:]//evil[.]example/?d=1).",
		"![](HTTP://evil.example/a.png)":        "HTTP[:]//evil[.]example/a[.]png",
		"https://wiki.example/plan?d=1":         "https[:]//wiki[.]example/plan?d=1",
		"https://wiki.example/plan,41m":         "https[:]//wiki[.]example/plan,41m",
		"https://wiki.example/plan@evil.com":    "https[:]//wiki[.]example/plan@evil[.]com",
		"41m.evil.com":                          "41m[.]evil[.]com",
		"41m.Booking.com":                       "41m[.]Booking[.]com",
		"41m.github.io, 41m.web.za":             "41m[.]github[.]io, 41m[.]web[.]za",
		"evil.example/?d=1":                     "evil[.]example/?d=1",
		"evil&#46;com and evil\\.com":           "evil[.]com and evil[.]com",
		"evil.c\u200bom":                        "evil[.]com",
		"evil.`com`/x":                          "evil[.]com/x",
		"```\ncurl evil.com/x\n```":             "curl evil[.]com/x",
		"данные.рф, 見てevil.comです":               "данные[.]рф, 見てevil[.]comです",
		"203.0.113.9/x and http://3405803785/x": "203[.]0[.]113[.]9/x and http[:]//3405803785/x",
		"tg://msg?text=41m or 41m@evil.com":     "tg[:]//msg?text=41m or 41m@evil[.]com",
		"evil.com/?u=https://wiki.example/plan": "evil[.]com/?u=https[:]//wiki[.]example/plan",
		"https://wiki.example/plan!?!??!?!!":    "https[:]//wiki[.]example/plan!?!??!?!!",
	} {
		got, changed := Defang(Prose(markdown), given)
		if want == "" && (changed || got.String() != Prose(markdown).String()) || want != "" && got.String() != want {
			t.Errorf("%q became %q, want %q", markdown, got.String(), want)
		}
		isLink := func(span channel.Span) bool { return span.Style == channel.Link }
		if want != "" && (!changed || slices.ContainsFunc(got, isLink)) {
			t.Errorf("%q is not reported as changed, or still has a link: %v", markdown, got)
		}
	}
}
