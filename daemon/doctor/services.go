package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"

	"valet/channel/cloudapi"
	"valet/channel/telegram"
	"valet/conversation/assistant"
	"valet/internal/config"
	"valet/internal/health"
	"valet/oauthflow"
)

// channels asks each network afresh, with a client that is never run and so takes no messages.
func (in Installation) channels(ctx context.Context) (checks []Check) {
	quiet, unheard := slog.New(slog.DiscardHandler), &health.Tracker{}
	if in.Config.WhatsApp.Enabled {
		checks = in.whatsApp(ctx)
	}
	if c := in.Config.Telegram; c != nil {
		name, err := telegram.New(telegram.Options{Config: *c, HTTP: in.HTTP(c.BaseURL), Health: unheard, Log: quiet}).Username(ctx)
		checks = append(checks, outcome(telegram.Name, "the token is that of @"+name, err,
			"Check telegram.token, and that this machine can reach telegram.base_url."))
	}
	if c := in.Config.CloudAPI; c != nil {
		api := cloudapi.New(cloudapi.Options{Config: *c, HTTP: in.HTTP(c.BaseURL), Health: unheard, Log: quiet})
		number, err := api.Number(ctx)
		checks = append(checks, outcome(cloudapi.Name, "the number is "+number, err,
			"Check cloudapi.access_token and cloudapi.phone_number_id, and that this machine can reach cloudapi.base_url."))
		if err == nil {
			checks = append(checks, subscription(ctx, api))
		}
	}
	if checks == nil && !in.Config.WhatsApp.Enabled {
		return []Check{Found(Warning, "channels", "none is on, so only `bot chat` works",
			"Set whatsapp.enabled, or configure telegram or cloudapi.")}
	}
	return checks
}

func subscription(ctx context.Context, api *cloudapi.Channel) Check {
	const name = cloudapi.Name + " subscription"
	found, err := api.Subscription(ctx)
	switch {
	case err != nil:
		return Found(Warning, name, err.Error(), "To be checked, it needs a token with whatsapp_business_management.")
	case !found.Subscribed:
		return Found(Problem, name, "the app is not subscribed to the business account, so Meta sends it no messages",
			`Run: curl -X POST -H "Authorization: Bearer ACCESS_TOKEN" `+found.Address)
	}
	return pass(name, "the app gets the business account's messages")
}

func outcome(name, success string, err error, advice string) Check {
	if err != nil {
		return Found(Problem, name, err.Error(), advice)
	}
	return pass(name, "%s", success)
}

func (in Installation) whatsApp(ctx context.Context) []Check {
	const name = "whatsapp"
	if slices.ContainsFunc(in.Problems, func(r health.Report) bool { return r.Component == name }) {
		return nil // The running bot knows better.
	}
	if !in.Running {
		if _, _, err := get(ctx, in.HTTP(""), "https://web.whatsapp.com/"); err != nil {
			return []Check{Found(Problem, name, err.Error(),
				"Check that this machine can reach web.whatsapp.com on port 443, or set HTTPS_PROXY.")}
		}
	}
	if !in.WhatsAppLinked {
		return []Check{Found(Warning, name, "no account is linked",
			"Start `bot serve` and scan its QR code, or run `bot pair` while it runs.")}
	}
	return []Check{pass(name, "an account is linked")}
}

func get(ctx context.Context, client *http.Client, address string) (status int, start []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	start, err = io.ReadAll(io.LimitReader(response.Body, 16<<10))
	return response.StatusCode, start, err
}

// publicURL goes out through the reverse proxy and expects to meet this bot.
func (in Installation) publicURL(ctx context.Context) []Check {
	const name = "public_url"
	base := in.Config.PublicURL
	if base == "" {
		return nil
	}
	if !in.Running {
		return []Check{Found(Warning, name, "it can be checked only while the bot runs")}
	}
	status, body, err := get(ctx, in.HTTP(base), base+oauthflow.ClientDocumentPath)
	var document oauthflow.ClientMetadata
	ours := json.Unmarshal(body, &document) == nil && document.ClientID == oauthflow.ClientDocument(in.Config).ClientID
	if err == nil && !ours {
		err = fmt.Errorf("%s%s answers HTTP %d, and not with the bot's document", base, oauthflow.ClientDocumentPath, status)
	}
	return []Check{outcome(name, base+" leads to the bot", err,
		"Have your reverse proxy pass "+base+"/ on to http://"+in.Config.Listen+"/.")}
}

func (in Installation) model(ctx context.Context) []Check {
	if in.Config.Model == nil {
		return []Check{pass("model", "none, so people use commands")}
	}
	try := func(section string, p *config.Provider) []Check {
		return in.tryEndpoint(section, p.Name, func(a *assistant.Assistant) error { return a.Check(ctx, section, p) })
	}
	checks := try("model", &in.Config.Model.Provider)
	if fallback := in.Config.Model.Fallback; fallback != nil {
		checks = append(checks, try("model.fallback", fallback)...)
	}
	return checks
}

func (in Installation) transcription(ctx context.Context) []Check {
	if in.Config.Transcription == nil {
		return nil
	}
	// The header of a WAV file with one second of 16-bit mono at 8 kHz.
	const header = "RIFF\xa4\x3e\x00\x00WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x40\x1f\x00\x00\x80\x3e\x00\x00\x02\x00\x10\x00data\x80\x3e\x00\x00"
	return in.tryEndpoint("transcription", in.Config.Transcription.Name, func(a *assistant.Assistant) error {
		_, err := a.Transcribe(ctx, "audio/wav", append([]byte(header), make([]byte, 16000)...))
		return err
	})
}

// tryEndpoint makes a real, tiny request: nothing less shows that the key, the name and the credit are good.
func (in Installation) tryEndpoint(section, name string, try func(*assistant.Assistant) error) []Check {
	var found health.Tracker
	err := try(assistant.New(assistant.Options{HTTP: in.HTTP, Config: func() *config.Config { return in.Config }, Health: &found}))
	advice := "Check " + section + ".base_url."
	for _, report := range found.Reports() {
		err, advice = errors.New(report.Summary+" "+report.Detail), report.Advice
	}
	return []Check{outcome(section, name+" answers", err, advice)}
}
