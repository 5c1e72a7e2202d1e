package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"valet/internal/secret"
)

// Skipped is a server that could not be imported.
type Skipped struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

var (
	clientVariable = regexp.MustCompile(`\$\{(env:|input:)?([^}]*)\}`)
	bareVariable   = regexp.MustCompile(`(^|[ =/])\$([A-Z_][A-Z\d_]+)\b`) // Gemini's.
	notInName      = regexp.MustCompile(`[^a-z0-9_]+`)
)

// ImportServers reads the MCP settings of another client. It returns the remote servers, ready for
// AddServer, and why each of the others was left out. Those settings are one person's, so a server
// that may carry a credential, or would be sent a variable, is left out unless shared names it.
func ImportServers(text []byte, shared []string) (servers []NewServer, skipped []Skipped, err error) {
	file, err := readClientFile(text)
	if err != nil {
		return nil, nil, err
	}
	var names []string
	for _, section := range file.sections() {
		for _, name := range slices.Sorted(maps.Keys(section.MCPServers)) {
			server, err := section.importServer(name, shared, names)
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
		return nil, nil, errors.New(`found no servers under "mcpServers", "mcp_servers" or "servers"`)
	}
	for _, name := range shared {
		if !slices.Contains(names, importedName(name)) {
			return nil, nil, fmt.Errorf("there is no server %q to share; %s", name, didYouMean(name, names))
		}
	}
	return servers, skipped, nil
}

func (f clientFile) importServer(name string, shared, earlier []string) (server NewServer, err error) {
	settings, err := f.server(name)
	if err != nil {
		return server, err
	}
	if server, err = settings.convert(name); err != nil {
		return server, err
	}
	if server.Variables, err = server.variables(); err != nil {
		return server, err
	}
	place := settings.credential()
	if variables := server.Variables; variables != "" {
		place = cmp.Or(place, "one of its settings") + " (it would be sent the bot's " + variables + ")"
		server.Notes = append(server.Notes, "It is sent "+variables+", which the bot needs in order to start.")
	}
	if place != "" {
		if err := checkSharing(server.Name, place, shared, earlier); err != nil {
			return server, err
		}
	}
	if server.ClientID != "" {
		server.Notes = append(server.Notes, "Its client must allow the bot's redirect URI.")
	}
	if left := slices.Sorted(maps.Keys(settings.Other)); len(left) > 0 {
		server.Notes = append(server.Notes, "Not carried over: "+strings.Join(left, ", ")+".")
	}
	_, err = Parse(server.alone()) // With a variable that is not set, the bot could not start.
	return server, withoutLines(err)
}

// variables names those that loading the server would read, and refuses any file.
// It looks at the finished values, since translating may join a reference from parts.
func (s NewServer) variables() (string, error) {
	values := slices.Concat([]string{s.URL, s.ClientID, s.ClientSecret.Reveal()}, s.Scopes, s.Include, s.Exclude)
	for _, value := range s.Headers {
		values = append(values, value.Reveal())
	}
	names := map[string]bool{}
	for _, value := range values {
		for _, parts := range variable.FindAllStringSubmatch(value, -1) {
			if parts[3] != "" {
				return "", errors.New("it would be sent a file of this machine; if you mean that, use `bot servers add`")
			} else if parts[1] != "" {
				names["${"+parts[1]+"}"] = true
			}
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(names)), ", "), nil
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

func (c clientServer) convert(name string) (server NewServer, err error) {
	switch {
	case c.Disabled:
		return server, errors.New("it is disabled")
	case c.URL == "" && c.Command != "":
		return server, errors.New("it is a local command, and only servers with a URL can be used")
	case c.URL == "":
		return server, errors.New("it has no URL")
	case c.IncludeTools != nil && len(c.IncludeTools) == 0:
		return server, errors.New("none of its tools is enabled")
	case c.Type == "sse":
		return server, errors.New("it uses the older SSE transport; add its Streamable HTTP address, which often ends in /mcp")
	}
	translate := func(text string) string {
		text, failure := c.translate(text)
		err = cmp.Or(err, failure)
		return text
	}
	server = NewServer{
		Name: importedName(name), URL: translate(c.URL), Headers: map[string]secret.String{},
		ClientID: translate(c.OAuth.ClientID), ClientSecret: secret.New(translate(c.OAuth.ClientSecret)),
		Scopes: c.OAuth.Scopes, Include: c.IncludeTools, Exclude: c.ExcludeTools,
	}
	for header, value := range c.Headers {
		server.Headers[header] = secret.New(translate(value))
	}
	for header, name := range c.EnvHTTPHeaders {
		server.Headers[header] = secret.New("${" + name + "}")
	}
	if c.BearerVariable != "" {
		server.Headers["Authorization"] = secret.New("Bearer ${" + c.BearerVariable + "}")
	}
	return server, err
}

// translate rewrites another client's variables as ours. Those set beside the command are filled in.
func (c clientServer) translate(text string) (translated string, err error) {
	if c.literal {
		return strings.ReplaceAll(text, "${", "$${"), nil
	}
	text = bareVariable.ReplaceAllString(text, "$1$${$2}")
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
