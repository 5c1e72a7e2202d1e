//go:build integration

package packaging_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"valet/demo/demotest"
	"valet/internal/config"
)

func run(t *testing.T, program string, arguments ...string) string {
	t.Helper()
	output, err := exec.Command(program, arguments...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, arguments, err, output)
	}
	return string(output)
}

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, words := range wanted {
		if !strings.Contains(text, words) {
			t.Errorf("no %q in:\n%.2000s", words, text)
		}
	}
}

// The package is unpacked, not installed, and its service is never started.
func TestDist(t *testing.T) {
	dist, root := t.TempDir(), t.TempDir()
	t.Setenv("VERSION", "v1.2.3-rc1")
	t.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" -trimpath=false") // Reuse the other tests' compiled packages.
	run(t, "../scripts/dist", dist)
	packages, _ := filepath.Glob(filepath.Join(dist, "valet_1.2.3~rc1_*.deb"))
	archives, _ := filepath.Glob(filepath.Join(dist, "valet-1.2.3-rc1-*.tar.gz"))
	if len(packages) != 1 || len(archives) != 1 {
		t.Fatalf("made %q and %q", packages, archives)
	}
	contains(t, run(t, "tar", "-tzf", archives[0]), "/bot\n", "/completions/bot.zsh", "/docs/operations.md", "/copyright", "/CHANGELOG.md")
	contains(t, run(t, "dpkg-deb", "--info", packages[0], "conffiles"), "/etc/valet/config.yaml")
	run(t, "dpkg-deb", "--extract", packages[0], root)

	for path, words := range map[string]string{
		"usr/share/bash-completion/completions/bot":    "__start_bot",
		"usr/share/doc/valet/third-party-licenses.txt": "GNU GENERAL PUBLIC LICENSE",
		"lib/systemd/system/valet.service":             "ExecStart=/usr/libexec/valet/bot serve",
	} {
		text, err := os.ReadFile(filepath.Join(root, path))
		if err != nil {
			t.Error(err)
		}
		contains(t, string(text), words)
	}
	if _, err := config.Load(filepath.Join(root, "etc/valet/config.yaml")); err != nil {
		t.Error(err)
	}
	bot := filepath.Join(root, "usr/bin/bot")
	contains(t, run(t, bot, "version"), "bot 1.2.3-rc1 ")
	demo(t, bot)
}

// demo signs in and makes a write, as the demo's introduction suggests.
func demo(t *testing.T, bot string) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, bot, "demo")
	cmd.Dir, cmd.Stderr = t.TempDir(), t.Output()
	keyboard, _ := cmd.StdinPipe() // Start fails if these did.
	screen, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewScanner(screen)
	say := func(text, reply string) string {
		t.Helper()
		fmt.Fprintln(keyboard, text)
		for wanted := regexp.MustCompile(reply); lines.Scan(); {
			t.Log(lines.Text())
			if match := wanted.FindString(lines.Text()); match != "" {
				return match
			}
		}
		t.Fatalf("the demo ended without saying %q", reply)
		return ""
	}
	response, err := demotest.Approve(say("/connect", `http://\S+authorize\S+`), "alice")
	if err != nil {
		t.Fatal(err)
	}
	say(response, "Connected")
	say(`/call add_note investor=Kestrel note="Met on Friday"`, `(?i)\byes\b`)
	say("yes", "Met on Friday") // Read back from the server.
	if err := keyboard.Close(); err != nil {
		t.Error(err)
	}
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
}
