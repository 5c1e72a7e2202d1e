package config

import (
	"strings"
	"testing"

	"valet/internal/secret"
)

func starter(t *testing.T, answers Answers) *Config {
	t.Helper()
	text, err := Starter(answers)
	if err != nil {
		t.Fatal(err)
	}
	return mustParse(t, string(text))
}

func TestStarter(t *testing.T) {
	equal(t, "no answers", starter(t, Answers{}), mustParse(t, ""))

	got := starter(t, Answers{
		Name: `Jo's "#1": bot`, DataDir: "/srv/valet", Allow: []string{"+1 555 010 0001"}, Phone: "+1 555 010 0000",
		Servers:       []NewServer{{Name: "ray"}, {Name: "wiki", URL: wikiURL}},
		TelegramToken: secret.New("1:a"),
		Model:         Endpoint{BaseURL: "http://localhost:11434/v1", Name: "small:8b", APIKey: secret.New("*key")},
	})
	equal(t, "all answers", got, mustParse(t, `
name: 'Jo''s "#1": bot'
data_dir: /srv/valet
access: {allow: +15550100001}
whatsapp: {phone: +15550100000}
servers: {ray: , wiki: "`+wikiURL+`"}
telegram: {token: "1:a"}
model: {base_url: "http://localhost:11434/v1", name: "small:8b", api_key: "*key"}
`))

	if _, err := Starter(Answers{Phone: "555 0100"}); err == nil || !strings.HasPrefix(err.Error(), "whatsapp.phone: a number without") {
		t.Errorf("a bad answer gave %v", err)
	}
}
