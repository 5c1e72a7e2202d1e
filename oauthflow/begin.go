package oauthflow

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"valet/internal/config"
	"valet/storage"
)

const (
	rateWindow    = time.Hour
	offlineAccess = "offline_access"
)

// Request says what prompted a sign-in. The zero value is a plain wish to connect.
type Request struct {
	Challenge []string // The server's WWW-Authenticate values.
	Resume    []byte   // Comes back in the Completion. If nil, Invitation.Waiting does.
}

// Invitation is a link for the user to open.
type Invitation struct {
	Link      string
	Route     Route
	AdminPage bool // The route ends on the page that `bot return-page` prints.
	Lifetime  time.Duration
	Waiting   []byte // The Resume of the unfinished link before this one.
}

// Begin makes a sign-in link, and retires the user's older ones for the server.
// It fails with ErrNoSignIn, ErrTooManyAttempts, ErrScopeRefused, a *DiscoveryError or a storage error.
func (f *Flow) Begin(ctx context.Context, user storage.UserID, server *config.Server, r Request) (Invitation, error) {
	history, err := decodeAttempts(f.db.Read(ctx).Attempts(user))
	if err != nil {
		return Invitation{}, err
	}
	if r, err = f.admit(history, server, r); err != nil {
		return Invitation{}, err
	}
	e, err := f.explore(server)
	if err != nil {
		return Invitation{}, err
	}
	d, err := e.discover(ctx, r.Challenge)
	if err != nil {
		f.adviseOnDiscovery(server, err)
		f.reportNoLink(user, server, err)
		return Invitation{}, err
	}
	held, err := f.Newest(ctx, user, server)
	if err != nil && !errors.Is(err, ErrNotConnected) {
		return Invitation{}, err
	}
	scopes := d.scopes(server, held)
	w, chosen, err := f.chooseClient(ctx, e, d, scopes)
	if err != nil {
		if _, undiscovered := errors.AsType[*DiscoveryError](err); undiscovered && e.refusesKey(d) {
			err = e.keyRefusal()
		}
		f.adviseOnClient(ctx, server, err)
		f.reportNoLink(user, server, err)
		return Invitation{}, err
	}

	state, now := statePrefix+rand.Text(), f.o.Now()
	a := &attempt{
		row: storage.Attempt{
			ID: digest(state), User: user, Server: server.Name, Route: string(w.route),
			Status: storage.AttemptAwaitingUser, ExpiresAt: now.Add(attemptLife),
		},
		Authority: authority{
			ServerURL: server.URL, Resource: d.resource.Resource,
			Issuer: d.issuer.Issuer, Token: d.issuer.Token, Revocation: d.issuer.Revocation, Client: chosen,
		},
		StartedAt: now, Redirect: w.redirect, Verifier: newStored(oauth2.GenerateVerifier()),
		AdminPage:     w.route == ReturnPage && server.SignIn.ReturnPage == "",
		RequireIssuer: d.issuer.SendsIssuer && !server.SignIn.AllowMissingIssuer,
		Scopes:        scopes, StepUp: d.challenge.stepUp, Challenge: r.Challenge, Resume: r.Resume,
	}
	if server.SignIn.OmitResource {
		a.Authority.Resource = ""
	}
	invitation := Invitation{
		Link:  a.link(d.issuer.Authorization, state, server.SignIn.Parameters),
		Route: w.route, AdminPage: a.AdminPage, Lifetime: attemptLife,
	}
	err = f.db.Write(ctx, func(tx *storage.Tx) (err error) {
		invitation.Waiting, err = a.replaceOlder(tx)
		return err
	})
	return invitation, err
}

