package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/spf13/cobra"

	"valet/daemon/admin"
)

// escaped spells out, as JSON would, each character that a terminal acts on or hides.
func escaped(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) || r == '\u200c' || r == '\u200d' { // Emoji and Persian need the joiners.
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	return safe.String()
}

// printer is the one way to the terminal for what may hold other people's words.
type printer struct{ out io.Writer }

func (p printer) line(format string, args ...any) {
	fmt.Fprintln(p.out, escaped(fmt.Sprintf(format, args...)))
}

// lines prints text whose line breaks are meant: after first, and then after rest.
func (p printer) lines(first, rest, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		p.line("%s%s", first, line)
		first = rest
	}
}

// printString prints a result that words itself.
func printString[Result fmt.Stringer](p printer, result Result) { p.lines("", "", result.String()) }

// table prints aligned columns, with a dash in each empty cell.
func (p printer) table(rows [][]string) {
	aligned := tabwriter.NewWriter(p.out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			if row[i] = escaped(cell); cell == "" {
				row[i] = "-"
			}
		}
		fmt.Fprintln(aligned, strings.Join(row, "\t"))
	}
	aligned.Flush()
}

func (p printer) more(cursor string) {
	if cursor != "" {
		p.line("For more, add: --after %s", cursor)
	}
}

func (p printer) ended(all []admin.Ended) {
	for _, e := range all {
		p.line("Sign-ins deleted at %s: %d, of which revoked: %d.", e.Server, e.Revoked+e.NotOffered+e.Unconfirmed, e.Revoked)
		if e.NotOffered > 0 {
			p.line("  The server offers no revocation; users can withdraw access in their accounts there.")
		}
		if e.Unconfirmed > 0 {
			p.line("  The server did not confirm %d; users can withdraw access in their accounts there.", e.Unconfirmed)
		}
	}
}

func moment(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

// withJSON gives a command the flag that show obeys.
func withJSON(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Bool("json", false, "print JSON")
	return cmd
}

// show prints a result as one line of JSON if the command was asked to, and else in words.
func show[Result any](cmd *cobra.Command, result Result, inWords func(printer, Result)) error {
	p := printer{cmd.OutOrStdout()}
	if asJSON, _ := cmd.Flags().GetBool("json"); !asJSON {
		inWords(p, result)
		return nil
	}
	encoded, err := json.Marshal(result)
	if err == nil {
		p.line("%s", encoded)
	}
	return err
}
