package oauthflow

import (
	"encoding/json"
	"fmt"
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
	tx.AfterCommit(func() { f.o.Log.Warn("a sign-in needs the admin", "server", server.Name, "advice", text) })
	return tx.PutSetting(adviceKey(server), body, now.Add(adviceLife))
}

func dropAdvice(tx *storage.Tx, server *config.Server) error {
	return tx.PutSetting(adviceKey(server), nil, time.Time{})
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
	adviseOmitResource  = "The issuer refuses the resource parameter. Set sign_in.omit_resource to true."
	adviseOmitOnRefresh = "The issuer refuses the resource parameter on a refresh. Set sign_in.omit_resource_on_refresh to true."
	adviseMissingIssuer = "The response had no iss, which the issuer advertises. If that happens to everyone, " +
		"set sign_in.allow_missing_iss to true."
	adviseClient = "The issuer refuses the configured client. Check sign_in.client_id and sign_in.client_secret, " +
		"and that sign_in.auth_method is the one that the client was created with."
)

// remedy names the setting that mends a refusal of a code or of a link, or returns "".
func (a authority) remedy(failure error) string {
	switch {
	case refused(failure, "invalid_target", "invalid_resource") && a.Resource != "":
		return adviseOmitResource
	case clientRefused(failure) && a.Client.Source == Configured:
		return adviseClient
	}
	return ""
}

// refreshRemedy is remedy for a refresh. The exchange before it has shown that `resource` is taken there.
func (a authority) refreshRemedy(failure error, settings config.SignIn) string {
	switch {
	case refused(failure, "invalid_target", "invalid_resource") && a.refreshResource(settings) != "":
		return adviseOmitOnRefresh
	case refused(failure, "invalid_client") && a.Client.Source == Configured: // Some call a dead token unauthorized_client.
		return adviseClient
	}
	return ""
}
