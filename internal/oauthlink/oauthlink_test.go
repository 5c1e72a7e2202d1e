package oauthlink

import "testing"

func TestLinksAreToldApart(t *testing.T) {
	const random = "q7Zk2LmXw9RtB4vN"
	for link, want := range map[string]string{
		"https://as.test/a?client_id=x&redirect_uri=y":                     "request",
		"https://as.test/authorize?client_id=x&state=y":                    "request",
		"as.test/a?code_challenge=x":                                       "request",
		"https://as.test/device?user_code=123456":                          "request",
		"https://go.test/?to=https%3A%2F%2Fas.test%2Fauth%3Fclient_id%3Dx": "request",

		"http://localhost:1/?code=1&state=" + random:                         "response",
		"https://bot.test/?state=1&code=" + random:                           "response",
		"https://bot.test/?code=1&state=2&client_id=3":                       "response",
		"https://bot.test/?error=access_denied&state=" + random:              "response",
		"https://bot.test/callback?code=" + random:                           "response",
		"https://bot.test/?iss=https%3A%2F%2Fas.test&code=" + random:         "response",
		"https://bot.test/#access_token=1":                                   "response",
		"https://go.test/?to=https%3A%2F%2Fb%3Fcode%3D1%26state%3D" + random: "response",

		"https://crm.test/authors/2?client_id=7&state=open": "",
		"https://shop.test/stores?state=CA&code=94110":      "",
		"https://shop.test/voucher?code=" + random:          "",
		"https://api.test/export?response_type=json":        "",
		"https://staff.test/people?user_code=1042":          "",
	} {
		if IsRequest(link) != (want == "request") || IsResponse(link) != (want == "response") {
			t.Errorf("%s: request %v, response %v; want %q", link, IsRequest(link), IsResponse(link), want)
		}
	}
}
