package mcpclient

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"sync"
)

// maxCookieBytes is about as much as servers accept in a header.
const maxCookieBytes = 16 << 10

// cookies are those of one handshake, by which a load balancer finds the node that has its session.
type cookies struct {
	mu  sync.Mutex
	jar *cookiejar.Jar // Nil until a server sets one.
}

func (c *cookies) keep(address *url.URL, response *http.Response) {
	if len(response.Header["Set-Cookie"]) == 0 {
		return
	}
	c.set(address, response.Cookies())
}

func (c *cookies) set(address *url.URL, given []*http.Cookie) {
	// They all go to one endpoint. A gateway in front of it may well call that by another path or host.
	for _, cookie := range given {
		cookie.Path, cookie.Domain, cookie.Secure = "/", "", false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.jar == nil {
		c.jar, _ = cookiejar.New(nil) // It never fails.
	}
	c.jar.SetCookies(address, given)
	size := 0
	for _, cookie := range c.jar.Cookies(address) {
		size += len(cookie.Name) + len(cookie.Value)
	}
	if size > maxCookieBytes {
		c.jar = nil
	}
}

func (c *cookies) addTo(request *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.jar == nil {
		return
	}
	for _, cookie := range c.jar.Cookies(request.URL) {
		request.AddCookie(cookie)
	}
}

// header returns the Cookie header of a request to endpoint.
func (c *cookies) header(endpoint string) string {
	request, err := http.NewRequest(http.MethodPost, endpoint, nil) //nolint:noctx // It is never sent.
	if err != nil {
		return ""
	}
	c.addTo(request)
	return request.Header.Get("Cookie")
}

// restore takes back what header returned.
func (c *cookies) restore(endpoint, header string) {
	given, _ := http.ParseCookie(header) // An empty header has none.
	if address, err := url.Parse(endpoint); err == nil && len(given) > 0 {
		c.set(address, given)
	}
}
