package config

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"valet/internal/secret"
)

// Answers are what an admin tells `bot init`. Any may be left empty.
type Answers struct {
	Name          string
	DataDir       string
	Allow         []string    // As typed.
	Servers       []NewServer // None means the default ones.
	Phone         string      // The bot's own number, to pair by code.
	TelegramToken secret.String
	Model         Endpoint
}

// Starter returns a valid, commented file. What was not answered stands in it as a commented example.
func Starter(a Answers) ([]byte, error) {
	var text strings.Builder
	section := func(comment string, answered bool, lines ...string) {
		text.WriteString("\n# " + comment + "\n")
		for _, line := range lines {
			if !answered {
				line = "# " + line
			}
			text.WriteString(line + "\n")
		}
	}
	or := func(answer, example string) string { return quote(cmp.Or(answer, example)) }

	text.WriteString("# Valet's configuration. Any value may hold ${NAME}, which is read from the environment.\n")
	section("The bot's name, in chat and on consent pages.", a.Name != "", "name: "+or(a.Name, defaultName))
	section("Holds the database and the key that seals it.", a.DataDir != "", "data_dir: "+or(a.DataDir, "~/.local/share/valet"))

	allow := []string{"access:", "  allow:"}
	for _, person := range a.Allow {
		allow = append(allow, "    - "+quote(person))
	}
	if len(a.Allow) == 0 {
		allow = append(allow, `    - "+1 555 010 0001"`)
	}
	section("Who is served, besides those you invite with `bot users invite`.", len(a.Allow) > 0, allow...)

	section("The MCP servers that people may connect to. `bot servers add URL` adds one.", true,
		append([]string{"servers:"}, serverLines(a.Servers, "  ")...)...)
	whatsApp := []string{"whatsapp:", "  enabled: true", `  # phone: "+1 555 010 0000"`}
	if a.Phone != "" {
		whatsApp[2] = "  phone: " + quote(a.Phone)
	}
	section("WhatsApp, as a linked device. With the bot's own number it pairs by a code instead of a QR.",
		a.Phone != "", whatsApp...)
	section("A Telegram bot. Without a whatsapp section it takes WhatsApp's place.", !a.TelegramToken.IsZero(),
		"telegram:", "  token: "+or(a.TelegramToken.Reveal(), "${TELEGRAM_TOKEN}"))

	model := []string{"model:", "  base_url: " + quote(a.Model.BaseURL), "  name: " + quote(a.Model.Name)}
	if !a.Model.APIKey.IsZero() {
		model = append(model, "  api_key: "+quote(a.Model.APIKey.Reveal()))
	}
	answered := a.Model != Endpoint{}
	if !answered {
		model = []string{"model:", "  base_url: https://models.example.com/v1", "  name: model-name", `  api_key: "${MODEL_API_KEY}"`}
	}
	section("A model lets people write in plain language. Commands work without one.", answered, model...)

	if err := checkDraft([]byte(text.String())); err != nil {
		return nil, err
	}
	return []byte(text.String()), nil
}

// serverLines writes the entries of "servers". None means the default ones.
func serverLines(servers []NewServer, indent string) (lines []string) {
	if len(servers) == 0 {
		for _, preset := range DefaultServers() {
			servers = append(servers, NewServer{Name: preset})
		}
	}
	for _, server := range servers {
		lines = append(lines, server.lines(indent)...)
	}
	return lines
}

// withoutLines rewords the problems of a file that the admin has not seen.
func withoutLines(err error) error {
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	var problems []error
	for _, problem := range failure.Problems {
		problems = append(problems, fmt.Errorf("%s: %s", problem.Key, problem.Message))
	}
	return errors.Join(problems...)
}
