// Package rig runs the real binary as a process, for end-to-end tests, the chaos run and benchmarks.
//
//	func TestMain(m *testing.M) {
//		defer rig.RemoveBuilds()
//		m.Run()
//	}
//
//	var bridge rig.Bridge
//	chat, err := bridge.Start(configFile, os.Stderr)
//	defer chat.Kill()
//	err = chat.Send(ctx, rig.Message{From: "alice", Text: "/servers"})
//	reply, err := bridge.Next(ctx, "alice")
package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"sync"
)

// The programs that the rig runs.
const (
	Bot         = "valet/cmd/bot"
	ConfinedBot = "valet/e2e/rig/confinedbot"
)

// releaseTags are those of scripts/dist.
const releaseTags = "nopgxregisterdefaulttypes"

var builds struct {
	sync.Mutex
	dir string
}

// Build compiles a main package, once for this process, and returns the executable's path.
func Build(program string) (_ string, err error) {
	builds.Lock()
	defer builds.Unlock()
	if builds.dir == "" {
		if builds.dir, err = os.MkdirTemp("", "valet-rig-"); err != nil {
			return "", err
		}
	}
	executable := filepath.Join(builds.dir, path.Base(program))
	if _, err := os.Stat(executable); err == nil {
		return executable, nil
	}
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s", "-tags="+releaseTags, "-o", executable, program)
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build %s: %w\n%s", program, err, output)
	}
	return executable, nil
}

// RemoveBuilds deletes what Build has made.
func RemoveBuilds() {
	builds.Lock()
	defer builds.Unlock()
	_ = os.RemoveAll(builds.dir) // At worst a temporary folder stays.
	builds.dir = ""
}
