package oauthflow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"valet/internal/config"
	"valet/storage"
)

// Some faults show only when a client is registered or a token requested, which Probe never does.
// What would mend them is logged, and stored for Probe to repeat.

// adviceLife is how long advice is kept after the fault last showed.
const adviceLife = 7 * day

// storedAdvice holds until a sign-in succeeds or the admin changes the settings that it was given for.
type storedAdvice struct {
	Text     string
	Settings string // Their digest.
	At       time.Time
}

func adviceKey(server *config.Server) string { return "sign-in advice:" + digest(server.URL) }

func settingsDigest(s config.SignIn) string { return digest(fmt.Sprint(s), s.ClientSecret.Reveal()) }

// advise tells the admin what would mend a fault, if anything would.
func (f *Flow) advise(tx *storage.Tx, server *config.Server, text string) error {
	if text == "" {
		return nil
	}
	now := f.o.Now()
	body, err := json.Marshal(storedAdvice{text, settingsDigest(server.SignIn), now})
	if err != nil {
		return err
	}
	tx.AfterCommit(func() { f.logAdvice(server, text) })
	return tx.PutSetting(adviceKey(server), body, now.Add(adviceLife))
}

// adviseNow is advise, in a transaction of its own.
func (f *Flow) adviseNow(ctx context.Context, server *config.Server, text string) {
	if err := f.db.Write(ctx, func(tx *storage.Tx) error { return f.advise(tx, server, text) }); err != nil {
		f.o.Log.Warn("could not store advice for the admin", "server", server.Name, "advice", text, "error", err)
	}
}

func (f *Flow) logAdvice(server *config.Server, text string) {
	f.o.Log.Warn("a sign-in needs the admin", "server", server.Name, "advice", text)
}

// loadAdvice returns "" if there is none that still applies.
func loadAdvice(r storage.Reader, server *config.Server) string {
	var advice storedAdvice
	body, err := r.Setting(adviceKey(server))
	if err != nil || json.Unmarshal(body, &advice) != nil || advice.Settings != settingsDigest(server.SignIn) {
		return ""
	}
	return "A sign-in failed on " + advice.At.UTC().Format("2 Jan at 15:04 MST") + ". " + advice.Text
}

const (
	adviseTokenEndpoint = "The issuer's token endpoint redirects, or is further inside the network than the server. " +
		"Ask its operator to publish its final, public HTTPS address."
	adviseOmitResource  = "The issuer refuses the resource parameter. Set sign_in.omit_resource to true."
	adviseOmitOnRefresh = "The issuer refuses the resource parameter on a refresh. " +
		"Set sign_in.omit_resource_on_refresh to true."
	adviseMissingIssuer = "The response had no iss, which the issuer advertises. If that happens to everyone, " +
		"set sign_in.allow_missing_iss to true."
	adviseClient = "The issuer refuses the configured client. Check sign_in.client_id and sign_in.client_secret, " +
		"and that sign_in.auth_method is the one that the client was created with."
)

// review advises the admin on the outcome of a sign-in. Where only a setting can help, so would no fresh link.
func (f *Flow) review(tx *storage.Tx, c Completion) (Completion, error) {
	server := f.o.Config().Servers[c.Server]
	switch {
	case server == nil:
	case c.Verdict == SignedIn:
		return c, tx.PutSetting(adviceKey(server), nil, time.Time{})
	case c.Cause == NoIssuer:
		return c, f.advise(tx, server, adviseMissingIssuer)
	case c.Cause == TokenAddress:
		c.NeedsNewLink = false
		return c, f.advise(tx, server, adviseTokenEndpoint)
	case c.Verdict == Refused:
		failure := &issuerError{code: c.Detail, description: c.Said}
		if advice := remedy(failure, server.SignIn); advice != "" {
			c.NeedsAdmin, c.NeedsNewLink = true, false
			return c, f.advise(tx, server, advice)
		}
		if !clientRefused(failure) { // The next link registers afresh.
			return c, f.advise(tx, server, unexplained(c))
		}
	}
	return c, nil
}

// unexplained passes on a refusal that no setting is known to mend: the user has been sent to the admin.
func unexplained(c Completion) string {
	if c.Detail+c.Said == "" {
		return "The issuer refused it, and gave no reason. The log has the HTTP status."
	}
	return "The issuer refused it with " + quote(strings.TrimSpace(c.Detail+" "+c.Said)) + "."
}

// remedy names the setting that mends the refusal of a link or a code, or returns "".
func remedy(failure error, settings config.SignIn) string {
	switch {
	case resourceRefused(failure) && !settings.OmitResource:
		return adviseOmitResource
	case (clientRefused(failure) || blames(failure, "client_secret")) && settings.ClientID != "":
		return adviseClient
	}
	return ""
}

// refreshRemedy is remedy for a refresh. The exchange before it has shown that `resource` is taken there.
func (a authority) refreshRemedy(failure error, settings config.SignIn) string {
	switch {
	case resourceRefused(failure) && a.refreshResource(settings) != "":
		return adviseOmitOnRefresh
	case credentialsRefused(failure) && a.Client.Source == Configured:
		return adviseClient // Not for unauthorized_client, which some call a dead token.
	}
	return ""
}

// adviseOnDiscovery logs why a server got no link. Probe finds the same for itself.
func (f *Flow) adviseOnDiscovery(server *config.Server, err error) {
	if failure, ok := errors.AsType[*DiscoveryError](err); ok && failure.Reason != NotAnswering {
		f.logAdvice(server, "No link could be made ("+string(failure.Reason)+"). "+failure.Advice)
	}
}

// adviseOnClient says why an issuer gave no client.
func (f *Flow) adviseOnClient(ctx context.Context, server *config.Server, err error) {
	failure, ok := errors.AsType[*DiscoveryError](err)
	if !ok || failure.Reason == NotAnswering {
		return
	}
	text := "No link could be made"
	if last := failure.Steps[len(failure.Steps)-1]; !last.OK {
		text += " (" + last.What + ": " + last.Result + ")"
	}
	f.adviseNow(ctx, server, text+". "+failure.Advice)
}
