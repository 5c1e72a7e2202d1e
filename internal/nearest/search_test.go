package nearest

import (
	"strings"
	"testing"
)

func TestSearch(t *testing.T) {
	tools := []string{
		"get_note: Read one note", "get_user: Read one user", "get_company: With its notes", "archive: Put a bill away",
	}
	for query, want := range map[string]string{
		"NOTES":                    "get_note get_company", // The name before the description.
		"get user":                 "get_user get_note get_company",
		"read bills":               "archive get_note get_user", // The rare word before the common one.
		"which companies have a b": "get_company",
		"series":                   "",
		"":                         "",
	} {
		var names []string
		for _, found := range Search(tools, query, func(tool string) (name, description string) {
			name, description, _ = strings.Cut(tool, ":")
			return name, description
		}) {
			names = append(names, strings.Split(found, ":")[0])
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%q found %q, want %q", query, got, want)
		}
	}
}
