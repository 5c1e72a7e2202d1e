package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"valet/daemon/admin"
	"valet/daemon/doctor"
	"valet/internal/config"
	"valet/internal/nearest"
	"valet/storage"
)

// Edit is what came of a change to the file's servers.
type Edit struct {
	File     string           `json:"file"`
	Added    []string         `json:"added,omitempty"`
	Setups   []doctor.Setup   `json:"setups,omitempty"`
	Skipped  []config.Skipped `json:"skipped,omitempty"`
	Removed  string           `json:"removed,omitempty"`
	Ended    []admin.Ended    `json:"ended,omitempty"`
	Reloaded *admin.Reloaded  `json:"reloaded,omitempty"` // Nil if the bot is stopped.
}

// NewServer reads what an admin typed: a preset's name, or an address.
// An empty name is taken from the preset or the address, so that mcp.example.com is "example".
func NewServer(typed, name, preset string) (config.NewServer, error) {
	typed, name, preset = strings.TrimSpace(typed), strings.ToLower(name), strings.ToLower(preset)
	if !strings.ContainsAny(typed, "./") && preset == "" {
		return newPreset(typed, name)
	}
	if !strings.Contains(typed, "://") && strings.ContainsAny(typed, "./") {
		typed = "https://" + typed
	}
	address, err := url.Parse(typed)
	if err != nil || address.Hostname() == "" {
		return config.NewServer{}, errors.New(expectedAddress)
	}
	name = cmp.Or(name, preset, strings.ToLower(nameOf(address.Hostname())))
	return config.NewServer{Name: name, Preset: preset, URL: typed}, nil
}

const expectedAddress = "expected an address such as https://mcp.example.com/mcp"

func newPreset(typed, name string) (config.NewServer, error) {
	names := config.PresetNames()
	i := slices.IndexFunc(names, func(name string) bool { return nearest.Fold(name) == nearest.Fold(typed) })
	if i < 0 {
		advice := "`bot servers add` lists them"
		if similar, likely := nearest.Name(typed, names); likely {
			advice = "did you mean " + similar + "?"
		}
		return config.NewServer{}, fmt.Errorf("%s, or a preset; %s", expectedAddress, advice)
	}
	preset := config.PresetNamed(names[i])
	if preset.URL == "" {
		return config.NewServer{}, fmt.Errorf("give the address of your %s: bot servers add URL --preset %s\n%s",
			preset.Title, preset.Name, preset.Note)
	}
	return config.NewServer{Name: cmp.Or(name, preset.Name), Preset: preset.Name}, nil
}

func nameOf(host string) string {
	if _, err := netip.ParseAddr(host); err == nil || host == "localhost" {
		return "local"
	}
	if domain, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		host = domain
	}
	name, _, _ := strings.Cut(host, ".")
	return name
}

// Probe says how users would sign in to a server that is not added yet. It registers nothing.
func (b Bot) Probe(ctx context.Context, server config.NewServer) (doctor.Check, error) {
	trial, unread := server.Trial(b.Path)
	if unread != nil { // As when public_url is a variable that only the daemon has.
		var err error
		if trial, err = server.Trial(os.DevNull); err != nil {
			return doctor.Check{}, fmt.Errorf("%w\nCorrect that, or add the server with --no-probe", err)
		}
	}
	check := doctor.Installation{Config: trial, HTTP: b.Options.Clients().For}.Server(ctx, trial.Servers[server.Name])
	if unread != nil {
		check.Setup = nil
		check.Advice = append(check.Advice, fmt.Sprintf("The bot's own route and redirect URI may differ: %v.", unread))
	}
	return check, nil
}

// Setups says what is left to do for those of the servers that have a preset, without contacting them.
// It leaves out one that needs a variable which only the daemon has; doctor, which runs there, covers it.
func (b Bot) Setups(servers ...config.NewServer) (setups []doctor.Setup) {
	for _, server := range servers {
		if trial, err := server.Trial(b.Path); err == nil {
			if setup := doctor.SetupOf(trial, trial.Servers[server.Name]); setup != nil {
				setups = append(setups, *setup)
			}
		}
	}
	return setups
}

