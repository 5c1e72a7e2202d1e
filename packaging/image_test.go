//go:build integration

package packaging_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"valet/internal/config"
)

const volume = "/var/lib/valet"

func testImage(t *testing.T, file, architecture string) {
	layout := t.TempDir()
	run(t, "tar", "-C", layout, "-xf", file)
	const tag = "1.2.3-rc1_2"

	// Copying checks every digest. The second form is what Docker reads without containerd.
	for _, source := range []string{"oci-archive:" + file + ":" + tag, "docker-archive:" + file + ":valet:" + tag} {
		run(t, "skopeo", "copy", "--insecure-policy", source, "dir:"+t.TempDir())
	}
	image := decode[imageConfig](t, run(t, "skopeo", "inspect", "--config", "--raw", "oci:"+layout+":"+tag))
	check := image.Config.Healthcheck
	if _, ok := image.Config.Volumes[volume]; !ok || image.Architecture != architecture ||
		check.Interval != 30*time.Second || len(check.Test) < 2 || check.Test[0] != "CMD" {
		t.Fatalf("the image's configuration is %+v", image)
	}
	checkOwners(t, layout)

	c := unpack(t, layout+":"+tag, architecture)
	if c.process.User.UID != 65532 {
		t.Errorf("it runs as user %d", c.process.User.UID)
	}
	contains(t, strings.Join(c.process.Args, " "), "serve --no-codes")
	if _, err := config.Load(filepath.Join(c.root, "etc/valet/config.yaml")); err != nil {
		t.Error(err)
	}
	t.Run("roots", func(t *testing.T) {
		roots := filepath.Join(c.root, "etc/ssl/certs/ca-certificates.crt")
		contains(t, run(t, "openssl", "storeutl", "-noout", "-text", "-certs", roots), "ISRG Root X1")
	})
	t.Run("demo", func(t *testing.T) { demo(t, c.command(t, []string{"--share-net"}, "/usr/bin/bot", "demo")) })
	t.Run("serve", func(t *testing.T) { testServing(t, c, check.Test[1:]) })
}

type imageConfig struct {
	Architecture string
	Config       struct {
		Volumes     map[string]struct{}
		Healthcheck struct {
			Test     []string
			Interval time.Duration
		}
	}
}

// checkOwners reads the layer itself, since in the sandbox every file seems to be the user's.
func checkOwners(t *testing.T, layout string) {
	manifest := decode[[]struct{ Layers []string }](t, read(t, filepath.Join(layout, "manifest.json")))
	listing := run(t, "tar", "--numeric-owner", "-tvf", filepath.Join(layout, manifest[0].Layers[0]))
	allowed := regexp.MustCompile(`^([d-]rw.r-.r-. 0/0 |drwxrwxrwt 0/0 .* \./tmp/$|drwx------ 65532/65532 .* \.` +
		volume + `/$)`)
	for line := range strings.Lines(listing) {
		if !allowed.MatchString(strings.TrimSpace(line)) {
			t.Errorf("wrong owner or mode: %s", line)
		}
	}
	contains(t, listing, " 65532/65532 ")
}

// testServing runs the image's own command with a mounted configuration and secret, and its health check beside it.
func testServing(t *testing.T, c container, healthCheck []string) {
	settings := t.TempDir()
	write(t, filepath.Join(settings, "token"), "123456:invented\n")
	write(t, filepath.Join(settings, "config.yaml"), `
servers: {wiki: "http://127.0.0.1:1/mcp"}
telegram: {token: "${file:token}", base_url: "http://127.0.0.1:1"}`)
	mounts := []string{"--ro-bind", settings, "/etc/valet", "--bind", t.TempDir(), volume}
	healthy := func() bool { return c.command(t, mounts, healthCheck...).Run() == nil }
	if healthy() {
		t.Error("healthy before the start")
	}

	infoFile := filepath.Join(t.TempDir(), "info")
	info, err := os.Create(infoFile)
	if err != nil {
		t.Fatal(err)
	}
	defer info.Close()
	var log strings.Builder
	serve := c.command(t, append([]string{"--info-fd", "3", "--setenv", "TZ", "Asia/Kathmandu"}, mounts...),
		c.process.Args...)
	serve.ExtraFiles, serve.Stderr = []*os.File{info}, &log
	if err := serve.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); !healthy(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never healthy: %v\n%s", errors.Join(serve.Process.Kill(), serve.Wait()), &log)
		}
	}
	output(t, c.command(t, mounts, "/usr/bin/bot", "backup", "backup.zip"))
	refusal, _ := c.command(t, mounts, "/usr/bin/bot", "servers", "remove", "wiki").CombinedOutput()
	contains(t, string(refusal), "cannot replace /etc/valet/config.yaml", "user 65532")

	bot := decode[struct {
		PID int `json:"child-pid"`
	}](t, read(t, infoFile))
	if err := errors.Join(syscall.Kill(bot.PID, syscall.SIGTERM), serve.Wait()); err != nil {
		t.Errorf("stopping: %v\n%s", err, &log)
	}
	contains(t, log.String(), "+05:45", volume) // The offset takes zone data.
	if healthy() {
		t.Error("healthy after the stop")
	}
}

// container is an image's files and process, as umoci prepares them for a runtime.
type container struct {
	root, emulator string
	process        process
}

type process struct {
	User      struct{ UID, GID int }
	Args, Env []string
	Cwd       string
}

func unpack(t *testing.T, image, architecture string) container {
	bundle := filepath.Join(t.TempDir(), "bundle")
	run(t, "umoci", "unpack", "--rootless", "--image", image, bundle)
	spec := decode[struct{ Process process }](t, read(t, filepath.Join(bundle, "config.json")))
	c := container{filepath.Join(bundle, "rootfs"), emulator(t, architecture), spec.Process}
	// An engine makes such mount points too.
	write(t, filepath.Join(c.root, "qemu"), "")
	run(t, "mkdir", filepath.Join(c.root, "proc"), filepath.Join(c.root, "dev"))
	return c
}

// command runs a program as the manual's compose file would: as process 1, with no capabilities and a read-only root.
// It has no network, unless options, which are bubblewrap's, say so.
func (c container) command(t *testing.T, options []string, program ...string) *exec.Cmd {
	sandbox := []string{
		"--unshare-all", "--unshare-user", "--as-pid-1", "--die-with-parent", "--cap-drop", "ALL",
		"--uid", strconv.Itoa(c.process.User.UID), "--gid", strconv.Itoa(c.process.User.GID), "--chdir", c.process.Cwd,
		"--ro-bind", c.root, "/", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp",
	}
	if c.emulator != "" {
		sandbox = append(sandbox, "--ro-bind", c.emulator, "/qemu")
		program = append([]string{"/qemu"}, program...)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "bwrap", slices.Concat(sandbox, options, program)...)
	cmd.Env = c.process.Env
	return cmd
}

func TestTheManualsComposeFileIsValid(t *testing.T) {
	manual := read(t, "../docs/installing.md")
	block := regexp.MustCompile("(?s)```yaml\n(# compose.yaml\n.*?)```").FindStringSubmatch(manual)
	if block == nil {
		t.Fatal("the manual has no compose.yaml")
	}
	file := filepath.Join(t.TempDir(), "compose.yaml")
	write(t, file, block[1])
	contains(t, run(t, "../.tools/compose/bin/docker-compose", "--file", file, "config"),
		"target: "+volume, "target: /etc/valet")
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return value
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}
