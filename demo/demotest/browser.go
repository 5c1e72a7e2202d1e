package demotest

import (
	"errors"
	"fmt"
	"html"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"syscall"
	"time"
)

// Approve opens an authorization link as a person's browser would, allows access, and returns what
// they then have in front of them:
//
//   - after the server's return page, the JSON that its button copies;
//   - after a redirect to "localhost" or to anywhere off this machine, that address, unopened;
//   - after a redirect to a callback on a loopback IP address, the page that it serves, or the
//     address if nothing listens there.
func Approve(link, person string) (string, error) {
	return decide(link, url.Values{"person": {person}, "decision": {"allow"}})
}

// Deny is Approve for a person who refuses.
func Deny(link string) (string, error) { return decide(link, url.Values{"decision": {"deny"}}) }

// ApproveToAddress is Approve up to the redirect: it returns that address and never opens it.
func ApproveToAddress(link, person string) (string, error) {
	return submit(link, url.Values{"person": {person}, "decision": {"allow"}})
}

// Approve is the package's Approve.
func (*Server) Approve(link, person string) (string, error) { return Approve(link, person) }

func decide(link string, form url.Values) (string, error) {
	address, err := submit(link, form)
	if err != nil {
		return "", err
	}
	return Land(address)
}

// submit loads the consent page, posts its form, and returns where the browser is sent.
func submit(link string, form url.Values) (string, error) {
	if !onLoopback(link) {
		return "", fmt.Errorf("%q is not a link to a loopback server", link)
	}
	consent, err := read(browser.Get(link))
	if err != nil {
		return "", err
	}
	if consent.status != http.StatusOK {
		return "", fmt.Errorf("the consent page answered %d: %s", consent.status, consent.element("problem"))
	}
	decision, err := read(browser.PostForm(link, form))
	if err != nil {
		return "", err
	}
	if decision.status != http.StatusSeeOther {
		return "", fmt.Errorf("the consent form answered %d: %s", decision.status, decision.element("problem"))
	}
	return decision.location, nil
}

// Land follows an authorization server's last redirect, and returns what Approve describes.
func Land(address string) (string, error) {
	if !onLoopback(address) {
		return address, nil
	}
	landing, err := read(browser.Get(address))
	switch {
	case refused(err):
		return address, nil
	case err != nil:
		return "", err
	case strings.Contains(landing.body, "Copy sign-in response"):
		return landing.element("response"), nil
	default:
		return landing.body, nil
	}
}

func onLoopback(address string) bool {
	u, err := url.Parse(address)
	return err == nil && net.ParseIP(u.Hostname()).IsLoopback()
}

func refused(err error) bool { return errors.Is(err, syscall.ECONNREFUSED) }

var browser = &http.Client{
	Timeout:       time.Minute,
	Transport:     &http.Transport{IdleConnTimeout: time.Second, MaxIdleConnsPerHost: 64},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

type page struct {
	status         int
	location, body string
}

func read(response *http.Response, err error) (page, error) {
	if err != nil {
		return page{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return page{response.StatusCode, response.Header.Get("Location"), string(body)}, err
}

var elements = regexp.MustCompile(`id="(\w+)"[^>]*>([^<]*)`)

// element is the text of the element with that id.
func (p page) element(id string) string {
	for _, match := range elements.FindAllStringSubmatch(p.body, -1) {
		if match[1] == id {
			return html.UnescapeString(match[2])
		}
	}
	return ""
}
