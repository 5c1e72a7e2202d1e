package doctor

import (
	"valet/internal/config"
	"valet/oauthflow"
)

// Setup is what a server's preset leaves to the admin.
type Setup struct {
	Server string `json:"server"`
	App    *App   `json:"app,omitempty"` // Nil if none is needed, or one is configured.
	Note   string `json:"note,omitempty"`
}

// App is an OAuth client that the admin has to create.
type App struct {
	What        string   `json:"what"`
	RedirectURI string   `json:"redirect_uri"`
	Scopes      []string `json:"scopes,omitempty"`
}

// SetupOf returns nil if the server's preset asks nothing of the admin.
func SetupOf(c *config.Config, server *config.Server) *Setup {
	preset := config.PresetNamed(server.Preset)
	setup := &Setup{Server: server.Name, Note: preset.Note}
	if preset.App != "" && server.SignIn.ClientID == "" && !oauthflow.UsesKey(server) {
		setup.App = &App{What: preset.App, RedirectURI: oauthflow.RedirectURI(c, server), Scopes: server.SignIn.Scopes}
	}
	if setup.App == nil && setup.Note == "" {
		return nil
	}
	return setup
}
