package oauthflow

import (
	"net/url"

	"valet/internal/config"
)

// RedirectURI is the one that a client of the admin's own has to list: that of the server's first route.
func RedirectURI(c *config.Config, server *config.Server) string {
	address, _ := url.Parse(server.URL) // It was checked on loading, as was that the route is set up.
	e := explorer{server: server, address: address}
	return e.ways(c)[0].redirect
}
