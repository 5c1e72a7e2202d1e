package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"valet/conversation"
)

// TestTheCommandReferenceIsCurrent compares the page's three tables with the code.
// Run it with -update to rewrite them.
func TestTheCommandReferenceIsCurrent(t *testing.T) {
	var chat, commands, flags strings.Builder
	for _, c := range conversation.Commands() {
		fmt.Fprintf(&chat, "| `%s` | %s |\n", strings.TrimSpace("/"+c.Name+" "+c.Arguments.String()), c.Help)
	}
	describe(new(app).root(), &commands, &flags)

	compareTables(t, "commands.md", map[string]string{
		"| In chat | Does |\n| --- | --- |\n":                  chat.String(),
		"| Command | Does | `--json` |\n| --- | --- | --- |\n": commands.String(),
		"| Command | Flag | Meaning |\n| --- | --- | --- |\n":  flags.String(),
	})
}

// TestThePresetReferenceIsCurrent does the same for the presets. Those that need the same share a row.
func TestThePresetReferenceIsCurrent(t *testing.T) {
	var needs []string
	names := map[string][]string{}
	for _, withApp := range []bool{false, true} {
		for _, preset := range listPresets() {
			if withApp != (preset.App != "") {
				continue
			}
			need := cmp.Or(preset.Note, "Nothing.")
			if withApp {
				need = strings.TrimSpace("Create " + preset.App + ". " + preset.Note)
			}
			if names[need] == nil {
				needs = append(needs, need)
			}
			names[need] = append(names[need], "`"+preset.Name+"`")
		}
	}
	var rows strings.Builder
	for _, need := range needs {
		fmt.Fprintf(&rows, "| %s | %s |\n", strings.Join(names[need], ", "), need)
	}
	compareTables(t, "presets.md", map[string]string{"| Preset | What it needs |\n| --- | --- |\n": rows.String()})
}

// compareTables holds the rows under each heading of a page to those given.
func compareTables(t *testing.T, name string, tables map[string]string) {
	t.Helper()
	page := "../../docs/" + name
	written, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	current := string(written)
	for heading, rows := range tables {
		before, rest, found := strings.Cut(current, heading)
		if !found {
			t.Fatalf("the page has no table that starts with:\n%s", heading)
		}
		for strings.HasPrefix(rest, "|") {
			_, rest, _ = strings.Cut(rest, "\n")
		}
		current = before + heading + rows + rest
	}
	if *update {
		err = os.WriteFile(page, []byte(current), 0o644)
	} else if current != string(written) {
		t.Errorf("docs/%s differs from the code; run: go test ./cmd/bot -run Reference -update", name)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func describe(cmd *cobra.Command, commands, flags *strings.Builder) {
	json := ""
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Name == "json" {
			json = "yes"
			return
		}
		value, usage := pflag.UnquoteUsage(flag)
		if !slices.Contains([]string{"", "false", "0", "[]"}, flag.DefValue) {
			usage += "; by default " + flag.DefValue
		}
		fmt.Fprintf(flags, "| `%s` | `%s` | %s |\n", cmd.CommandPath(), strings.TrimSpace("--"+flag.Name+" "+strings.ToUpper(value)), usage)
	})
	if !cmd.HasSubCommands() {
		fmt.Fprintf(commands, "| `%s %s` | %s | %s |\n", cmd.Parent().CommandPath(), cmd.Use, cmd.Short, json)
	}
	for _, child := range cmd.Commands() {
		describe(child, commands, flags)
	}
}
