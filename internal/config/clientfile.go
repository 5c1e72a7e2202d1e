package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
)

// clientFile is the MCP settings of another client.
type clientFile struct {
	MCPServers clientKeys            `json:"mcpServers"` // Claude, Cursor, Gemini, Windsurf and Codex.
	Servers    clientKeys            `json:"servers"`    // VS Code's mcp.json.
	MCP        *clientFile           `json:"mcp"`        // VS Code's and Gemini's settings.json.
	Projects   map[string]clientFile `json:"projects"`   // Claude Code's .claude.json.

	// Gemini's lists, under their present and their former names.
	Allowed        words `json:"allowed"`
	AllowServers   words `json:"allowMCPServers"`
	Excluded       words `json:"excluded"`
	ExcludeServers words `json:"excludeMCPServers"`
	ExcludeTools   words `json:"excludeTools"`
	Tools          struct {
		Exclude words `json:"exclude"`
	} `json:"tools"`

	DisabledServers words `json:"disabledMcpServers"` // Claude Code.

	isTOML bool
}

type clientServer struct {
	Type      string            `json:"type"`
	URL       string            `json:"url"`
	HTTPURL   string            `json:"httpUrl"`   // Gemini.
	ServerURL string            `json:"serverUrl"` // Windsurf.
	Headers   map[string]string `json:"headers"`
	Command   string            `json:"command"`
	Args      []string          `json:"args"`
	Env       clientKeys        `json:"env"` // VS Code lets them be numbers or null too.
	Disabled  bool              `json:"disabled"`
	OAuth     clientOAuth       `json:"oauth"`
	Auth      jsontext.Value    `json:"auth"` // Cursor's name for it.

	IncludeTools  words `json:"includeTools"`
	ExcludeTools  words `json:"excludeTools"`
	EnabledTools  words `json:"enabledTools"`
	DisabledTools words `json:"disabledTools"`

	// Codex.
	Enabled        *bool             `json:"enabled"`
	Scopes         words             `json:"scopes"`
	HTTPHeaders    map[string]string `json:"http_headers"`
	EnvHTTPHeaders map[string]string `json:"env_http_headers"`
	BearerVariable string            `json:"bearer_token_env_var"`

	Other clientKeys `json:",inline"`

	literal bool // The client fills in no variables.
}

type clientOAuth struct {
	ClientID     string     `json:"clientId"`
	ClientSecret string     `json:"clientSecret"`
	Scopes       words      `json:"scopes"`
	Other        clientKeys `json:",inline"`
}

type clientKeys map[string]jsontext.Value

// words is a list, which may be written as one string.
type words []string

func (w *words) UnmarshalJSON(text []byte) error {
	var line string
	if text[0] != '"' || json.Unmarshal(text, &line) != nil {
		return json.Unmarshal(text, (*[]string)(w))
	}
	*w = strings.Fields(line)
	return nil
}

var (
	remoteWrapper = regexp.MustCompile(`(^|[/\\])mcp-remote(@[^/]*)?$`)
	position      = regexp.MustCompile(`line \d+, column \d+`)
)

// readClientFile reads JSON, which may have comments, or TOML. The libraries' messages may quote a token.
func readClientFile(text []byte) (file clientFile, err error) {
	text = []byte(plainText(string(text)) + "\n") // The line break ends a comment on the last line.
	standard, notJSON := hujson.Standardize(slices.Clone(text))
	if notJSON != nil {
		var tables map[string]any
		if err := toml.Unmarshal(text, &tables); err != nil {
			place := ""
			if mistake, ok := errors.AsType[*toml.DecodeError](err); ok {
				line, _ := mistake.Position()
				place = fmt.Sprintf(" at line %d", line)
			}
			return file, fmt.Errorf("not valid JSON at %s, nor TOML%s", position.FindString(notJSON.Error()), place)
		}
		file.isTOML = true
		standard, _ = json.Marshal(map[string]any{"mcpServers": tables["mcp_servers"]}) // A failure shows below.
	}
	if err := readClientJSON(standard, &file); err != nil {
		return file, fmt.Errorf("not a file of MCP servers: %w", err)
	}
	return file, nil
}

