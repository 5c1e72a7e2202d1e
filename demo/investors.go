package demo

import (
	"fmt"
	"strings"
)

type investor struct {
	Name  string `json:"name"`
	Kind  string `json:"kind"`
	Focus string `json:"focus"`
	Stage string `json:"stage"`

	excluded bool // The capture rules forbid recording anything about them.
}

// investors are fictional, and the same for everyone.
var investors = [...]investor{
	{Name: "Kestrel Capital", Kind: "fund", Focus: "developer tools", Stage: "diligence"},
	{Name: "Marlin Ventures", Kind: "fund", Focus: "climate", Stage: "meeting"},
	{Name: "Juniper Seed Fund", Kind: "fund", Focus: "health", Stage: "committed"},
	{Name: "Osprey Partners", Kind: "fund", Focus: "logistics", Stage: "passed", excluded: true},
	{Name: "Sam Ortiz", Kind: "angel", Focus: "developer tools", Stage: "prospect"},
	{Name: "Sam Whitlock", Kind: "angel", Focus: "climate", Stage: "meeting"},
}

func mentions(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(strings.TrimSpace(part)))
}

func investorsNamed(name string) []investor {
	var matches []investor
	for _, v := range investors {
		if mentions(v.Name, name) {
			matches = append(matches, v)
		}
	}
	return matches
}

// writeAbout runs a write if name means one investor who may be recorded, and otherwise says why not.
func writeAbout(name string, write func(investor) Result) Result {
	switch matches := investorsNamed(name); {
	case len(matches) == 0:
		return Structured(object{"status": "no_write", "reason": fmt.Sprintf("No investor is called %q.", name)})
	case len(matches) > 1:
		candidates := make([]object, len(matches))
		for n, v := range matches {
			candidates[n] = object{"name": v.Name, "focus": v.Focus}
		}
		return Structured(object{
			"status": "needs_resolution", "question": fmt.Sprintf("Which %s do you mean?", name),
			"field": "investor", "candidates": candidates,
		})
	case matches[0].excluded:
		return Structured(object{"status": "excluded", "reason": "Your capture rules exclude " + matches[0].Name + "."})
	default:
		return write(matches[0])
	}
}

type search struct {
	Query string
	Limit int
}

func searchInvestors(_ *Call, s search) Result {
	found := []investor{}
	for _, v := range investors {
		if mentions(v.Name+"\n"+v.Kind+"\n"+v.Focus+"\n"+v.Stage, s.Query) && (s.Limit == 0 || len(found) < s.Limit) {
			found = append(found, v)
		}
	}
	return Structured(object{"investors": found})
}
