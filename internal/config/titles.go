package config

import (
	"strings"
	"unicode"
)

// distinguishTitles makes sure that an approval names one server, even where two share a preset.
func distinguishTitles(servers map[string]*Server) {
	holders := map[string]int{}
	for _, server := range servers {
		holders[strings.ToLower(server.Title)]++
	}
	for _, server := range servers {
		if holders[strings.ToLower(server.Title)] > 1 && !strings.EqualFold(server.Title, server.Name) {
			server.Title += " (" + server.Name + ")"
		}
	}
}

// titleOf turns "team_notes" into "Team notes".
func titleOf(name string) string {
	title := []rune(strings.NewReplacer("_", " ", "-", " ").Replace(name))
	if len(title) > 0 {
		title[0] = unicode.ToUpper(title[0])
	}
	return string(title)
}
