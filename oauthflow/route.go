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

// returnRoute is a route and its redirect URI.
type returnRoute struct {
	route    Route
	redirect string
}

// RedirectURI is the one that a client of the admin's own has to list. Loading has checked that there is one.
func RedirectURI(c *config.Config, server *config.Server) string {
	return routesFor(c, server)[0].redirect
}

// routesFor lists the routes to try for a server.
func routesFor(c *config.Config, server *config.Server) (routes []returnRoute) {
	if c.PublicURL != "" {
		routes = append(routes, returnRoute{Callback, c.PublicURL + CallbackPath})
	}
	if page := server.SignIn.ReturnPage; page != "" {
		routes = append(routes, returnRoute{ReturnPage, onServer(server, page)})
	} else if c.ReturnPage != "" {
		routes = append(routes, returnRoute{ReturnPage, c.ReturnPage})
	}
	routes = append(routes, returnRoute{AddressBar, loopbackRedirect})
	named := Route(server.SignIn.Route)
	return slices.DeleteFunc(routes, func(w returnRoute) bool { return named != "" && w.route != named })
}
