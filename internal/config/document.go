package config

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// document is a file whose servers are being edited. It changes the text line by line, because
// encoding the parsed tree again would lose blank lines and move comments.
type document struct {
	path    string
	lines   []string
	newline string
	mark    string // A byte order mark, if the file had one.

	root    *yaml.Node
	servers entry
}

// openDocument brings the servers into the one layout that edits work on: a "servers:" line,
// with each server on lines of its own below it, the default ones included.
func openDocument(path, text string) (*document, error) {
	d := &document{path: path, newline: "\n"}
	if strings.Contains(decode(text), "\r\n") {
		d.newline = "\r\n"
	}
	if decode(text) != text {
		d.mark = "\ufeff"
	}
	if err := d.setLines(splitLines(text)); err != nil {
		return nil, err
	}
	if err := d.unfold(); err != nil {
		return nil, err
	}
	if d.servers.key == nil {
		if err := d.setLines(append(d.lines, indentOf(d.root)+"servers:")); err != nil {
			return nil, err
		}
	}
	switch {
	case d.servers.key == nil:
		return nil, d.unsupported()
	case isNull(d.servers.value):
		return d, d.insert(serverLines(nil, d.serverIndent()), DefaultServers())
	case d.servers.value.Kind != yaml.MappingNode:
		return nil, d.unsupported()
	}
	return d, nil
}

// unfold rewrites a file as indented lines if it, or its servers, are written within braces.
func (d *document) unfold() error {
	folded := func(node *yaml.Node) bool { return node != nil && node.Style&yaml.FlowStyle != 0 }
	if !folded(d.root) && (!folded(d.servers.value) || len(d.names()) == 0) {
		return nil
	}
	d.root.Style = 0
	if d.servers.key != nil {
		d.servers.value.Style = 0
		d.servers.key.LineComment += d.servers.value.LineComment
		d.servers.value.LineComment = ""
	}
	var text strings.Builder
	if len(d.root.Content) > 0 {
		encoder := yaml.NewEncoder(&text)
		encoder.SetIndent(2)
		if err := encoder.Encode(d.root); err != nil {
			return err
		}
	}
	return d.setLines(splitLines(text.String()))
}

// insert puts lines at the top of the servers, which should then have the names in want.
func (d *document) insert(lines, want []string) error {
	if len(d.names()) == 0 {
		d.setHeading("")
	}
	return d.commit(slices.Insert(d.lines, d.servers.key.Line, lines...), want)
}

// remove takes out a server's lines, and leaves those that are only a comment.
func (d *document) remove(name string) error {
	server, _ := find(d.servers.value, name)
	want := slices.DeleteFunc(d.names(), func(other string) bool { return other == name })
	if len(want) == 0 {
		d.setHeading(" {}") // An empty section would bring the default servers back.
	}
	kept := slices.Clone(d.lines[:server.key.Line-1])
	inside := true
	for _, line := range d.lines[server.key.Line:] {
		content := strings.TrimLeft(line, " \t")
		if content != "" && content[0] != '#' {
			inside = inside && (len(line)-len(content) >= server.key.Column || content[0] == '}')
			if inside {
				continue
			}
		}
		kept = append(kept, line)
	}
	return d.commit(kept, want)
}

// setHeading replaces what follows "servers:" on its line, but for a comment.
func (d *document) setHeading(value string) {
	line := &d.lines[d.servers.key.Line-1]
	key, rest, _ := strings.Cut(*line, ":")
	if start := strings.IndexByte(rest, '#'); start >= 0 {
		value += " " + rest[start:]
	}
	*line = key + ":" + value
}

// commit takes the edited lines only if they parse, and hold just the servers that they should.
func (d *document) commit(lines, want []string) error {
	if err := d.setLines(lines); err != nil || !slices.Equal(d.names(), want) {
		return d.unsupported()
	}
	return nil
}

func (d *document) unsupported() error {
	return fmt.Errorf(`%s: the layout of "servers" cannot be changed safely; edit the file by hand`, d.path)
}

func (d *document) setLines(lines []string) (err error) {
	d.lines = lines
	if d.root, err = parseYAML([]byte(d.text()), d.path); err == nil {
		d.servers, _ = find(d.root, "servers")
	}
	return err
}

func (d *document) text() string { return d.mark + strings.Join(d.lines, d.newline) + d.newline }

func (d *document) names() (names []string) {
	if d.servers.key != nil {
		for _, server := range entriesOf(d.servers.value) {
			names = append(names, strings.ToLower(server.key.Value))
		}
	}
	return names
}

func (d *document) serverIndent() string {
	if len(d.names()) == 0 {
		return indentOf(d.root) + "  "
	}
	return indentOf(d.servers.value)
}

func indentOf(mapping *yaml.Node) string {
	if entries := entriesOf(mapping); len(entries) > 0 {
		return strings.Repeat(" ", entries[0].key.Column-1)
	}
	return ""
}

func splitLines(text string) (lines []string) {
	for line := range strings.Lines(plainText(text)) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}

var needsNoQuotes = regexp.MustCompile(`^[A-Za-z][\w-]*(://[\w./:-]*[\w/])?$`)

// quote writes text as a YAML value on one line. Go's escapes are all YAML's too.
func quote(text string) string {
	if needsNoQuotes.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}
