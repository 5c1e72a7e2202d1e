package config

import (
	"cmp"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"valet/internal/secret"
)

// Endpoint is a model at a provider.
type Endpoint struct {
	BaseURL string        `yaml:"base_url"`
	Name    string        `yaml:"name"`
	APIKey  secret.String `yaml:"api_key"`
}

// The values of Provider.API. Histories store them too.
const (
	ChatCompletions = "chat_completions"
	Responses       = "responses"
	Messages        = "messages"
)

// Provider is a language model, and how to ask it.
type Provider struct {
	Endpoint   `yaml:",inline"`
	API        string                     `yaml:"api"`
	Parameters map[string]json.RawMessage `yaml:"parameters"` // Added to each request.
	Images     bool                       `yaml:"images"`     // The model takes photos.
}

// Model answers plain language.
type Model struct {
	Provider    `yaml:",inline"`
	Fallback    *Provider `yaml:"fallback"`
	DailyTokens int       `yaml:"daily_tokens"` // For each user.
}

// checkProvider also fills in the default API.
func (r *reader) checkProvider(section string, p *Provider) {
	r.checkEndpoint(section, p.Endpoint)
	p.API = cmp.Or(strings.ToLower(p.API), defaultAPI(p.BaseURL))
	r.checkChoice(section+".api", p.API, ChatCompletions, Responses, Messages)
	for name := range p.Parameters {
		if slices.Contains([]string{"model", "system", "instructions", "messages", "input", "tools", "stream"}, name) {
			r.fail(child(section+".parameters", name), "is for the bot to set")
		}
	}
}

func defaultAPI(baseURL string) string {
	switch address, err := url.Parse(strings.ToLower(baseURL)); {
	case err != nil:
	case strings.HasSuffix("."+address.Hostname(), ".api.openai.com"): // A region is a subdomain.
		return Responses
	case address.Hostname() == "api.anthropic.com":
		return Messages
	}
	return ChatCompletions
}

const maxParameterDepth = 8

var jsonLiteral = regexp.MustCompile(`^(true|false|null|-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?)$`)

// readJSON converts a value of any shape. A number, true, false or null is text only in quotes.
func (r *reader) readJSON(node *yaml.Node, key string, depth int) (value json.RawMessage) {
	switch node = resolve(node); {
	case depth > maxParameterDepth: // An alias can lead back to its own anchor.
		r.fail(key, "is nested too deeply")
	case node.Kind == yaml.MappingNode:
		object := map[string]json.RawMessage{}
		for _, e := range r.entries(node, key) {
			object[e.key.Value] = r.readJSON(e.value, child(key, e.key.Value), depth+1)
		}
		value, _ = json.Marshal(object)
	case node.Kind == yaml.SequenceNode:
		list := make([]json.RawMessage, len(node.Content))
		for i, member := range node.Content {
			list[i] = r.readJSON(member, item(key, i), depth+1)
		}
		value, _ = json.Marshal(list)
	default:
		text := r.expand(typedText(node), key)
		if value = []byte(strings.ToLower(text)); node.Style != 0 || !jsonLiteral.Match(value) {
			value, _ = json.Marshal(text)
		}
	}
	return value
}
