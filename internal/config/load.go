package config

import (
	"bytes"
	"cmp"
	"encoding/json"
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
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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
	return parse(text, file)
}

// Parse is Load for text. Relative paths start from the working directory.
func Parse(text []byte) (*Config, error) {
	return parse(text, "")
}

func parse(text []byte, file string) (*Config, error) {
	root, err := parseYAML(text, file)
	if err != nil {
		return nil, err
	}
	return build(root, file, false)
}

// checkDraft finds the mistakes in text that is about to be written.
func checkDraft(text []byte) error {
	root, err := parseYAML(text, "")
	if err == nil {
		_, err = build(root, "", true)
	}
	return withoutLines(err)
}

var dataDirLine = regexp.MustCompile(`(?m)(?:^|[{,])[ \t]*["']?data_dir["']?[ \t]*:[ \t]*("(?:\\.|[^"\\])*"|.*)`)

// LoadDataDir loads only the key that says where the data is, from a file that may have any other mistake.
func LoadDataDir(file string) (*Config, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("reading the configuration: %w", err)
	}
	root, err := parseYAML(text, file)
	if err != nil {
		if line := dataDirLine.FindStringSubmatch(plainText(string(text))); line != nil {
			return parse([]byte("data_dir: "+line[1]), file)
		}
		return parse(nil, file)
	}
	only := &yaml.Node{Kind: yaml.MappingNode}
	if e, ok := find(root, "data_dir"); ok {
		only.Content = []*yaml.Node{e.key, e.value}
	}
	return build(only, file, false)
}

func build(root *yaml.Node, file string, lenient bool) (*Config, error) {
	r := newReader(filepath.Dir(file), lenient)
	config := defaults()
	r.read(root, config, "")
	r.complete(config, r.folder)
	r.check(config)
	if err := r.failure(file); err != nil {
		return nil, err
	}
	return config, nil
}

// parseYAML returns the top node of a file. That of an empty file is null.
func parseYAML(text []byte, file string) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(withoutJSONEscapes(plainText(string(text)))))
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

var jsonEscape = regexp.MustCompile(`\\(?:u[dD][89abAB]..\\u....|.)`)

// withoutJSONEscapes spells out, in a JSON file, the escapes that the YAML library lacks: \/ and surrogate pairs.
func withoutJSONEscapes(text string) string {
	if !json.Valid([]byte(text)) {
		return text
	}
	return jsonEscape.ReplaceAllStringFunc(text, func(escape string) string {
		var character string
		if len(escape) == 2 && escape != `\/` || json.Unmarshal([]byte(`"`+escape+`"`), &character) != nil {
			return escape
		}
		return character
	})
}

// plainText decodes a file, and mends text copied from a web page, whose no-break spaces YAML takes for letters.
func plainText(text string) string { return strings.ReplaceAll(decode(text), "\u00a0", " ") }

// decode turns text that starts with a byte order mark, as Windows saves it, into UTF-8 without one.
func decode(text string) string {
	text, _, _ = transform.String(unicode.BOMOverride(transform.Nop), text) // It replaces what it cannot read.
	return text
}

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
