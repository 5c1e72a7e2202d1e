package conversation

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"valet/conversation/turn"
)

// diagram draws the table, with the states that wait for the user as one wherever a transition leaves them all.
func diagram() string {
	var edges []string
	events := map[string][]string{}
	for _, t := range transitions {
		from := slices.Clone(t.from)
		if !slices.ContainsFunc(waiting, func(s state) bool { return !slices.Contains(from, s) }) {
			from = append(slices.DeleteFunc(from, func(s state) bool { return slices.Contains(waiting, s) }), "Waiting")
		}
		for _, source := range from {
			target := t.to
			if target == unchanged {
				target = source
			}
			edge := fmt.Sprintf("%s --> %s", source, target)
			if events[edge] == nil {
				edges = append(edges, edge)
			}
			events[edge] = append(events[edge], string(t.on))
		}
	}
	lines := []string{"```mermaid", "stateDiagram-v2", "    state Waiting {"}
	for _, s := range waiting {
		lines = append(lines, "        "+string(s))
	}
	lines = append(lines, "    }")
	for _, edge := range edges {
		lines = append(lines, "    "+edge+": "+strings.Join(events[edge], " · "))
	}
	return strings.Join(append(lines, "```"), "\n")
}

func TestTheDiagramIsTheTable(t *testing.T) {
	page, err := os.ReadFile("../docs/architecture.md")
	if err != nil || !strings.Contains(string(page), diagram()) {
		t.Errorf("docs/architecture.md (%v) should have:\n%s", err, diagram())
	}
}

func TestNoStateHasTwoTransitionsOnOneEvent(t *testing.T) {
	seen := map[string]bool{}
	for _, row := range transitions {
		for _, from := range row.from {
			key := fmt.Sprint(from, " on ", row.on)
			if seen[key] {
				t.Errorf("%s is there twice", key)
			}
			seen[key] = true
		}
	}
}

func TestEveryIntentOutlastsStorage(t *testing.T) {
	for _, intent := range turn.Intents {
		stored := turn.Encode(turn.StoredIntent{Intent: intent})
		got, err := decodeIntent(nil, stored)
		if err != nil || reflect.TypeOf(got) != reflect.TypeOf(intent) {
			t.Errorf("%s came back as %#v, %v", stored, got, err)
		}
	}
}
