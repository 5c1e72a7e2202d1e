// Package e2e tests the whole daemon as a process, from a person's message to a server and back.
package e2e

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"valet/channel/channeltest"
	"valet/demo/demotest"
	"valet/e2e/rig"
)

// patience bounds each wait. Only a failing test uses it up.
const patience = time.Minute

func TestMain(m *testing.M) {
	defer rig.RemoveBuilds()
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func patient(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

// eventually polls for what another process does in its own time.
func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for ctx := patient(t); !happened(); {
		select {
		case <-ctx.Done():
			t.Fatal("waited in vain for " + what)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// freeAddress is for a daemon whose address others must know before it starts.
func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// asRay configures the preset with nothing changed but its address.
func asRay(url string) string { return fmt.Sprintf("servers: {ray: {preset: ray, url: %q}}\n", url) }

// installation is one bot's folder: its configuration, its data and its log.
type installation struct {
	t           *testing.T
	dir, config string
	log         *os.File
}

func install(t *testing.T, settings string) *installation {
	t.Helper()
	dir := t.TempDir()
	log, err := os.Create(filepath.Join(dir, "log"))
	check(t, err)
	in := &installation{t: t, dir: dir, config: filepath.Join(dir, "config.yaml"), log: log}
	check(t, os.WriteFile(in.config, []byte("data_dir: data\nlog: {level: debug}\n"+settings), 0o600))
	t.Cleanup(func() {
		log.Close()
		if t.Failed() {
			t.Logf("the daemon's log:\n%s", in.logged())
		}
	})
	return in
}

func (in *installation) logged() []byte {
	in.t.Helper()
	log, err := os.ReadFile(in.log.Name())
	check(in.t, err)
	return log
}

// serve starts the daemon, confined to loopback, and waits until it runs. See rig.Serve for whatsapp.
func (in *installation) serve(whatsapp string) *rig.Confined {
	in.t.Helper()
	starts := func() int { return bytes.Count(in.logged(), []byte("Valet is running")) }
	before := starts()
	daemon, err := rig.Serve(in.config, whatsapp, in.log)
	check(in.t, err)
	in.t.Cleanup(daemon.Kill)
	eventually(in.t, "the daemon to start", func() bool { return starts() > before })
	return daemon
}

// wantSealed fails the test if any file holds one of the secrets in the clear.
func (in *installation) wantSealed(secrets ...string) {
	in.t.Helper()
	files, sawDatabase := os.DirFS(in.dir), false
	check(in.t, fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := fs.ReadFile(files, path)
		sawDatabase = sawDatabase || bytes.HasPrefix(content, []byte("SQLite format 3"))
		for _, secret := range secrets {
			if bytes.Contains(content, []byte(secret)) {
				in.t.Errorf("%s holds %q in the clear", path, secret)
			}
		}
		return err
	}))
	if !sawDatabase || len(secrets) == 0 {
		in.t.Errorf("nothing to compare: %d secrets, database found: %t", len(secrets), sawDatabase)
	}
}

// console is the product's own binary, at the ends of two pipes.
type console struct {
	input  io.Writer
	output channeltest.Queue[string] // Line by line.
}

func startConsole(t *testing.T, log io.Writer, arguments ...string) *console {
	t.Helper()
	executable, err := rig.Build(rig.Bot)
	check(t, err)
	bot := exec.CommandContext(t.Context(), executable, arguments...)
	bot.Stderr, bot.Env = log, []string{"TMPDIR=" + t.TempDir()}
	input, err := bot.StdinPipe()
	check(t, err)
	output, err := bot.StdoutPipe()
	check(t, err)
	check(t, bot.Start())
	t.Cleanup(func() { _ = bot.Wait() }) // Reports the kill at the end of the test.

	c := &console{input: input}
	go func() {
		for lines := bufio.NewScanner(output); lines.Scan(); {
			c.output.Put(lines.Text())
		}
	}()
	return c
}

// wantRuns checks how often the sample server ran a tool for Alice.
func wantRuns(t *testing.T, crm *demotest.Server, tool string, want int) {
	t.Helper()
	if got := crm.Ledger().Count(tool, "alice"); got != want {
		t.Errorf("%s ran %d times, want %d", tool, got, want)
	}
}
