package oauthflow

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"
	"unicode"

	"valet/demo/demotest"
	"valet/internal/config"
	"valet/storage"
	"valet/storage/storagetest"
)

// arrive approves a fresh link on the callback route, and returns the short code that its page shows.
func (r *rig) arrive(user storage.UserID) string {
	r.config.PublicURL = "https://bot.test"
	return must(r.Arrive(r.t.Context(), query(r.approve(user)))).ShortCode
}

// secondServer makes the rig's later links those of another server at the same issuer.
func (r *rig) secondServer() {
	r.server = &config.Server{Name: "wiki", URL: r.server.URL, SignIn: r.server.SignIn}
	r.config.Servers["wiki"] = r.server
}

func TestAWaitingRequestPassesFromLinkToLink(t *testing.T) {
	cancel := func(r *rig) { storagetest.Write(t, r.db, func(tx *storage.Tx) error { return r.Cancel(tx, r.alice) }) }
	decline := func(r *rig, link string) { r.paste(r.alice, must(demotest.Deny(link))) }
	for name, c := range map[string]struct {
		meanwhile func(r *rig, link string)
		want      string
	}{
		"a second link":      {func(*rig, string) {}, "call"},
		"a third link":       {func(r *rig, _ string) { r.invite(r.alice, Request{}) }, "call"},
		"expiry":             {func(r *rig, _ string) { r.wait(attemptLife) }, "call"},
		"hours of sweeps":    {func(r *rig, _ string) { r.run(3*time.Hour, time.Hour) }, "call"},
		"a decline":          {decline, "call"},
		"a group":            {func(r *rig, link string) { r.burn(must(demotest.Approve(link, "alice"))) }, "call"},
		"a newer request":    {func(r *rig, _ string) { r.invite(r.alice, Request{Resume: []byte("newer")}) }, "newer"},
		"a sign-in":          {func(r *rig, link string) { r.paste(r.alice, must(demotest.Approve(link, "alice"))) }, ""},
		"a cancel":           {func(r *rig, _ string) { cancel(r) }, ""},
		"a decline, cancel":  {func(r *rig, link string) { decline(r, link); cancel(r) }, ""},
		"a disconnect":       {func(r *rig, _ string) { must(r.Disconnect(t.Context(), r.alice, "crm", ByUser)) }, ""},
		"a link to another":  {func(r *rig, _ string) { r.secondServer() }, ""},
		"days without links": {func(r *rig, _ string) { r.run(2*day, day) }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			c.meanwhile(r, r.invite(r.alice, Request{Resume: []byte("call")}).Link)
			next := r.invite(r.alice, Request{})
			done := r.paste(r.alice, must(demotest.Approve(next.Link, "alice")))
			equal(t, done.Verdict, SignedIn)
			equal(t, []string{string(next.Waiting), string(done.Resume)}, []string{c.want, c.want})
		})
	}
}

func TestAResponseFromAnotherChatIsVoid(t *testing.T) {
	for name, respond := range map[string]func(*rig) string{
		"a paste": func(r *rig) string { return r.approve(r.alice) },
		"the link and its response": func(r *rig) string {
			link := r.invite(r.alice, Request{Resume: []byte("call")}).Link
			return "I opened " + link + " and got " + must(demotest.Approve(link, "bob"))
		},
		"a short code":    func(r *rig) string { return r.arrive(r.alice) },
		"digits in words": func(r *rig) string { return "it says " + r.arrive(r.alice)[len("SIGNIN-"):] + ", what now?" },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			bob := storagetest.AddUser(t, r.db, "console:bob")
			response := respond(r)
			own := r.approve(bob)
			equal(t, must(r.Recognises(r.db.Read(t.Context()), bob, response)), true)
			equal(t, r.paste(bob, response), Completion{Verdict: Foreign, Newer: NewerLink})
			told := Completion{Verdict: Diverted, Server: "crm", Resume: []byte("call"), NeedsNewLink: true}
			equal(t, r.reports, []report{{r.alice, told}})
			equal(t, r.paste(r.alice, response).Verdict, Failed)
			equal(t, len(r.requests("/token")), 0)
			equal(t, r.paste(bob, own).Verdict, SignedIn)
		})
	}
}

func TestALinkThatTwoPeopleHold(t *testing.T) {
	r := newRig(t)
	bob := storagetest.AddUser(t, r.db, "console:bob")
	link := r.invite(r.alice, Request{}).Link
	equal(t, r.paste(bob, link).Verdict, ForeignLink)

	used, other := must(demotest.Approve(link, "bob")), must(demotest.Approve(link, "carol"))
	equal(t, r.paste(r.alice, used).Verdict, SignedIn)
	equal(t, r.paste(r.alice, other).Verdict, LinkUsed)
	equal(t, []Verdict{r.paste(bob, used).Verdict, r.paste(bob, other).Verdict}, []Verdict{ForeignUsed, Foreign})
	equal(t, len(r.reports), 0)
}

