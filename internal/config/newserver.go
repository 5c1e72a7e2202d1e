package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"valet/internal/secret"
)

// NewServer is a server to add to a file. Its values may hold ${NAME}.
type NewServer struct {
	Name         string
	Preset       string // Empty means the one that has its URL or, without a URL, its name.
	URL          string
	Headers      map[string]secret.String
	ClientID     string
	ClientSecret secret.String
	Scopes       []string

	Include, Exclude []string // Patterns of tools.
	Notes            []string // For the admin who imports it.
	Variables        string   // Those that an imported one reads, in words.
}

func (s NewServer) preset() string {
	if s.URL == "" {
		return cmp.Or(s.Preset, s.Name)
	}
	return cmp.Or(s.Preset, presetAt(s.URL, PresetNames()))
}

// lines writes the server as YAML.
func (s NewServer) lines(indent string) []string {
	var keys []string
	set := func(key, value string) {
		if value != "" {
			keys = append(keys, key+": "+quote(value))
		}
	}
	list := func(key string, values []string) {
		if len(values) > 0 {
			keys = append(keys, key+":")
		}
		for _, value := range values {
			keys = append(keys, "    - "+quote(value))
		}
	}
	set("preset", s.preset())
	set("url", s.URL)
	if len(s.Headers) > 0 {
		keys = append(keys, "headers:")
	}
	for _, header := range slices.Sorted(maps.Keys(s.Headers)) {
		keys = append(keys, "  "+quote(header)+": "+quote(s.Headers[header].Reveal()))
	}
	if s.ClientID != "" || !s.ClientSecret.IsZero() || len(s.Scopes) > 0 {
		keys = append(keys, "sign_in:")
	}
	set("  client_id", s.ClientID)
	set("  client_secret", s.ClientSecret.Reveal())
	list("  scopes", s.Scopes)
	if len(s.Include)+len(s.Exclude) > 0 {
		keys = append(keys, "tools:")
	}
	list("  include", s.Include)
	list("  exclude", s.Exclude)

	name := indent + quote(s.Name) + ":"
	switch {
	case len(keys) == 1 && s.URL == "":
		return []string{name + " {" + keys[0] + "}"}
	case len(keys) == 1:
		return []string{name + " " + quote(s.URL)}
	}
	lines := []string{name}
	for _, key := range keys {
		lines = append(lines, indent+"  "+key)
	}
	return lines
}

// alone is a file with nothing but the server.
func (s NewServer) alone() []byte { return []byte("servers:\n" + strings.Join(s.lines("  "), "\n")) }

// Trial returns a configuration of this one server, with the keys of the file at path that decide its sign-in.
// The rest of the file may have mistakes, or need variables that only the daemon has.
func (s NewServer) Trial(path string) (*Config, error) {
	file := cmp.Or(path, DefaultPath())
	text, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("reading the configuration: %w", err)
	}
	written, err := parseYAML(text, file)
	if err != nil {
		return nil, err
	}
	trial, err := parseYAML(s.alone(), "")
	if err != nil {
		return nil, err
	}
	for _, key := range []string{"name", "public_url", "return_page"} {
		if e, ok := find(written, key); ok {
			trial.Content = append(trial.Content, e.key, e.value)
		}
	}
	config, err := build(trial, file, false)
	return config, withoutLines(err)
}
