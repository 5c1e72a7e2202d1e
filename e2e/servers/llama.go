//go:build integration

package servers

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// Llama starts llama.cpp's server, and returns the address of its APIs. Its model calls tool once for each
// question, and then says answer. The arguments must fit the tool's schema, in the order of its keys.
func Llama(t testing.TB, tool, arguments, answer string) (baseURL string) {
	t.Helper()
	python := filepath.Join(Dir(), "../../.tools/llama/bin/python")
	return launch(t, exec.Command(python, "llama.py", tool, arguments, answer), nil)
}
