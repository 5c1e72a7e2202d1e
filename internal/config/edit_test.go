package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

const wikiURL = "https://wiki.example.com/mcp"

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAddServer(t *testing.T) {
	const wiki, presets = "  wiki: " + wikiURL + "\n", "  clueso: {preset: clueso}\n  ray: {preset: ray}\n"
	for before, want := range map[string]string{
		"":                                     "servers:\n" + wiki + presets,
		"# Mine.\n\nname: A   # Yes.":          "# Mine.\n\nname: A   # Yes.\nservers:\n" + wiki + presets,
		"servers: ~ # Soon.\n\nname: A\n":      "servers: # Soon.\n" + wiki + presets + "\nname: A\n",
		"servers: {} # None.\n":                "servers: # None.\n" + wiki,
		"servers:\n    # Ours.\n    ray:\n":    "servers:\n  " + wiki + "    # Ours.\n    ray:\n",
		"\ufeffservers:\r\n  ray:\r\n":         "\ufeffservers:\r\n  wiki: " + wikiURL + "\r\n  ray:\r\n",
		"# Top.\nservers: {ray: {}} # Side.\n": "# Top.\nservers: # Side.\n" + wiki + "  ray: {}\n",
		`{"servers": {"ray": {}}}`:             "\"servers\":\n" + wiki + "  \"ray\": {}\n",
		"{}":                                   "servers:\n" + wiki + presets,
	} {
		path := tempFile(t, before)
		if err := AddServer(path, NewServer{Name: "Wiki", URL: wikiURL}); err != nil {
			t.Errorf("%q: %v", before, err)
		}
		equal(t, fmt.Sprintf("%q with a server added", before), readFile(t, path), want)
		equal(t, "its address", mustParse(t, want).Servers["wiki"].URL, wikiURL)
	}
}

func TestRemoveServer(t *testing.T) {
	for before, want := range map[string]string{
		"name: A\n": "name: A\nservers:\n  clueso: {preset: clueso}\n",
		"servers: # All.\n  Ray:\n    title: R\n\nname: A\nlog:\n  level: info\n":       "servers: {} # All.\n\nname: A\nlog:\n  level: info\n",
		"servers:\n  ray:\n    tools:\n      exclude:\n      - a\n  # Next.\n  clueso:": "servers:\n  # Next.\n  clueso:\n",
		"servers:\n  ray: {\n    title: R\n  }\n  clueso:\n    title: C\n":              "servers:\n  clueso:\n    title: C\n",
	} {
		path := tempFile(t, before)
		if err := RemoveServer(path, "ray"); err != nil {
			t.Errorf("%q: %v", before, err)
		}
		equal(t, fmt.Sprintf("%q with a server removed", before), readFile(t, path), want)
		equal(t, "what is left", mustParse(t, want).Servers["ray"], nil)
	}
}

func TestRefusedEditsChangeNothing(t *testing.T) {
	const text = "servers:\n  ray: &shared {preset: ray}\n  other: *shared\n"
	path := tempFile(t, text)
	if err := AddServer(path, NewServer{Name: "RAY", URL: wikiURL}); !errors.Is(err, ErrServerExists) {
		t.Errorf("adding a name twice: %v", err)
	}
	if err := RemoveServer(path, "wiki"); !errors.Is(err, ErrNoSuchServer) {
		t.Errorf("removing an unknown name: %v", err)
	}
	for want, err := range map[string]error{
		"use https://": AddServer(path, NewServer{Name: "a", URL: "http://a.example.com"}),
		"one word":     AddServer(path, NewServer{Name: "a\nname: b", URL: wikiURL}),
		"by hand":      RemoveServer(path, "ray"),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	equal(t, "the file", readFile(t, path), text)
}

func TestEditsFollowLinksAndTakeTurns(t *testing.T) {
	path := tempFile(t, "servers: {}")
	link := filepath.Join(t.TempDir(), "link.yaml")
	if err := os.Symlink(path, link); err != nil {
		t.Fatal(err)
	}
	var edits sync.WaitGroup
	for _, name := range []string{"a", "b", "c", "d"} {
		edits.Go(func() {
			if err := AddServer(link, NewServer{Name: name, URL: wikiURL}); err != nil {
				t.Error(err)
			}
		})
	}
	edits.Wait()
	equal(t, "servers", serverNames(mustParse(t, readFile(t, path))), "a b c d")
	info, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "mode", info.Mode().Perm(), 0o600)
}
