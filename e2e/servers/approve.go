//go:build integration

package servers

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/html"

	"valet/demo/demotest"
)

// Approve opens an authorization link in a fresh browser session, fills in the server's own login and
// consent forms as person, and returns what demotest.Approve would.
func (*Protected) Approve(link, person string) (string, error) {
	start, err := url.Parse(link)
	if err != nil {
		return "", err
	}
	redirectURI := start.Query().Get("redirect_uri")
	jar, _ := cookiejar.New(nil) // Never fails.
	browser := &http.Client{Jar: jar, Timeout: time.Minute, CheckRedirect: func(next *http.Request, _ []*http.Request) error {
		if strings.HasPrefix(next.URL.String(), redirectURI) || next.URL.Hostname() != start.Hostname() {
			return http.ErrUseLastResponse
		}
		return nil
	}}

	const mostForms = 5
	response, err := browser.Get(link)
	for range mostForms {
		if err != nil {
			return "", err
		}
		body, _ := io.ReadAll(response.Body) // A page that is cut short has no form.
		response.Body.Close()
		if address := response.Header.Get("Location"); address != "" {
			return demotest.Land(address)
		}
		action, fields := fillForm(string(body), person)
		if fields == nil {
			return "", fmt.Errorf("%s answered %s with no form:\n%s", response.Request.URL.Path, response.Status, body)
		}
		response, err = browser.PostForm(response.Request.URL.ResolveReference(action).String(), fields)
	}
	return "", errors.New("the sign-in does not end")
}

// fillForm fills in a page's first form up to its first button, which it presses.
func fillForm(page, person string) (action *url.URL, fields url.Values) {
	document, _ := html.Parse(strings.NewReader(page)) // Any text parses.
	for element := range document.Descendants() {
		attributes := map[string]string{}
		for _, attribute := range element.Attr {
			attributes[attribute.Key] = attribute.Val
		}
		name, value := attributes["name"], attributes["value"]
		switch {
		case element.Type != html.ElementNode:
		case element.Data == "form":
			action, _ = url.Parse(attributes["action"])
			fields = url.Values{}
		case action == nil:
		case element.Data == "input" && attributes["type"] == "hidden":
			fields.Set(name, value)
		case element.Data == "input":
			fields.Set(name, person) // The login, and a password that is not checked.
		case element.Data == "button":
			if name != "" {
				fields.Set(name, value)
			}
			return action, fields
		}
	}
	return nil, nil
}
