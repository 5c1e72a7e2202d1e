package oauthflow

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"valet/internal/config"
)

// worryingStreak is how many unfinished sign-ins in a row suggest a fault that only browsers see.
const worryingStreak = 3

// Diagnosis says how users would sign in to a server, or why they cannot.
type Diagnosis struct {
	Steps   []Step    `json:"steps"`
	Date    time.Time `json:"date,omitzero"` // The server's clock.
	Problem string    `json:"problem,omitempty"`
	Advice  []string  `json:"advice,omitempty"`

	NoSignIn     bool         `json:"no_sign_in"` // The server is open, or takes the admin's header.
	Issuer       string       `json:"issuer,omitempty"`
	Registration ClientSource `json:"registration,omitempty"`
	Route        Route        `json:"route,omitempty"`
	RedirectURI  string       `json:"redirect_uri,omitempty"`
	Scopes       []string     `json:"scopes,omitempty"`
	Revocation   bool         `json:"revocation"`
}

// Probe runs discovery. It registers nothing and opens no link, so a route that the issuer
// has never been asked about may yet give way to the next.
func (f *Flow) Probe(ctx context.Context, server *config.Server) (report Diagnosis) {
	e, err := f.explore(server)
	if err == nil {
		err = f.diagnose(ctx, e, &report)
		report.Steps, report.Date = e.steps, e.date
	}
	switch failure, explained := errors.AsType[*DiscoveryError](err); {
	case errors.Is(err, ErrNoSignIn):
		report.NoSignIn = true
	case explained:
		report.Problem, report.Advice = failure.Reason, append(report.Advice, failure.Advice)
	case err != nil:
		report.Problem = err.Error()
	}
	return report
}

func (f *Flow) diagnose(ctx context.Context, e *explorer, report *Diagnosis) error {
	d, err := e.discover(ctx, nil)
	if errors.Is(err, ErrNoSignIn) && e.status == http.StatusNotFound {
		return e.fail("there is no MCP server at its address (HTTP 404)", "Check the path of url; many end in /mcp.")
	} else if err != nil {
		return err
	}
	if e.refusesKey(d) {
		return e.keyRefusal()
	}
	report.Issuer, report.Scopes, report.Revocation = d.issuer.Issuer, d.scopes(e.server, nil), d.issuer.Revocation != ""
	if d.guessed {
		report.Advice = append(report.Advice, "It publishes no OAuth metadata, so its endpoints are a guess. If it takes an API key, put that in headers.")
	}
	if err := f.diagnoseRoute(ctx, e, d, report); err != nil || f.db == nil {
		return err
	}
	unfinished, err := f.db.Read(ctx).UnfinishedAttempts(e.server.Name)
	if unfinished >= worryingStreak {
		report.Advice = append(report.Advice, fmt.Sprintf(
			"The last %d sign-ins went unfinished. If the login page calls the client unknown, run `bot servers reset %s`.", unfinished, e.server.Name))
	}
	return err
}

func (f *Flow) diagnoseRoute(ctx context.Context, e *explorer, d *discovery, report *Diagnosis) error {
	c := f.o.Config()
	ways := e.ways(c)
	for _, w := range ways {
		source := sourceFor(c, e.server, &d.issuer, w.route)
		if source == Registered && f.db != nil {
			known, err := loadRegistration(f.db.Read(ctx), digest(d.issuer.Issuer, w.redirect))
			if err != nil {
				return err
			}
			if known.Refused && known.serves(c.Name, nil, f.o.Now()) {
				e.note("registration of "+w.redirect, d.issuer.Registration, "refused when last asked", false)
				continue
			}
		}
		if source != "" {
			report.Registration, report.Route, report.RedirectURI = source, w.route, w.redirect
			return nil
		}
	}
	return e.noClient(d, ways)
}
