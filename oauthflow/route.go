package oauthflow

import (
	"slices"

	"valet/internal/config"
)

// Route is how a sign-in response gets from the user's browser to the chat.
type Route string

// The routes, best first. Their values are those of sign_in.route.
const (
	Callback   Route = "callback"    // Our own page shows a short code.
	ReturnPage Route = "return_page" // The server's page, or the admin's, has a copy button.
	AddressBar Route = "address_bar" // A localhost page fails to load, and the user copies its address.
)

// Paths below public_url.
const (
	CallbackPath       = "/callback"
	ClientDocumentPath = "/client-metadata.json"
)

// loopbackRedirect names a port on which nothing is likely to listen.
const loopbackRedirect = "http://localhost:47615/callback"

// way is a route and its redirect URI.
type way struct {
	route    Route
	redirect string
}

// ways lists the routes to try for the explorer's server.
func (e *explorer) ways(c *config.Config) (ways []way) {
	if c.PublicURL != "" {
		ways = append(ways, way{Callback, c.PublicURL + CallbackPath})
	}
	if page := e.server.SignIn.ReturnPage; page != "" {
		ways = append(ways, way{ReturnPage, e.onServer(page)})
	} else if c.ReturnPage != "" {
		ways = append(ways, way{ReturnPage, c.ReturnPage})
	}
	ways = append(ways, way{AddressBar, loopbackRedirect})
	named := Route(e.server.SignIn.Route)
	return slices.DeleteFunc(ways, func(w way) bool { return named != "" && w.route != named })
}