// AddServer adds a server to the file, and to the running bot.
func (b Bot) AddServer(ctx context.Context, server config.NewServer) (Edit, error) {
	err := config.AddServer(b.Path, server)
	if errors.Is(err, config.ErrServerExists) {
		return Edit{}, fmt.Errorf("%w; choose another with --name", err)
	} else if err != nil {
		return Edit{}, err
	}
	return b.applied(ctx, Edit{Added: []string{server.Name}, Setups: b.Setups(server)})
}

// ImportServers adds the remote servers of another program's settings, but for those whose names are taken.
// Only those that shared names may bring a credential.
func (b Bot) ImportServers(ctx context.Context, file string, shared []string) (edit Edit, err error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return edit, err
	}
	servers, skipped, err := config.ImportServers(text, shared)
	if err != nil {
		return edit, fmt.Errorf("%s: %w", file, err)
	}
	running, err := b.running(ctx)
	if err != nil && !errors.Is(err, admin.ErrStopped) {
		return edit, err
	}
	edit.Skipped = skipped
	for _, server := range servers {
		if server.Variables != "" && len(running) == 0 { // This process's environment need not be the bot's.
			reason := "the bot could not start without " + server.Variables + "; start it with that, and import again"
			edit.Skipped = append(edit.Skipped, config.Skipped{Name: server.Name, Reason: reason})
			continue
		}
		switch err := config.AddServer(b.Path, server); {
		case errors.Is(err, config.ErrServerExists):
			edit.Skipped = append(edit.Skipped, config.Skipped{Name: server.Name, Reason: config.ErrServerExists.Error()})
		case err != nil:
			return edit, err
		default:
			edit.Added, edit.Setups = append(edit.Added, server.Name), append(edit.Setups, b.Setups(server)...)
			if len(server.Notes) > 0 {
				edit.Setups = append(edit.Setups, doctor.Setup{Server: server.Name, Note: strings.Join(server.Notes, " ")})
			}
		}
	}
	if edit, err = b.applied(ctx, edit); err == nil {
		return edit, nil
	}
	for _, name := range edit.Added { // The running bot may lack a variable that this process has.
		if stuck := config.RemoveServer(b.Path, name); stuck != nil {
			return edit, errors.Join(err, stuck)
		}
	}
	return Edit{}, fmt.Errorf("nothing is imported, since the reload failed: %w", errors.Unwrap(err))
}

// applied reloads the bot, if it is running.
func (b Bot) applied(ctx context.Context, edit Edit) (Edit, error) {
	edit.File = b.File()
	changes, err := b.Reload(ctx)
	if errors.Is(err, admin.ErrStopped) {
		return edit, nil
	} else if err != nil {
		return edit, fmt.Errorf("the file is changed, but the reload failed: %w", err)
	}
	edit.Reloaded = &changes
	return edit, nil
}

// Servers lists the servers, even of a bot that has never run.
func (b Bot) Servers(ctx context.Context) ([]admin.Server, error) {
	status, err := Run(ctx, b, admin.GetStatus, admin.Request{})
	if !errors.Is(err, storage.ErrNoDatabase) {
		return status.Servers, err
	}
	settings, err := config.Load(b.Path)
	if err != nil {
		return nil, err
	}
	return admin.Servers(settings, nil), nil
}

// RemoveServer takes a server out of the file and signs its users out, which it does only if sure.
// It also clears the connections of a server that was taken out by hand.
func (b Bot) RemoveServer(ctx context.Context, name string, sure bool) (Edit, error) {
	name = strings.ToLower(name)
	servers, err := b.Servers(ctx)
	if err != nil {
		return Edit{}, err
	}
	var connections storage.Count
	if i := slices.IndexFunc(servers, func(s admin.Server) bool { return s.Name == name }); i >= 0 {
		connections = servers[i].Connections
	}
	if connections.N > 0 && !sure {
		return Edit{}, fmt.Errorf("%s has connections (%v), which would be revoked and deleted; add --yes to go ahead", name, connections)
	}
	if err := config.RemoveServer(b.Path, name); err != nil && (connections.N == 0 || !errors.Is(err, config.ErrNoSuchServer)) {
		return Edit{}, err
	}
	edit, err := b.applied(ctx, Edit{Removed: name})
	if err == nil && connections.N > 0 {
		edit.Ended, err = Run(ctx, b, admin.RetireServer, admin.Request{Server: name})
	}
	return edit, err
}