// admit applies the limits on attempts, and fills in the challenge of a recent link that this one replaces.
func (f *Flow) admit(history []*attempt, server *config.Server, r Request) (Request, error) {
	now := f.o.Now()
	recent := slices.DeleteFunc(history, func(a *attempt) bool { return now.Sub(a.StartedAt) >= rateWindow })
	if len(recent) >= f.o.Config().Limits.SignInsPerHour {
		return r, ErrTooManyAttempts
	}
	recent = slices.DeleteFunc(recent, func(a *attempt) bool { return a.Authority.ServerURL != server.URL })
	recent = atServer(recent, server.Name)
	if asked := parseChallenge(r.Challenge); asked.stepUp && slices.ContainsFunc(recent, func(a *attempt) bool {
		return a.StepUp && a.is(storage.AttemptCompleted) && within(asked.scopes, a.Scopes)
	}) {
		return r, ErrScopeRefused
	}
	if len(recent) > 0 && !recent[0].is(storage.AttemptCompleted) && len(r.Challenge) == 0 {
		r.Challenge = recent[0].Challenge
	}
	return r, nil
}

// scopes are the least that will do, plus whatever the grant that is being replaced was made for.
func (d *discovery) scopes(server *config.Server, held *Grant) []string {
	scopes := d.challenge.scopes
	if len(scopes) == 0 {
		scopes = server.SignIn.Scopes
	}
	if len(scopes) == 0 {
		scopes = d.resource.Scopes
	}
	if held != nil {
		if old := held.current.Load(); old.Authority.Issuer == d.issuer.Issuer {
			scopes = union(old.Asked, scopes)
			if d.challenge.stepUp && len(old.Asked) == 0 {
				scopes = union(old.Scopes, scopes) // The issuer's defaults, which naming a scope would lose.
			}
		}
	}
	// Alone, offline_access would likewise displace the defaults.
	if len(scopes) > 0 && slices.Contains(d.issuer.Scopes, offlineAccess) {
		return union(scopes, []string{offlineAccess})
	}
	return union(scopes)
}

// replaceOlder stores the attempt, and returns the request that was waiting for the link before it.
// Reading that under the lock keeps a response that completes the older link from resuming it too.
func (a *attempt) replaceOlder(tx *storage.Tx) (waiting []byte, err error) {
	older, err := decodeAttempts(tx.LockAttempts(a.row.User))
	if err != nil {
		return nil, err
	}
	older = atServer(older, a.row.Server)
	sameServer := len(older) > 0 && older[0].Authority.ServerURL == a.Authority.ServerURL
	if sameServer && !older[0].is(storage.AttemptExchanging) {
		waiting = older[0].Resume
	}
	if a.Resume == nil {
		a.Resume = waiting
	}
	if err := withdraw(tx, older, Superseded, storage.AttemptAwaitingUser); err != nil {
		return nil, err
	}
	row, err := a.encode()
	if err != nil {
		return nil, err
	}
	return waiting, tx.AddAttempt(row)
}

// link builds the authorization link. Neither the parameters in the published endpoint nor the admin's
// can displace those that secure it.
func (a *attempt) link(endpoint, state string, extra map[string]string) string {
	base, published, _ := strings.Cut(endpoint, "?")
	query, _ := url.ParseQuery(published) // Whatever is well-formed in it is kept.
	// Without a fresh consent, a request for offline access is ignored (OpenID Connect Core, 11).
	if slices.Contains(a.Scopes, offlineAccess) || cmp.Or(extra["access_type"], query.Get("access_type")) == "offline" {
		query.Set("prompt", "consent")
	}
	for name, value := range extra {
		query.Set(name, value)
	}
	if len(a.Scopes) > 0 {
		query.Del("scope")
	}
	query.Set("resource", a.Authority.Resource)
	var options []oauth2.AuthCodeOption
	for name := range query {
		// An empty value counts as omitted (RFC 6749, 3.1), which not every issuer knows.
		if value := query.Get(name); value != "" && !slices.Contains(fixedParameters, name) {
			options = append(options, oauth2.SetAuthURLParam(name, value))
		}
	}
	settings := a.oauthConfig()
	settings.Endpoint.AuthURL = base
	link := settings.AuthCodeURL(state, append(options, oauth2.S256ChallengeOption(a.Verifier.Reveal()))...)
	return base + strings.ReplaceAll(link[len(base):], "+", "%20") // Not every issuer reads "+" as a space.
}

// fixedParameters are those of x/oauth2's own that an option would override.
var fixedParameters = []string{"response_type", "client_id", "redirect_uri", "state"}
