package config

import (
	"time"

	"valet/internal/secret"
)

// Server is one MCP server. A preset is a Server too, and an admin's keys override its keys.
type Server struct {
	Name    string                   `yaml:"-"`     // Its key under "servers", in lower case.
	Title   string                   `yaml:"title"` // What users call it.
	Preset  string                   `yaml:"preset"`
	URL     string                   `yaml:"url"`
	Headers map[string]secret.String `yaml:"headers"`
	Timeout time.Duration            `yaml:"timeout"` // How long a call may stay silent.

	SignIn   SignIn   `yaml:"sign_in"`
	Consent  Consent  `yaml:"consent"`
	Context  Context  `yaml:"context"`
	Status   Status   `yaml:"status"`
	Tools    Tools    `yaml:"tools"`
	Feedback Feedback `yaml:"feedback"`
	Skill    string   `yaml:"skill"` // The resource that tells a model how to use the server.

	// Accounts, unless empty, are the only ones that may be connected.
	Accounts Accounts `yaml:"accounts"`

	// ShareWith names the servers to which the model may pass this one's data without asking.
	ShareWith List `yaml:"share_with"`

	// Verify maps a pattern of writing tools to the read that shows the affected record,
	// such as "get_note id={note_id}". A {field} comes from the result, else from the arguments.
	Verify map[string]string `yaml:"verify"`
}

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

// Consent is the wording that is particular to a server's sign-in.
type Consent struct {
	Login    string `yaml:"login"`     // The login service that users may meet.
	Button   string `yaml:"button"`    // The label of the return page's copy button.
	Check    string `yaml:"check"`     // What the bot looks up afterwards: "team", "workspace".
	RevokeAt string `yaml:"revoke_at"` // Where users withdraw access themselves: "workspace", or any words.
}

// Context is the read that says whose account a connection acts in.
type Context struct {
	Call string `yaml:"call"` // As typed after /call.
	// Optional lets a server that lacks the tool, or answers it with an error, work as one with no context.
	Optional bool `yaml:"optional"`

	// Each lists the names under which a field may come, best first.
	Person  List            `yaml:"person"`
	Account List            `yaml:"account"`
	Watch   map[string]List `yaml:"watch"` // Further fields, by the label to show.

	// Switch is the tool that makes another of the listed accounts active.
	Switch string `yaml:"switch"`
}

// Status says where a result states what became of a write, and what its values mean.
// It is empty unless the preset or the admin says so: elsewhere a status is a record's own.
type Status struct {
	Field           List `yaml:"field"`
	Applied         List `yaml:"applied"`
	Proposal        List `yaml:"proposal"`
	NeedsResolution List `yaml:"needs_resolution"`
	NoWrite         List `yaml:"no_write"`
	Excluded        List `yaml:"excluded"`
	Unchanged       List `yaml:"unchanged"`
	Failed          List `yaml:"failed"`
}

// Tools sorts a server's tools by patterns such as "get_*".
type Tools struct {
	Selection
	ReadOnly    List `yaml:"read_only"`
	AllowAlways List `yaml:"allow_always"` // Users may stop being asked about these.
}

// Selection picks tools by patterns.
type Selection struct {
	Include List `yaml:"include"` // Left out, it includes all.
	Exclude List `yaml:"exclude"`
}

// Offers reports whether users may see and call a tool.
func (s Selection) Offers(name string) bool {
	return (len(s.Include) == 0 || s.Include.Matches(name)) && !s.Exclude.Matches(name)
}

// Feedback names the tools behind /feedback.
type Feedback struct {
	Submit string `yaml:"submit"`
	Get    string `yaml:"get"`
}
