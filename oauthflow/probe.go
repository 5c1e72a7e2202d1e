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
	Steps   []Step
	Date    time.Time // The server's clock.
	Problem error     // A *DiscoveryError, unless the fault is the bot's own.
	Advice  []string

	NoSignIn     bool // The server is open, or takes the admin's header.
	Issuer       string
	Registration ClientSource
	Route        Route
	RedirectURI  string
	Scopes       []string
	Revocation   bool
}

// Probe runs discovery. It registers nothing and opens no link, so a route that the issuer
// has never been asked about may yet give way to the next.
func (f *Flow) Probe(ctx context.Context, server *config.Server) (report Diagnosis) {
	e, err := f.explore(server)
	if err == nil {
		err = f.diagnose(ctx, e, &report)
		report.Steps = e.steps
		report.Date, _ = http.ParseTime(e.pinged.header.Get("Date"))
	}
	if failure, explained := errors.AsType[*DiscoveryError](err); explained {
		report.Advice = append(report.Advice, failure.Advice)
	}
	if report.NoSignIn = errors.Is(err, ErrNoSignIn); !report.NoSignIn {
		report.Problem = err
	}
	return report
}

func (f *Flow) diagnose(ctx context.Context, e *explorer, report *Diagnosis) error {
	d, err := e.discover(ctx, nil)
	if errors.Is(err, ErrNoSignIn) {
		return e.checkOpen(ctx)
	} else if err != nil {
		return err
	}
	if e.refusesKey(d) {
		return e.keyRefusal()
	}
	report.Issuer, report.Revocation = d.issuer.Issuer, d.issuer.Revocation != ""
	report.Scopes = d.scopes(e.server, nil)
	if d.guessed {
		report.Advice = append(report.Advice, "It publishes no OAuth metadata, so its endpoints are a guess. "+
			"If it takes an API key, put that in headers.")
	}
	if err := f.diagnoseRoute(ctx, e, d, report); err != nil || f.db == nil {
		return err
	}
	if advice := loadAdvice(f.db.Read(ctx), e.server); advice != "" {
		report.Advice = append(report.Advice, advice)
		return nil
	}
	unfinished, err := f.db.Read(ctx).UnfinishedAttempts(e.server.Name)
	if unfinished >= worryingStreak {
		report.Advice = append(report.Advice, report.unfinishedAdvice(e.server, unfinished))
	}
	return err
}

// checkOpen returns ErrNoSignIn for a server that has no sign-in, unless it cannot be called either.
func (e *explorer) checkOpen(ctx context.Context) error {
	if UsesKey(e.server) { // Discovery had no reason to ask.
		if err := e.ping(ctx); err != nil {
			return err
		}
	}
	switch {
	case e.outage != nil:
		return e.fail(*e.outage)
	case e.pinged.redirect != "":
		return e.redirected()
	case e.pinged.status == http.StatusUnauthorized:
		return e.keyRefusal()
	case e.pinged.status == http.StatusNotFound:
		return e.fail(flaw{reason: NoServer, advice: "Check the path of url; many end in /mcp."})
	}
	return ErrNoSignIn
}

// unfinishedAdvice lists the faults that only a browser sees, of those that this client and route can have.
func (d *Diagnosis) unfinishedAdvice(server *config.Server, unfinished int) string {
	advice := fmt.Sprintf("The last %d sign-ins went unfinished. Ask a user what the login page says.", unfinished)
	switch {
	case d.Registration == Configured:
		advice += " If it refuses the redirect URI, add " + d.RedirectURI + " to the client."
	case d.Route != AddressBar:
		advice += " If it refuses the redirect URI, set sign_in.route to address_bar."
	}
	if d.Registration == Registered {
		advice += " If it calls the client unknown, run `bot servers reset " + server.Name + "`."
	}
	if !server.SignIn.OmitResource {
		advice += " If it refuses the resource parameter, set sign_in.omit_resource to true."
	}
	return advice
}

func (f *Flow) diagnoseRoute(ctx context.Context, e *explorer, d *discovery, report *Diagnosis) error {
	c := f.o.Config()
	routes := routesFor(c, e.server)
	for _, w := range routes {
		source := sourceFor(c, e.server, &d.issuer, w.route)
		if source == Registered && f.db != nil {
			known, err := loadRegistration(f.db.Read(ctx), e.registrationID(&d.issuer, w))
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
	return e.noClient(d, routes)
}
