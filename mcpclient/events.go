package mcpclient

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"
	"time"

	"valet/internal/budget"
)

// eventReader parses server-sent events, as the HTML standard defines them. It passes their data on
// piece by piece, so that a line of megabytes is never in memory before the budget has room for it.
type eventReader struct {
	lastID string        // Where to resume.
	retry  time.Duration // How long to wait before that, if the server said.
}

// next reads up to the end of an event that has data, and returns its type. Lines must end in a line feed.
func (r *eventReader) next(lines *bufio.Reader, data *budget.Buffer) (kind string, err error) {
	data.Reset()
	for id := r.lastID; ; {
		line, more, err := lines.ReadLine()
		switch {
		case errors.Is(err, io.EOF) && data.Len() > 0: // Some servers leave out the last blank line.
			return kind, nil
		case err != nil:
			return "", err
		case len(line) == 0:
			r.lastID = id // Only now, or resuming would skip an event that was cut off.
			if data.Len() > 0 {
				return kind, nil
			}
			kind = ""
		}

		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		rest := io.Discard
		switch string(field) {
		case "event":
			kind = string(value)
		case "id":
			id = string(value)
		case "retry":
			if milliseconds, err := strconv.ParseUint(string(value), 10, 31); err == nil {
				r.retry = time.Duration(milliseconds) * time.Millisecond
			}
		case "data":
			rest = data
			if data.Len() > 0 {
				value = append([]byte("\n"), value...)
			}
		}
		if err := copyLine(rest, value, more, lines); err != nil {
			return "", err
		}
	}
}

// copyLine writes the start of a line and, if there is more, the rest of it.
func copyLine(to io.Writer, piece []byte, more bool, lines *bufio.Reader) (err error) {
	for {
		if _, err := to.Write(piece); err != nil || !more {
			return err
		}
		if piece, more, err = lines.ReadLine(); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
}

// plainLines removes a leading byte order mark, and makes every line end in a line feed.
type plainLines struct {
	source  io.Reader
	mark    string // What may still come of the byte order mark.
	afterCR bool
}

func (r *plainLines) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	rest := p[:n]
	for len(rest) > 0 && r.mark != "" {
		if rest[0] != r.mark[0] {
			r.mark = ""
			break
		}
		rest, r.mark = rest[1:], r.mark[1:]
	}
	kept := p[:0]
	for len(rest) > 0 {
		if r.afterCR && rest[0] == '\n' {
			rest = rest[1:]
		}
		var line []byte
		line, rest, r.afterCR = bytes.Cut(rest, []byte{'\r'})
		kept = append(kept, line...)
		if r.afterCR {
			kept = append(kept, '\n')
		}
	}
	return len(kept), err
}
