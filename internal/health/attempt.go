package health

// Part is a part of a server that can fail by itself.
type Part string

// The parts.
const (
	Calls  Part = "calls"  // The MCP endpoint.
	Tokens Part = "tokens" // The issuer's token endpoint.
)

// Attempt is how one request to a server ended. Requests that say nothing of the server's health,
// such as a cancelled one or one that needs a wider sign-in, make no Attempt.
type Attempt struct {
	Server string
	Part   Part
	URL    string // Where it went.
	User   string // For whom.
	// Opening marks a handshake or a listing, which may work while every call fails.
	Opening bool

	Failure  string // Such as "HTTP 503", with no word of the server's. Empty if the server did its part.
	Shared   bool   // The failure cannot depend on who asked.
	Personal bool   // It may be one person's permission or quota, so it counts only once it has met several.
	Cure     string // What the admin has to change, if the server refuses the bot's own settings.
}

// Concerns reports whether a problem is that of one of a server's parts.
func (r Report) Concerns(server string) bool {
	return r.Component == ServerComponent(server, Calls) || r.Component == ServerComponent(server, Tokens)
}

// ServerComponent is the component under which a part's problems are reported.
func ServerComponent(server string, part Part) string {
	return "servers." + server + "." + string(part)
}
