package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

// A client of a server knows nothing of roles or accounts, so a conversation has one only inside an action.Connection.
func TestOnlyActionHoldsAClientOfAServer(t *testing.T) {
	t.Parallel()
	makesClient := regexp.MustCompile(`\.Client\(|\*mcpclient\.Client\b`)
	var holders []string
	for _, p := range product(t) {
		for _, file := range p.GoFiles {
			source, err := os.ReadFile(filepath.Join(p.Dir, file))
			check(t, err)
			if within(p.ImportPath, "conversation") && makesClient.Match(source) {
				holders = append(holders, p.ImportPath)
			}
		}
	}
	if !slices.Equal(slices.Compact(holders), []string{"valet/conversation/action"}) {
		t.Errorf("clients are held in %v", holders)
	}
}
