package config

import (
	"time"

	"valet/internal/secret"
)

// SignIn adjusts OAuth for one server. The zero value follows discovery.
type SignIn struct {
	Route          string `yaml:"route"`           // "callback", "return_page" or "address_bar".
	ReturnPage     string `yaml:"return_page"`     // Relative to the server's origin.
	IssuerMetadata string `yaml:"issuer_metadata"` // Likewise; used when standard discovery finds nothing.
	Issuer         string `yaml:"issuer"`          // Accepted in metadata, besides the issuer that the server names.
	Scopes         List   `yaml:"scopes"`

	ClientID     string        `yaml:"client_id"`
	ClientSecret secret.String `yaml:"client_secret"`
	AuthMethod   string        `yaml:"auth_method"`

	Parameters            map[string]string `yaml:"parameters"` // Added to the authorization link.
	AssumePKCE            bool              `yaml:"assume_pkce"`
	OmitResource          bool              `yaml:"omit_resource"`
	OmitResourceOnRefresh bool              `yaml:"omit_resource_on_refresh"`
	AllowMissingIssuer    bool              `yaml:"allow_missing_iss"`
	RetryInvalidGrant     bool              `yaml:"retry_invalid_grant"`

	IdleLimit  time.Duration `yaml:"idle_limit"`
	TotalLimit time.Duration `yaml:"total_limit"`
}