func TestAShortCodeAsPeopleTypeIt(t *testing.T) {
	arabic := func(r rune) rune {
		if unicode.IsDigit(r) {
			return '٠' + r - '0'
		}
		return r
	}
	r := newRig(t)
	r.config.Limits.SignInsPerHour = 20
	for _, form := range []string{
		"AB", "A-B", "A B.", "*A–B*", "the code is A B, thanks", "Sign in A B", "/connect A-B", "arabic A-B",
		"it shows A.B", "Sign-in A-B", "order 20260102, code A-B", "2026 0102 A B", "sign-in 20260102 gave AB",
	} {
		short := strings.Split(r.arrive(r.alice), "-")
		text := strings.NewReplacer("A", short[1], "B", short[2]).Replace(form)
		if strings.HasPrefix(form, "arabic") {
			text = strings.Map(arabic, text)
		}
		equal(t, must(r.Recognises(r.db.Read(t.Context()), r.alice, text)), true)
		equal(t, r.paste(r.alice, short[1]+short[2][:3]).Verdict, Incomplete)
		equal(t, r.paste(r.alice, text).Verdict, SignedIn)
	}
}

func TestAShortCodeBehindOtherNumbersIsNeverOrdinaryText(t *testing.T) {
	r := newRig(t)
	recognised := func(user storage.UserID, text string) bool {
		return must(r.Recognises(r.db.Read(t.Context()), user, text))
	}
	const dates = "20260101, 20260102, 20260103, 20260104, 20260105, "
	equal(t, recognised(r.alice, dates), false)
	short := strings.TrimPrefix(r.arrive(r.alice), shortPrefix+"-")

	// A long list is one wrong code whatever it holds, so it cannot be used to search for the right one.
	for _, text := range []string{dates + short, dates} {
		equal(t, recognised(r.alice, text), true)
		equal(t, r.paste(r.alice, text), Completion{Verdict: WrongCode})
	}

	bob := storagetest.AddUser(t, r.db, "console:bob")
	equal(t, recognised(bob, "20260101, "+short), true)
	equal(t, r.paste(bob, "20260101, "+short).Verdict, Foreign)
}

func TestAResponseBesideItsLinkSignsIn(t *testing.T) {
	r := newRig(t)
	r.server.SignIn.ReturnPage = ""
	link := r.invite(r.alice, Request{}).Link
	equal(t, r.paste(r.alice, link+"\n"+must(demotest.Approve(link, "alice"))).Verdict, SignedIn)
}

func TestOrdinaryTextIsNoResponseWhileALinkIsPending(t *testing.T) {
	r := newRig(t)
	r.config.PublicURL = "https://bot.test"
	r.invite(r.alice, Request{})
	for _, text := range []string{
		"Sign-in 2026", "sign-in 2026-2027", "Kestrel-Capital-Fund-2026", "Q3_report_final_2026.pdf",
		"example.com/acme/widgets-v2/issues/1234", "error=timeout state=failed", `{"error":"not_found","code":"404"}`,
		`What does {"code": "E_INVALID_PARAMETER_value", "state": "pending_manual_review"} mean?`,
	} {
		if must(r.Recognises(r.db.Read(t.Context()), r.alice, text)) {
			t.Errorf("%q was taken for a response", text)
		}
	}
}

func TestWrongCodesEndTheSignInThatTheyResemble(t *testing.T) {
	for _, secondApproved := range []bool{false, true} {
		r := newRig(t)
		meant := r.arrive(r.alice)
		r.secondServer()
		other := r.approve(r.alice)
		if secondApproved {
			must(r.Arrive(t.Context(), query(other)))
		}
		last := len(meant) - 1
		typo := meant[:last] + string(meant[last]^1)
		for range maxWrongCodes - 1 {
			equal(t, r.paste(r.alice, typo), Completion{Verdict: WrongCode})
		}
		c := r.paste(r.alice, typo)
		equal(t, c.Server+" "+string(c.Cause), "crm too_many_codes")
		equal(t, r.paste(r.alice, must(r.Arrive(t.Context(), query(other))).ShortCode).Verdict, SignedIn)

		r.approve(r.alice)
		equal(t, r.paste(r.alice, typo).Verdict, NoCodeYet)
	}
}

func TestAStrayResponseEndsOnlyTheSignInThatItFits(t *testing.T) {
	r := newRig(t)
	first := r.approve(r.alice)
	r.secondServer()
	r.approve(r.alice)
	equal(t, r.paste(r.alice, alter(first, "state", "x")), Completion{Verdict: WrongState, Newer: NewerLink})
	equal(t, r.paste(r.alice, `{"error":"access_denied"}`), Completion{Verdict: Denied, Newer: NewerLink})

	r.server.SignIn.ReturnPage = ""
	second := r.approve(r.alice)
	equal(t, r.paste(r.alice, alter(first, "state", "x")).Server, "crm")
	equal(t, r.paste(r.alice, second).Verdict, SignedIn)
}

