package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/adrg/xdg"
	"go.yaml.in/yaml/v3"
)

// DefaultPath is the file that VALET_CONFIG names, or else the one in the user's configuration folder.
func DefaultPath() string {
	return cmp.Or(os.Getenv("VALET_CONFIG"), filepath.Join(xdg.ConfigHome, "valet", "config.yaml"))
}

// Load reads the file at path. An empty path means DefaultPath. Only a file that nobody named may be missing.
// What is wrong inside the file comes back as an *Error.
func Load(path string) (*Config, error) {
	file := cmp.Or(path, DefaultPath())
	text, err := os.ReadFile(file)
	_, linkErr := os.Lstat(file) // A link that leads nowhere names a file too.
	switch {
	case err == nil:
	case path == "" && os.Getenv("VALET_CONFIG") != "":
		return nil, fmt.Errorf("reading the configuration that VALET_CONFIG names: %w", err)
	case path != "" || !errors.Is(linkErr, fs.ErrNotExist):
		return nil, fmt.Errorf("reading the configuration: %w", err)
	}
	return parse(text, file, os.LookupEnv)
}

// Parse is Load for text. Relative paths start from the working directory.
func Parse(text []byte) (*Config, error) {
	return parse(text, "", os.LookupEnv)
}

func parse(text []byte, file string, env func(string) (string, bool)) (*Config, error) {
	root, err := parseYAML(text, file)
	if err != nil {
		return nil, err
	}
	return build(root, file, env)
}

func build(root *yaml.Node, file string, env func(string) (string, bool)) (*Config, error) {
	r := &reader{env: env, lines: map[string]int{}}
	config := defaults()
	r.read(root, config, "")
	r.complete(config, filepath.Dir(file))
	r.check(config)
	if err := r.failure(file); err != nil {
		return nil, err
	}
	return config, nil
}

// parseYAML returns the top node of a file. That of an empty file is null.
func parseYAML(text []byte, file string) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(plainSpaces(string(text))))
	root := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, &Error{file, []Problem{syntaxProblem(err, text)}}
		case isNull(root):
			root = document.Content[0]
			root.HeadComment = strings.TrimSpace(document.HeadComment + "\n" + root.HeadComment)
			root.FootComment = strings.TrimSpace(root.FootComment + "\n" + document.FootComment)
		case !isNull(document.Content[0]):
			return nil, &Error{file, []Problem{{Line: document.Line, Message: `a second document starts here; remove the "---"`}}}
		}
	}
}

// plainSpaces mends text copied from a web page, whose no-break spaces YAML takes for letters.
func plainSpaces(text string) string { return strings.ReplaceAll(text, "\u00a0", " ") }

func syntaxProblem(err error, text []byte) Problem {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	// The library quotes an unknown alias, which may be a password that starts with a star.
	if alias := regexp.MustCompile(`anchor '(.*)'`).FindStringSubmatch(message); alias != nil {
		before, _, _ := bytes.Cut(text, []byte("*"+alias[1]))
		return Problem{Line: bytes.Count(before, []byte("\n")) + 1, Message: `put quotes around a value that starts with "*"`}
	}
	line := 1
	if parts := regexp.MustCompile(`^line (\d+): (.*)`).FindStringSubmatch(message); parts != nil {
		line, _ = strconv.Atoi(parts[1])
		message = parts[2]
	}
	return Problem{Line: line, Message: "not valid YAML, here or just below: " + message +
		`; indent with spaces, and put quotes around values that hold ": " or start with a symbol`}
}
