package config

import (
	"embed"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

//go:embed presets
var presetFiles embed.FS

// Where the presets are.
const (
	defaultPresets  = "presets"
	optionalPresets = "presets/optional"
)

var word = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,31}$`)

const wordRule = "a name is one word of at most 32 letters, digits, - and _, and starts with a letter"

// Preset is a built-in server, with what its admin has to know.
type Preset struct {
	Server
	App  string `yaml:"app"` // What to create at a server that registers no clients: "an OAuth app".
	Note string `yaml:"note"`
}

// DefaultServers names the presets that a file without servers gets.
func DefaultServers() []string { return presetsIn(defaultPresets) }

// PresetNames names every preset, the default ones first.
func PresetNames() []string { return append(DefaultServers(), presetsIn(optionalPresets)...) }

func presetsIn(folder string) []string {
	names, _ := fs.Glob(presetFiles, folder+"/*.yaml") // The pattern is well formed.
	for i, file := range names {
		names[i] = strings.TrimSuffix(path.Base(file), ".yaml")
	}
	return names
}

// PresetNamed returns a preset. For any other name it holds only a server's defaults.
func PresetNamed(name string) *Preset {
	preset := &Preset{Server: Server{Name: name, Preset: name, Timeout: defaultTimeout}}
	text, err := presetFiles.ReadFile(defaultPresets + "/" + name + ".yaml")
	if err != nil {
		text, _ = presetFiles.ReadFile(optionalPresets + "/" + name + ".yaml")
	}
	root, err := parseYAML(text, name)
	if err == nil {
		r := newReader("", false)
		r.read(root, preset, "")
		err = r.failure(name)
	}
	if err != nil {
		panic(err) // A fault of the build, which the presets' test meets.
	}
	return preset
}

// presetAt returns the one of the named presets that has an address, whatever its query, or "".
func presetAt(address string, names []string) string {
	endpoint := func(address string) string {
		address, _, _ = strings.Cut(address, "?")
		return strings.TrimSuffix(address, "/")
	}
	for _, name := range names {
		if own := PresetNamed(name).URL; own != "" && endpoint(own) == endpoint(address) {
			return name
		}
	}
	return ""
}

// newServer returns a server with the defaults and, unless preset is empty, that preset's keys.
func newServer(name, preset string) *Server {
	server := PresetNamed(preset).Server
	server.Name = name
	return &server
}

func (r *reader) readServers(node *yaml.Node, section string) map[string]*Server {
	servers := map[string]*Server{}
	for _, e := range r.entries(node, section) {
		name := strings.ToLower(e.key.Value)
		key := child(section, name)
		r.lines[key] = e.key.Line
		if !word.MatchString(name) {
			r.fail(key, wordRule)
		} else if servers[name] != nil {
			r.fail(key, "there is already a server of this name")
		}
		servers[name] = r.readServer(resolve(e.value), name, key)
	}
	return servers
}

// readServer reads the admin's keys twice: to learn which preset they call for, then on top of it.
func (r *reader) readServer(node *yaml.Node, name, key string) *Server {
	readInto := func(server *Server) *Server {
		switch {
		case isNull(node):
		case node.Kind == yaml.ScalarNode:
			r.read(node, &server.URL, key)
		default:
			r.read(node, server, key)
		}
		return server
	}
	written := readInto(newServer(name, ""))
	preset := r.choosePreset(written, key)
	if preset == "" {
		return written
	}
	server := readInto(newServer(name, preset))
	server.Preset = preset
	return server
}

// choosePreset returns the preset that a server names or is named after. An address alone brings only
// a default preset, so that a preset added in a later version cannot change a server that works.
func (r *reader) choosePreset(server *Server, key string) string {
	presets := PresetNames()
	switch named := strings.ToLower(server.Preset); {
	case slices.Contains(presets, named):
		return named
	case named != "":
		r.fail(key+".preset", "there is no such preset; choose from %s", strings.Join(presets, ", "))
		r.failed[key+".url"] = server.URL == "" // The preset was meant to supply it.
		return ""
	case server.URL == "" && slices.Contains(presets, server.Name):
		return server.Name
	}
	return presetAt(server.URL, DefaultServers())
}
