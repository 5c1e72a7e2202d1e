//go:build integration

package packaging_test

import (
	"bufio"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"valet/demo/demotest"
	"valet/internal/config"
)

func run(t *testing.T, program string, arguments ...string) string {
	t.Helper()
	return output(t, exec.Command(program, arguments...))
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	text, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, text)
	}
	return string(text)
}

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, words := range wanted {
		if !strings.Contains(text, words) {
			t.Errorf("no %q in:\n%.2000s", words, text)
		}
	}
}

var release = flag.Bool("release", false, "build as `make dist` does, for both architectures, which takes minutes")

const version = "1.2.3-rc1+2"

func TestDist(t *testing.T) {
	architectures := []string{"amd64", "arm64"}
	if !*release {
		architectures = []string{runtime.GOARCH}
		t.Setenv("ARCHITECTURES", runtime.GOARCH)
		t.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" -trimpath=false") // Reuse the other tests' compiled packages.
	}
	t.Setenv("VERSION", "v"+version)
	dist := t.TempDir()
	run(t, "../scripts/dist", dist)
	sums := run(t, "env", "-C", dist, "sha256sum", "--check", "SHA256SUMS")

	for _, architecture := range architectures {
		name := "valet-" + version + "-linux-" + architecture
		archive, deb, image := name+".tar.gz", "valet_1.2.3~rc1+2_"+architecture+".deb", name+".oci.tar"
		contains(t, sums, archive, deb, image)
		contains(t, run(t, "tar", "-tzf", filepath.Join(dist, archive)),
			"/bot\n", "/completions/bot.zsh", "/docs/operations.md", "/copyright", "/CHANGELOG.md")
		t.Run(architecture+"/package", func(t *testing.T) { testPackage(t, filepath.Join(dist, deb), architecture) })
		t.Run(architecture+"/image", func(t *testing.T) { testImage(t, filepath.Join(dist, image), architecture) })
	}
}

// emulator returns the program that runs another architecture's executables, or "" for this machine's own.
func emulator(t *testing.T, architecture string) string {
	if architecture == runtime.GOARCH {
		return ""
	}
	path, err := exec.LookPath("qemu-" + machines[architecture] + "-static")
	if err != nil {
		t.Fatal(err)
	}
	return path
}

var machines = map[string]string{"amd64": "x86_64", "arm64": "aarch64"}

// The package is unpacked, not installed, and its service is never started.
func testPackage(t *testing.T, file, architecture string) {
	root := t.TempDir()
	contains(t, run(t, "dpkg-deb", "--field", file), "Architecture: "+architecture, "Depends: libc6 (>= 2.")
	contains(t, run(t, "dpkg-deb", "--info", file, "conffiles"), "/etc/valet/config.yaml")
	run(t, "dpkg-deb", "--extract", file, root)

	for path, words := range map[string]string{
		"usr/share/bash-completion/completions/bot":    "__start_bot",
		"usr/share/doc/valet/third-party-licenses.txt": "GNU GENERAL PUBLIC LICENSE",
		"lib/systemd/system/valet.service":             "ExecStart=/usr/libexec/valet/bot serve",
	} {
		contains(t, read(t, filepath.Join(root, path)), words)
	}
	if _, err := config.Load(filepath.Join(root, "etc/valet/config.yaml")); err != nil {
		t.Error(err)
	}
	command := []string{filepath.Join(root, "usr/bin/bot"), "version"}
	if qemu := emulator(t, architecture); qemu != "" {
		libraries := "/usr/" + machines[architecture] + "-linux-gnu"
		command = []string{qemu, "-L", libraries, filepath.Join(root, "usr/libexec/valet/bot"), "version"}
	}
	contains(t, run(t, command[0], command[1:]...), "bot "+version+" ", "linux/"+architecture)
}

// demo signs in and makes a write, as the demo's introduction suggests.
func demo(t *testing.T, cmd *exec.Cmd) {
	cmd.Stderr = t.Output()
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
	say("/call search_investors query=climate", "number to open")
	say("1", "say what to do")
	say("add a note", "Type your answer")
	say("Met on Friday", `(?i)\byes\b`)
	say("yes", "Met on Friday") // Read back from the server.
	if err := keyboard.Close(); err != nil {
		t.Error(err)
	}
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
}
