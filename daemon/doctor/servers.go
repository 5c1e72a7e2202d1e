package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/internal/config"
	"valet/oauthflow"
)

// Server says how users would sign in to a server, which need not be configured, or why they cannot.
func (in Installation) Server(ctx context.Context, server *config.Server) Check {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	return in.server(ctx, server, &clocks{})
}

func (in Installation) server(ctx context.Context, server *config.Server, clocks *clocks) Check {
	flow := oauthflow.New(in.DB, oauthflow.Options{Config: func() *config.Config { return in.Config }, HTTP: in.HTTP})
	defer flow.Close()
	asked := time.Now()
	d := flow.Probe(ctx, server)
	clocks.compare(d.Date, asked, time.Now())

	check := Check{Name: "server " + server.Name, Verdict: OK, Steps: d.Steps, Advice: d.Advice}
	switch {
	case d.Problem != nil:
		check.Verdict, check.Detail, check.Setup = Problem, d.Problem.Error(), SetupOf(in.Config, server)
		if failure, explained := errors.AsType[*oauthflow.DiscoveryError](d.Problem); explained {
			check.Detail = phrase.WhyNoLink(failure).String()
		}
		if check.Setup != nil && check.Setup.App != nil && d.Scopes != nil {
			check.Setup.App.Scopes = d.Scopes // The server's challenge outranks the preset.
		}
	case d.NoSignIn:
		check.Detail = "It asks for no sign-in, so all users act as one."
	default:
		check.Detail = signIn(d)
	}
	in.checkTransport(ctx, server, &check)
	if check.Verdict == OK && len(check.Advice) > 0 {
		check.Verdict = Warning
	}
	return withoutQuery(check, server.URL)
}

// withoutQuery takes the query of a server's address, which may hold a key, out of all that a check says.
func withoutQuery(check Check, address string) Check {
	_, query, _ := strings.Cut(address, "?")
	if query == "" {
		return check
	}
	hide := func(text *string) { *text = strings.ReplaceAll(*text, "?"+query, "?…") }
	hide(&check.Detail)
	for i := range check.Steps {
		hide(&check.Steps[i].URL)
		hide(&check.Steps[i].Result)
	}
	for i := range check.Advice {
		hide(&check.Advice[i])
	}
	return check
}

func signIn(d oauthflow.Diagnosis) string {
	way := "paste the address of a localhost page that fails to load"
	switch d.Route {
	case oauthflow.Callback:
		way = "send the short code that the bot's own page shows"
	case oauthflow.ReturnPage:
		way = "paste what the return page lets them copy"
	case oauthflow.AddressBar:
	}
	revocation := "not offered"
	if d.Revocation {
		revocation = "offered"
	}
	return fmt.Sprintf("Users sign in at %s, then %s.\nroute: %s, to %s\nclient: %s\nscopes: %s\nrevocation: %s",
		d.Issuer, way, d.Route, d.RedirectURI, d.Registration, list(d.Scopes), revocation)
}

// list keeps a server's names on one line.
func list(names []string) string {
	return cmp.Or(strings.Join(strings.Fields(strings.Join(names, ", ")), " "), "none")
}

// inspect shows what the configuration makes of a server's answers. It shows names, never a user's values.
func (in Installation) inspect(ctx context.Context, server *config.Server, scope Scope) []Check {
	if scope.As == 0 {
		return nil
	}
	name := server.Name + " tools"
	found, err := in.Bot.Inspect(ctx, scope.As, server)
	if errors.Is(err, oauthflow.ErrNotConnected) {
		verdict := Warning
		if scope.Server != nil {
			verdict = Problem
		}
		return []Check{Found(verdict, name, "the user is not connected",
			"Have them send /connect "+server.Name+" first.")}
	} else if err != nil {
		return []Check{Found(Problem, name, err.Error())}
	}
	var reads, writes []string
	for _, tool := range found.Tools {
		if tool.ReadOnly {
			reads = append(reads, tool.Name)
		} else {
			writes = append(writes, tool.Name)
		}
	}
	tools := pass(name, "reads: %s\nwrites, which need a yes: %s", list(reads), list(writes))
	unmatched := server.UnmatchedPatterns(found.Listed)
	for _, key := range slices.Sorted(maps.Keys(unmatched)) {
		tools.Verdict = Warning
		tools.Advice = append(tools.Advice,
			fmt.Sprintf("Under servers.%s.%s, no tool matches: %s", server.Name, key, list(unmatched[key])))
	}
	if idle := found.Role.Tools.Exclude.Unmatched(found.Listed); len(idle) > 0 { // If mistyped, it withholds nothing.
		tools.Verdict = Warning
		tools.Advice = append(tools.Advice,
			fmt.Sprintf("Under roles.%s.tools.exclude, no tool of this server matches: %s", found.Role.Name, list(idle)))
	}
	return []Check{tools, contextCheck(server, found.Account, found.AccountErr)}
}

func contextCheck(server *config.Server, account interpret.Account, err error) Check {
	name, rules, section := server.Name+" context", server.Context, "servers."+server.Name+".context"
	switch {
	case rules.Call == "":
		return pass(name, "no call is configured, so approvals name no account")
	case err != nil:
		return Found(Problem, name, "`"+rules.Call+"` failed, so nothing can be written", "Correct "+section+".call.")
	}
	sought := map[string]config.List{"person": rules.Person, "account": rules.Account}
	maps.Copy(sought, rules.Watch)
	check := pass(name, "read with `%s`", rules.Call)
	for _, label := range slices.Sorted(maps.Keys(sought)) {
		if field, matched := account.Matched[label]; matched {
			check.Detail += fmt.Sprintf("\n%s: the field %q", label, field)
		} else if len(sought[label]) > 0 {
			check.Verdict = Warning
			check.Detail += fmt.Sprintf("\n%s: not found as %s", label, list(sought[label]))
		}
	}
	if check.Verdict == Warning {
		var fields map[string]json.RawMessage
		_ = json.Unmarshal([]byte(account.Context), &fields) // What is no object has no fields.
		check.Advice = []string{fmt.Sprintf("The server's fields are: %s. Name the right ones under %s.",
			list(slices.Sorted(maps.Keys(fields))), section)}
	}
	return check
}

// maxSkew is more than a synchronized clock is ever off by.
const maxSkew = time.Minute

// clocks gathers how far this machine's clock is from the servers'.
type clocks struct {
	mu    sync.Mutex
	skews []time.Duration
}

// compare takes a server's time, which it read at some moment between asked and answered.
func (c *clocks) compare(theirs, asked, answered time.Time) {
	if theirs.IsZero() {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.skews = append(c.skews, max(asked.Sub(theirs), theirs.Sub(answered), 0))
}

// check goes by the closest server: if one agrees with us, the others are wrong.
func (c *clocks) check() Check {
	if len(c.skews) == 0 {
		return Found(Warning, "clock", "no server told its time")
	}
	if skew := slices.Min(c.skews); skew > maxSkew {
		return Found(Problem, "clock", fmt.Sprintf("%v away from the servers'", skew.Round(time.Minute)),
			"Turn on time synchronization, as with `timedatectl set-ntp true`.")
	}
	return pass("clock", "agrees with a server's")
}
