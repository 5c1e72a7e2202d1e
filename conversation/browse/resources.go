package browse

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/yosida95/uritemplate/v3"

	"valet/conversation/action"
	"valet/conversation/form"
	"valet/conversation/phrase"
	"valet/conversation/tools"
	"valet/conversation/turn"
	"valet/mcpclient"
)

// resourceNamed returns the address of the resource or template that typed names, or "".
func resourceNamed(catalog *mcpclient.Catalog, typed string, onlyServer bool) string {
	scheme, _, isAddress := strings.Cut(typed, ":")
	ours := onlyServer
	for _, r := range catalog.Resources {
		if r.URI == typed || phrase.SameName(typed, r.Name) {
			return r.URI
		}
		ours = ours || strings.HasPrefix(r.URI, scheme+":")
	}
	for _, r := range catalog.Templates {
		if r.URITemplate == typed || phrase.SameName(typed, r.Name) {
			return r.URITemplate
		}
		ours = ours || strings.HasPrefix(r.URITemplate, scheme+":")
	}
	if isAddress && ours { // A result may link to a resource that no list has.
		return typed
	}
	return ""
}

func promptNamed(catalog *mcpclient.Catalog, typed string) mcpclient.Prompt {
	named := func(p mcpclient.Prompt) bool { return p.Name == typed || phrase.SameName(typed, p.Name) }
	if i := slices.IndexFunc(catalog.Prompts, named); i >= 0 {
		return catalog.Prompts[i]
	}
	return mcpclient.Prompt{}
}

func startResource(ctx context.Context, t *turn.Turn, f Found, guided bool) (turn.Step, error) {
	template, notTemplate := uritemplate.New(f.Name)
	if notTemplate != nil || len(template.Varnames()) == 0 {
		return showResource(ctx, t, f.Connection, f.Connection.ResourceName(f.Catalog, f.Name), f.Name)
	}
	var blanks []mcpclient.PromptArgument
	for _, name := range template.Varnames() {
		inQuery := regexp.MustCompile(`\{[?&][^}]*\b` + regexp.QuoteMeta(name) + `\b`).MatchString(f.Name)
		blanks = append(blanks, mcpclient.PromptArgument{Name: name, Required: !inQuery})
	}
	return fillBlanks(ctx, t, f, turn.ForTemplate, blanks, guided)
}

func fillBlanks(
	ctx context.Context, t *turn.Turn, f Found, purpose turn.Purpose, blanks []mcpclient.PromptArgument, guided bool,
) (turn.Step, error) {
	filled, err := form.Parse(schemaOf(blanks), f.Rest, t.Language)
	if err != nil {
		return nil, err
	}
	tools.OfferExtras(filled, guided)
	server := f.Connection.Server.Name
	return tools.Fill(ctx, t, turn.Form{Form: filled, Purpose: purpose, Server: server, Name: f.Name})
}

// Read shows the resource at a template's address.
func Read(ctx context.Context, t *turn.Turn, read turn.Read) (turn.Step, error) {
	template, err := uritemplate.New(read.Tool)
	if err != nil {
		return nil, err
	}
	given, err := turn.Decode[map[string]string](read.Arguments)
	if err != nil {
		return nil, err
	}
	values := uritemplate.Values{}
	for name, value := range given {
		values.Set(name, uritemplate.String(value))
	}
	uri, err := template.Expand(values)
	if err != nil {
		return nil, phrase.NotAnAddress.Err()
	}
	c, err := t.Servers.Open(ctx, read.Server)
	if err != nil {
		return nil, err
	}
	return showResource(ctx, t, c, read.Tool, uri)
}

func showResource(ctx context.Context, t *turn.Turn, c *action.Connection, name, uri string) (turn.Step, error) {
	result, err := c.Resource(ctx, action.Typed, name, uri)
	if err != nil {
		return nil, err
	}
	return t.Reply.ShowResource(ctx, c.Server.Name, "resource", result), nil
}

// Prompt shows a prompt.
func Prompt(ctx context.Context, t *turn.Turn, prompt turn.Prompt) (turn.Step, error) {
	given, err := turn.Decode[map[string]string](prompt.Arguments)
	if err != nil {
		return nil, err
	}
	c, err := t.Servers.Open(ctx, prompt.Server)
	if err != nil {
		return nil, err
	}
	result, err := c.Prompt(ctx, prompt.Tool, given)
	if err != nil {
		return nil, err
	}
	return t.Reply.ShowResource(ctx, c.Server.Name, prompt.Tool, result), nil
}

// schemaOf describes text fields as a JSON Schema that keeps their order, so that a form can ask for them.
func schemaOf(fields []mcpclient.PromptArgument) []byte {
	var properties []string
	required := []string{}
	for _, field := range fields {
		name, description := turn.Encode(field.Name), turn.Encode(field.Description)
		properties = append(properties, fmt.Sprintf(`%s:{"type":"string","description":%s}`, name, description))
		if field.Required {
			required = append(required, field.Name)
		}
	}
	return fmt.Appendf(nil, `{"type":"object","additionalProperties":false,"properties":{%s},"required":%s}`,
		strings.Join(properties, ","), turn.Encode(required))
}
