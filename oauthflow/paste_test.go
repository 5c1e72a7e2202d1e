package oauthflow

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"valet/storage"
	"valet/storage/storagetest"
)

const (
	someState   = statePrefix + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	someCode    = "4/0Ab_x-Y+z.9qLmNoPqRsTuVw_"
	someJSON    = `{"code":"` + someCode + `","state":"` + someState + `","iss":"https://as.test/mcp","redirect_uri":"` + loopbackRedirect + `"}`
	someAddress = loopbackRedirect + "?code=4%2F0Ab_x-Y%2Bz.9qLmNoPqRsTuVw_&state=" + someState + "&iss=https%3A%2F%2Fas.test%2Fmcp"
)

var toLoopback = &attempt{Redirect: loopbackRedirect}

func TestPastesAsPhonesMakeThem(t *testing.T) {
	for name, text := range map[string]string{
		"json":             someJSON,
		"pretty":           strings.NewReplacer(`,`, ",\r\n  ", `":`, `": `).Replace(someJSON),
		"fenced":           "```json\n" + someJSON + "\n```",
		"wordy":            "Here, from https://x.test/page: " + someJSON + " thanks!",
		"curly":            strings.NewReplacer(`":"`, "”:“", `","`, "”,“", `{"`, "{“", `"}`, "”}").Replace(someJSON),
		"invisible":        "\u200e" + strings.ReplaceAll(someJSON, `:"`, ":\u00a0\"\u200b") + "\ufeff",
		"escaped slashes":  strings.ReplaceAll(someJSON, "/", `\/`),
		"wrapped":          strings.Replace(someJSON, "MNOP", "MN\nOP", 1),
		"without braces":   strings.Trim(someJSON, "{}"),
		"twice":            someJSON + someJSON,
		"address":          someAddress,
		"capitalised":      "H" + someAddress[1:],
		"hidden scheme":    strings.TrimPrefix(someAddress, "http://"),
		"in a sentence":    "See https://x.test, it failed (" + someAddress + ").",
		"bold":             "*" + someAddress + "*",
		"html":             "<" + strings.ReplaceAll(someAddress, "&", "&amp;") + ">",
		"fragment":         someAddress + "#_=_",
		"unescaped values": must(url.PathUnescape(someAddress)),
	} {
		t.Run(name, func(t *testing.T) {
			p := readPaste(untype(text))
			equal(t, []string{p.fields["code"], p.fields["state"], p.fields["iss"]}, []string{someCode, someState, "https://as.test/mcp"})
			equal(t, []bool{p.isResponse(text), p.returnsTo(toLoopback), p.cut, p.ambiguous}, []bool{true, true, false, false})
		})
	}
}

func TestWhatIsTakenForAResponse(t *testing.T) {
	const never, whilePending, always = "never", "while a sign-in is pending", "always"
	r := newRig(t)
	r.config.PublicURL = "https://bot.test"
	idle := storagetest.AddUser(t, r.db, "console:bob")
	must(r.Arrive(t.Context(), query(r.approve(r.alice))))
	for text, want := range map[string]string{
		someJSON[:50]:                                  always,
		someJSON[45:]:                                  always,
		someJSON[80:]:                                  always,
		someAddress[:60]:                               always,
		"/call note text=" + someJSON:                  always,
		"SIGNIN-1234-5678":                             always,
		"it says SIGNIN-1234-5678.":                    always,
		"/start SIGNIN-1234-5678":                      always,
		"Sign-in–1234–5678":                            always,
		"signin 1234 567":                              always,
		"https://other.test/callback?code=" + someCode: always,

		someJSON[:15]:                 whilePending,
		loopbackRedirect:              whilePending,
		someCode:                      whilePending,
		"code=" + someCode:            whilePending,
		"?code=" + someCode + "&sta":  whilePending,
		`{"code":"` + someCode + `"}`: whilePending,
		`{"error":"access_denied"}`:   whilePending,
		"1234 5678":                   whilePending,
		"1234-567":                    whilePending,

		"":                                       never,
		"what is the error code?":                never,
		"/call x code=US state=CA":               never,
		"code=US state=CA":                       never,
		`{"code":"US","state":"CA"}`:             never,
		`{"error":"timeout"}`:                    never,
		"/call redeem code=" + someCode:          never,
		"sign in 2027-0102":                      never,
		"http://localhost:3000/app":              never,
		`{"code":"print(len(Words))  # counts"}`: never,
		"1.500.000":                              never,
		"订单 20270102":                            never,
		"https://shop.test/?code=Summer2027SaleForFriends":                never,
		`/call add_note note="design-in 2026-2027"`:                       never,
		`/call add_note note="SSO sign-in 2026-2027"`:                     never,
		"what is the budget for the redesign-in 2026 2027?":               never,
		"who could not sign-in 2026-2027?":                                never,
		"add the voucher code=Summer2027SaleForFriends to the order":      never,
		"why does the log say error=access_denied?":                       never,
		`the API answers {"error":"access_denied"}, what does that mean?`: never,
		"document https://shop.test/callback?code=US in the wiki":         never,
		"why does " + loopbackRedirect + " fail to load?":                 never,
	} {
		got := never
		if must(r.Recognises(r.db.Read(t.Context()), idle, text)) {
			got = always
		} else if must(r.Recognises(r.db.Read(t.Context()), r.alice, text)) {
			got = whilePending
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func FuzzPaste(f *testing.F) {
	for _, seed := range []string{someJSON, someAddress, someJSON[:50], "signin 1234 5678", `"code":"\`, "?code=%zz"} {
		f.Add(seed, someCode)
	}
	f.Add("", "ends-in-a-dot.")
	f.Fuzz(func(t *testing.T, text, code string) {
		p := readPaste(untype(text))
		p.returnsTo(&attempt{Redirect: loopbackRedirect, AdminPage: true})
		p.gap(&attempt{})
		if !recognisedByForm(text+" "+someJSON) || p.short.marked && !recognisedByForm(text) {
			t.Fatalf("%q hides a response", text)
		}
		// RFC 6749 allows a code any printable ASCII.
		if !utf8.ValidString(code) || strings.ContainsFunc(code, func(r rune) bool { return r <= ' ' || r > '~' }) {
			return
		}
		for _, response := range []string{
			string(must(json.Marshal(map[string]string{"code": code, "state": someState}))),
			loopbackRedirect + "?" + url.Values{"code": {code}, "state": {someState}}.Encode(),
		} {
			if got := readPaste(untype(response)).fields; got["code"] != code || got["state"] != someState {
				t.Fatalf("read %q from %s", got, response)
			}
		}
	})
}

func recognisedByForm(text string) bool {
	text = untype(text)
	p := readPaste(text)
	return mayHoldResponse(text) && p.isResponse(text)
}

func BenchmarkRecognisesAnOrdinaryCall(b *testing.B) {
	var f Flow
	for b.Loop() {
		_, _ = f.Recognises(storage.Reader{}, 1, `/call add_note investor=Kestrel note="Met on Friday"`)
	}
}