func TestAnErrorAtTheCallbackIsReportedOnceAndSpoilsNothing(t *testing.T) {
	r := newRig(t)
	r.config.PublicURL = "https://bot.test"
	address := r.approve(r.alice)
	decline := query("?error=access_denied&error_description=Ask%0Ayour+admin.&state=" + query(address).Get("state"))
	want := Completion{Verdict: Denied, Server: "crm", Said: "Ask your admin."}
	for range 2 {
		equal(t, must(r.Arrive(t.Context(), decline)).Completion, want)
	}
	equal(t, r.reports, []report{{r.alice, want}})
	equal(t, r.paste(r.alice, address).Verdict, SignedIn)
}

func TestTheIssuersWordsAreShownWithoutSecrets(t *testing.T) {
	r := newRig(t)
	state := query(r.invite(r.alice, Request{}).Link).Get("state")
	c := r.paste(r.alice, loopbackRedirect+"?error=invalid_scope&error_description=No+such+scope%3A+crm&state="+state)
	equal(t, c, Completion{Verdict: Refused, Server: "crm", Detail: "invalid_scope", Said: "No such scope: crm", NeedsNewLink: true})

	r.bends["/token"] = func(x *exchange) {
		sent := query("?" + x.sent)
		said := "Code " + sent.Get("code") + " has expired (" + sent.Get("code_verifier") +
			", trace 0f8fad5b-d9cb-469f-a165-70867728950e)"
		x.status, x.body = http.StatusBadRequest, map[string]any{"error": "invalid_grant", "error_description": said}
	}
	c = r.paste(r.alice, r.approve(r.alice))
	equal(t, []string{string(c.Verdict), c.Said}, []string{string(CodeExpired), "Code … has expired (…, trace …)"})
	contains(t, r.log.String(), "has expired")
}

func TestTheAdminsReturnPage(t *testing.T) {
	const page = "https://Pages.test/valet/return.html"
	r := newRig(t)
	r.config.ReturnPage, r.config.Limits.SignInsPerHour = page, 20
	own := r.issuer.Origin + "/agents/callback/"
	for _, setting := range []string{"/agents/callback/", own} {
		r.server.SignIn.ReturnPage = setting
		equal(t, query(r.invite(r.alice, Request{}).Link).Get("redirect_uri"), own)
	}

	r.server.SignIn.ReturnPage = ""
	for endsAt, want := range map[string]Verdict{
		"https://pages.test/valet/return.html":      SignedIn,
		"https://pages.test/valet/return":           SignedIn,
		"https://pages.test/valet/return/":          SignedIn,
		"https://pages.test/other/return.html":      WrongRedirect,
		"https://pages.test.evil/valet/return.html": WrongRedirect,
	} {
		invitation := r.invite(r.alice, Request{})
		equal(t, invitation.Route, ReturnPage)
		equal(t, invitation.AdminPage, true)
		given := query(must(demotest.Approve(invitation.Link, "alice")))
		copied := fmt.Sprintf(`{"code":%q,"state":%q,"iss":%q,"redirect_uri":%q}`,
			given.Get("code"), given.Get("state"), given.Get("iss"), endsAt)
		equal(t, r.paste(r.alice, copied).Verdict, want)
	}

	r.config.ReturnPage = "https://refused.test/return.html"
	r.bends["/register"] = func(x *exchange) {
		if strings.Contains(x.sent, "refused.test") {
			x.status, x.body = http.StatusBadRequest, map[string]any{"error": "invalid_redirect_uri"}
		}
	}
	equal(t, r.invite(r.alice, Request{}).Route, AddressBar)
}

func TestLooksLikeCode(t *testing.T) {
	for text, want := range map[string]bool{
		someCode:            true,
		"Code: " + someCode: true,
		"here is the code “" + someCode + "”":  true,
		"4f9c2b7e-81aa-4d03-9b6e-0c5d7f3a21e8": true,
		"ABCDEFGHIJKLMNOPQRSTUVWXYZ":           true,
		"zQxVmKpLwRtYbNcHdJaaFeg":              true,

		"look up " + someCode:             false,
		"/read " + someCode:               false,
		"https://crm.test/investors/1234": false,
		"someone1984@example.test":        false,
		"search_investors_by_stage":       false,
		"what does error code 401 mean?":  false,
	} {
		if got := looksLikeCode(untype(text)); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestAnAddressThatStopsInsideTheIssuerKeepsTheAttempt(t *testing.T) {
	r := newRig(t)
	r.server.SignIn.ReturnPage = ""
	given := query(r.approve(r.alice))
	start := loopbackRedirect + "?code=" + url.QueryEscape(given.Get("code")) + "&state=" + given.Get("state")
	end := "&iss=" + url.QueryEscape(given.Get("iss"))
	for n := 1; n < len(end); n++ {
		equal(t, r.paste(r.alice, start+end[:n]), Completion{Verdict: Incomplete, Server: "crm", Cause: CutOff})
	}
	equal(t, len(r.requests("token")), 0)
	equal(t, r.paste(r.alice, start+end).Verdict, SignedIn)

	given = query(r.approve(r.alice))
	given.Set("iss", r.issuer.Origin[:12]) // Short, but the state follows it.
	equal(t, r.paste(r.alice, loopbackRedirect+"?"+given.Encode()).Verdict, WrongIssuer)
}
