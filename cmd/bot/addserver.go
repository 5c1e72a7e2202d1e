package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"valet/daemon/admin/control"
	"valet/daemon/doctor"
	"valet/internal/config"
	"valet/internal/secret"
)

// addFlags describe the server that `bot servers add` adds.
type addFlags struct {
	name, preset           string
	headers                []string
	clientID, clientSecret string
}

func (f addFlags) server(typed string) (config.NewServer, error) {
	server, err := control.NewServer(typed, f.name, f.preset)
	if err != nil {
		return server, err
	}
	server.ClientID, server.ClientSecret = f.clientID, secret.New(f.clientSecret)
	server.Headers = map[string]secret.String{}
	for _, header := range f.headers {
		name, value, ok := strings.Cut(header, ":")
		if !ok {
			return server, errors.New("write a header as 'Name: value'")
		}
		server.Headers[strings.TrimSpace(name)] = secret.New(strings.TrimSpace(value))
	}
	return server, nil
}

// addition is the result of `bot servers add`.
type addition struct {
	Probe *doctor.Check `json:"probe,omitempty"`
	*control.Edit
}

func (a *app) addServerCommand() *cobra.Command {
	var given addFlags
	var unprobed bool
	cmd := withJSON(&cobra.Command{
		Use:   "add [PRESET or URL]",
		Short: "Check how users would sign in to a server, and add it; alone, list the presets",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 && flagsBesides(cmd, "config", "json") == 0 {
				return show(cmd, listPresets(), printer.presets)
			}
			if err := needs(1)(cmd, args); err != nil {
				return err
			}
			server, err := given.server(args[0])
			if err != nil {
				return err
			}
			var result addition
			if !unprobed {
				probe, err := a.bot(cmd).Probe(cmd.Context(), server)
				if result.Probe = &probe; err != nil {
					return err
				} else if probe.Verdict == doctor.Problem {
					return errors.Join(show(cmd, result, printer.addition), notAdded(probe))
				}
			}
			edit, err := a.bot(cmd).AddServer(cmd.Context(), server)
			if result.Edit = &edit; err != nil {
				return err
			}
			if result.Probe != nil && len(edit.Setups) > 0 {
				edit.Setups[0].App = nil // The probe found a client without one.
			}
			return show(cmd, result, printer.addition)
		},
	})
	flags := cmd.Flags()
	flags.StringVar(&given.name, "name", "", "the `name` that users type, instead of one from the preset or address")
	flags.StringVar(&given.preset, "preset", "", "the `preset` to use with an address other than its own")
	flags.StringArrayVar(&given.headers, "header", nil, "a `header` for every user's requests, such as 'X-Key: ${MY_KEY}'")
	flags.StringVar(&given.clientID, "client-id", "", "the `id` of an app that you created at the server")
	flags.StringVar(&given.clientSecret, "client-secret", "", "its `secret`, or '${VARIABLE}'")
	flags.BoolVar(&unprobed, "no-probe", false, "add it without contacting it")
	return cmd
}

func notAdded(probe doctor.Check) error {
	if probe.Setup != nil && probe.Setup.App != nil {
		return errors.New("not added; once you have the app, repeat this with --client-id ID --client-secret '${VARIABLE}'")
	}
	return errors.New("not added; --no-probe adds it anyway")
}

// listedPreset is a row of `bot servers add`.
type listedPreset struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	URL   string `json:"url,omitempty"`
	App   string `json:"app,omitempty"`
	Note  string `json:"note,omitempty"`
}

func listPresets() (presets []listedPreset) {
	for _, name := range config.PresetNames() {
		preset := config.PresetNamed(name)
		presets = append(presets, listedPreset{name, preset.Title, preset.URL, preset.App, preset.Note})
	}
	return presets
}

func (p printer) presets(presets []listedPreset) {
	rows := [][]string{{"PRESET", "NEEDS", "ADDRESS"}}
	for _, preset := range presets {
		needs := ""
		if preset.App != "" {
			needs = "an app"
		} else if preset.URL == "" {
			needs = "your address"
		}
		rows = append(rows, []string{preset.Name, needs, preset.URL})
	}
	p.table(rows)
	p.line("Add one with `bot servers add PRESET`, or another server with `bot servers add URL`.")
}

func (p printer) addition(result addition) {
	if result.Probe != nil {
		p.check(*result.Probe)
	}
	if result.Edit != nil {
		p.edit(*result.Edit)
	}
}

func (p printer) setup(setup doctor.Setup) {
	if app := setup.App; app != nil {
		p.line("Before anyone can sign in to %s, create %s.", setup.Server, app.What)
		p.line("  Redirect URI: %s", app.RedirectURI)
		if len(app.Scopes) > 0 {
			p.line("  Scopes: %s", strings.Join(app.Scopes, " "))
		}
		p.line("  Its id and secret go in servers.%s.sign_in, as client_id and client_secret.", setup.Server)
	}
	if setup.Note != "" {
		p.line("About %s: %s", setup.Server, setup.Note)
	}
}