// readClientJSON takes clientId, client_id and CLIENT_ID for one key.
func readClientJSON[T any](text []byte, into *T) error {
	err := json.Unmarshal(text, into,
		json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if mistake, ok := errors.AsType[*json.SemanticError](err); ok && mistake.JSONPointer != "" {
		return fmt.Errorf("the value of %s is of the wrong kind", mistake.JSONPointer[1:])
	} else if err != nil {
		return errors.New("expected keys with values")
	}
	return nil
}

// sections returns the file and those of its parts that may hold servers.
func (f clientFile) sections() []clientFile {
	sections := []clientFile{f, {MCPServers: f.Servers}}
	if f.MCP != nil {
		sections = append(sections, clientFile{MCPServers: f.MCP.Servers})
	}
	for _, project := range slices.Sorted(maps.Keys(f.Projects)) {
		sections = append(sections, f.Projects[project])
	}
	return sections
}

// server reads one of the file's servers, and gathers each setting under one of its names.
func (f clientFile) server(name string) (c clientServer, err error) {
	if err := readClientJSON(f.MCPServers[name], &c); err != nil {
		return c, err
	}
	mcp := cmp.Or(f.MCP, &clientFile{})
	allowed, excluded := slices.Concat(mcp.Allowed, f.AllowServers), slices.Concat(mcp.Excluded, f.ExcludeServers)
	c.Disabled = c.Disabled || c.Enabled != nil && !*c.Enabled || len(allowed) > 0 && !slices.Contains(allowed, name) ||
		slices.Contains(excluded, name) || slices.Contains(f.DisabledServers, name)
	c.URL = cmp.Or(c.HTTPURL, c.ServerURL, c.URL)
	c.literal = f.isTOML && c.URL != ""
	c.ExcludeTools = append(c.ExcludeTools, c.DisabledTools...)
	if c.IncludeTools == nil {
		c.IncludeTools = c.EnabledTools
	}
	c.OAuth.Scopes = append(c.OAuth.Scopes, c.Scopes...)
	if c.Auth != nil && readClientJSON(c.Auth, &c.OAuth) != nil {
		c.leave("auth")
	}
	if len(f.ExcludeTools)+len(f.Tools.Exclude) > 0 { // They name Gemini's own tools too, in its own way.
		c.leave("the tools that the whole file excludes")
	}
	for key := range c.OAuth.Other {
		c.leave("oauth." + key)
	}
	headers := map[string]string{}
	maps.Copy(headers, c.Headers)
	maps.Copy(headers, c.HTTPHeaders)
	if c.Headers = headers; c.URL == "" {
		c.unwrap()
	}
	return c, nil
}

func (c *clientServer) leave(setting string) {
	if c.Other == nil {
		c.Other = clientKeys{}
	}
	c.Other[setting] = nil
}

// unwrap fills in the server behind a command line that runs the mcp-remote bridge.
func (c *clientServer) unwrap() {
	args := append(strings.Fields(c.Command), c.Args...)
	start := slices.IndexFunc(args, remoteWrapper.MatchString)
	if start < 0 {
		return
	}
	for i := start + 1; i < len(args); i++ {
		switch flag := args[i-1]; {
		case flag == "--header":
			name, value, _ := strings.Cut(args[i], ":")
			c.Headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
		case flag == "--ignore-tool":
			c.ExcludeTools = append(c.ExcludeTools, args[i])
		case strings.HasPrefix(flag, "--static-oauth-"):
			if flag != "--static-oauth-client-info" || readClientJSON([]byte(args[i]), &c.OAuth) != nil {
				c.leave(flag)
			}
		case flag != "--resource" && flag != "--transport" && strings.HasPrefix(args[i], "http"):
			c.URL = cmp.Or(c.URL, args[i])
		}
	}
}
