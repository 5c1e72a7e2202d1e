package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"valet/internal/secret"
)

// Skipped is a server that could not be imported.
type Skipped struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// clientFile is the MCP settings of another client.
type clientFile struct {
	MCPServers map[string]clientServer `json:"mcpServers"` // Claude and Cursor.
	Servers    map[string]clientServer `json:"servers"`    // VS Code's mcp.json.
	MCP        *clientFile             `json:"mcp"`        // VS Code's settings.json.
	Projects   map[string]clientFile   `json:"projects"`   // Claude Code's .claude.json.
}

type clientServer struct {
	Type     string            `json:"type"`
	URL      string            `json:"url"`
	Headers  map[string]string `json:"headers"`
	Command  string            `json:"command"`
	Args     []string          `json:"args"`
	Env      clientEnv         `json:"env"`
	Disabled bool              `json:"disabled"`

	DisabledTools []string `json:"disabledTools"`
}

// clientEnv holds a command's variables, which VS Code lets be numbers or null too.
type clientEnv map[string]json.RawMessage

var (
	remoteWrapper  = regexp.MustCompile(`(^|[/\\])mcp-remote(@[^/]*)?$`)
	clientVariable = regexp.MustCompile(`\$\{(env:|input:)?([^}]*)\}`)
	notInName      = regexp.MustCompile(`[^a-z0-9_]+`)
	position       = regexp.MustCompile(`line \d+, column \d+`)
)

// ImportServers reads the MCP settings of Claude, Cursor or VS Code. It returns the remote
// servers, ready for AddServers, and why each of the others was left out. Those settings are one
// person's, so a server that may carry a credential is left out unless shared names it.
func ImportServers(text []byte, shared []string) (servers []NewServer, skipped []Skipped, err error) {
	// The line break ends a comment on the last line.
	text, err = hujson.Standardize(slices.Concat(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\n")))
	if err != nil {
		// The library's message may quote a token.
		return nil, nil, fmt.Errorf("not valid JSON at %s", position.FindString(err.Error()))
	}
	var file clientFile
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, nil, fmt.Errorf("not a file of MCP servers: %w", err)
	}
	var names []string
	for _, section := range file.sections() {
		for _, name := range slices.Sorted(maps.Keys(section)) {
			settings := section[name]
			if settings.URL == "" {
				settings.unwrap()
			}
			server, err := settings.convert(name)
			if place := settings.credential(); err == nil && place != "" {
				err = checkSharing(server.Name, place, shared, names)
			}
			names = append(names, importedName(name))
			if err == nil && slices.ContainsFunc(servers, func(other NewServer) bool { return other.Name == server.Name }) {
				err = ErrServerExists
			}
			if err != nil {
				skipped = append(skipped, Skipped{name, err.Error()})
				continue
			}
			servers = append(servers, server)
		}
	}
	if len(names) == 0 {
		return nil, nil, errors.New(`found no servers under "mcpServers" or "servers"`)
	}
	for _, name := range shared {
		if !slices.Contains(names, importedName(name)) {
			return nil, nil, fmt.Errorf("there is no server %q to share; %s", name, didYouMean(name, names))
		}
	}
	return servers, skipped, nil
}

// checkSharing lets a credential through only for the first server of a name: the admin meant one, not each.
func checkSharing(name, place string, shared, earlier []string) error {
	switch {
	case slices.Contains(earlier, name):
		return ErrServerExists
	case slices.ContainsFunc(shared, func(typed string) bool { return importedName(typed) == name }):
		return nil
	}
	return fmt.Errorf("%s may hold your own credential, with which every user would act as you. "+
		"If it is meant for all, import with --share %s; if each should sign in, use `bot servers add`", place, name)
}

func importedName(name string) string {
	return strings.Trim(notInName.ReplaceAllString(strings.ToLower(name), "-"), "-_")
}

func (f clientFile) sections() []map[string]clientServer {
	sections := []map[string]clientServer{f.MCPServers, f.Servers}
	if f.MCP != nil {
		sections = append(sections, f.MCP.Servers)
	}
	for _, project := range slices.Sorted(maps.Keys(f.Projects)) {
		sections = append(sections, f.Projects[project].MCPServers)
	}
	return sections
}

func (c clientServer) convert(name string) (server NewServer, err error) {
	switch {
	case c.Disabled:
		return server, errors.New("it is disabled")
	case c.URL == "" && c.Command != "":
		return server, errors.New("it is a local command, and only servers with a URL can be used")
	case c.URL == "":
		return server, errors.New("it has no URL")
	case c.Type == "sse":
		return server, errors.New("it uses the older SSE transport; add its Streamable HTTP address, which often ends in /mcp")
	}
	server.Name, server.Exclude = importedName(name), c.DisabledTools
	if server.URL, err = c.translate(c.URL); err != nil {
		return server, err
	}
	server.Headers = map[string]secret.String{}
	for header, value := range c.Headers {
		if value, err = c.translate(value); err != nil {
			return server, err
		}
		server.Headers[header] = secret.New(value)
	}
	return server, server.check()
}

// unwrap fills in the server behind a command line that runs the mcp-remote bridge.
func (c *clientServer) unwrap() {
	args := append(strings.Fields(c.Command), c.Args...)
	start := slices.IndexFunc(args, remoteWrapper.MatchString)
	if start < 0 {
		return
	}
	c.Headers = map[string]string{}
	for i := start + 1; i < len(args); i++ {
		switch flag := args[i-1]; {
		case flag == "--header":
			name, value, _ := strings.Cut(args[i], ":")
			c.Headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
		case flag == "--ignore-tool":
			c.DisabledTools = append(c.DisabledTools, args[i])
		case flag != "--resource" && flag != "--transport" && strings.HasPrefix(args[i], "http"):
			c.URL = cmp.Or(c.URL, args[i])
		}
	}
}

// translate rewrites another client's variables as ours. Those set beside the command are filled in.
func (c clientServer) translate(text string) (translated string, err error) {
	translated = clientVariable.ReplaceAllStringFunc(text, func(match string) string {
		parts := clientVariable.FindStringSubmatch(match)
		source, name := parts[1], parts[2]
		var value string
		if source == "input:" {
			err = errors.New("VS Code prompts for one of its values; replace ${input:…} with ${env:NAME} and import again")
		} else if source == "" && json.Unmarshal(c.Env[name], &value) == nil {
			value, nested := clientServer{}.translate(value)
			err = cmp.Or(err, nested)
			return value
		}
		return "${" + name + "}"
	})
	return translated, err
}
