package main

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"valet/daemon/admin"
	"valet/daemon/admin/control"
	"valet/internal/config"
	"valet/storage"
)

func (a *app) auditCommand() *cobra.Command {
	var request admin.Request
	cmd := paged(reporting("audit", "List calls, sign-ins and admin actions, newest first, without arguments or results",
		printer.audit, func(cmd *cobra.Command, _ []string) (auditPage, error) {
			page, err := control.Run(cmd.Context(), a.bot(cmd), admin.GetAudit, request)
			return auditPage(page), err
		}), &request)
	flags := cmd.Flags()
	flags.StringVar(&request.User, "user", "", "only this `person`'s entries")
	flags.StringVar(&request.Server, "server", "", "only those of the server of this `name`")
	flags.StringSliceVar(&request.Outcomes, "outcome", nil, "only these `outcomes`")
	flags.StringSliceVar(&request.Kinds, "kind", nil, "only these `kinds` of entry")
	since := flags.String("since", "", "from this `time` on")
	until := flags.String("until", "", "before this `time`, or through this date")
	asCSV := flags.Bool("csv", false, "print every match as CSV")
	cmd.MarkFlagsMutuallyExclusive("csv", "json")
	cmd.MarkFlagsMutuallyExclusive("csv", "limit")

	showPage := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		now := time.Now()
		if request.Since, err = parseTime(*since, now, 0); err != nil {
			return fmt.Errorf("--since %q: %w", *since, err)
		}
		if request.Until, err = parseTime(*until, now, 1); err != nil {
			return fmt.Errorf("--until %q: %w", *until, err)
		}
		if *asCSV {
			return a.exportAudit(cmd, request)
		}
		return showPage(cmd, args)
	}
	return cmd
}

type auditPage admin.AuditPage

// MarshalJSON keeps other entries out of "calls", whose readers count on tool calls.
func (page auditPage) MarshalJSON() ([]byte, error) {
	calls, events := []admin.Call{}, []admin.Call{}
	for _, entry := range page.Calls {
		if entry.Kind == storage.AuditCall {
			calls = append(calls, entry)
		} else {
			events = append(events, entry)
		}
	}
	return json.Marshal(struct {
		Calls  []admin.Call `json:"calls"`
		Events []admin.Call `json:"events"`
		Next   string       `json:"next,omitempty"`
	}{calls, events, page.Next})
}

func (p printer) audit(page auditPage) {
	if len(page.Calls) == 0 {
		p.line("No entries.")
		return
	}
	rows := [][]string{{"TIME", "USER", "SERVER", "WHAT", "VIA", "APPROVAL", "OUTCOME", "ACCOUNT", "DETAIL"}}
	for _, c := range page.Calls {
		caller := c.Address
		if c.Former {
			caller += " (former id:" + c.User.String() + ")"
		}
		if c.Kind != storage.AuditCall {
			c.Tool = strings.TrimSuffix(string(c.Kind)+": "+c.Tool, ": ")
		}
		rows = append(rows, []string{
			moment(c.At), caller, c.Server, c.Tool, c.Origin, c.Approval, c.Outcome, c.Account, c.Detail,
		})
	}
	p.table(rows)
	p.more(page.Next)
}

func (a *app) exportAudit(cmd *cobra.Command, request admin.Request) error {
	out := csv.NewWriter(cmd.OutOrStdout())
	// The heading waits for the first page, so that a refusal prints nothing.
	rows := [][]string{{
		"at", "user", "address", "former", "name", "server", "tool", "origin", "approval", "outcome",
		"kind", "account", "detail",
	}}
	return a.bot(cmd).ExportAudit(cmd.Context(), request, func(calls []admin.Call) error {
		for _, c := range calls {
			rows = append(rows, []string{
				c.At.Local().Format(time.RFC3339), c.User.String(), textCell(c.Address), strconv.FormatBool(c.Former),
				textCell(c.Name), textCell(c.Server), textCell(c.Tool), c.Origin, c.Approval, c.Outcome,
				string(c.Kind), textCell(c.Account), textCell(c.Detail),
			})
		}
		err := out.WriteAll(rows)
		rows = rows[:0]
		return err
	})
}

// formula also looks after a semicolon, where spreadsheets in much of Europe start a new cell.
var formula = regexp.MustCompile(`(^|;)([\pZ"]*[-=+@－＝＋＠])`)

// textCell puts an apostrophe before whatever a spreadsheet would run.
func textCell(text string) string { return formula.ReplaceAllString(escaped(text), "$1'$2") }

var yearLast = regexp.MustCompile(`^\d\d?[-/.]\d\d?[-/.]\d`)

// parseTime reads a time in now's zone, unless it names another. Only nothing typed gives the zero time.
// A date alone stands for the start of the day that is daysOn days later.
func parseTime(typed string, now time.Time, daysOn int) (time.Time, error) {
	if typed == "" {
		return time.Time{}, nil
	}
	text := strings.ToUpper(strings.Join(strings.Fields(typed), " "))
	if yearLast.MatchString(text) {
		return time.Time{}, errors.New("the order of day and month is ambiguous; write it like 2026-03-31")
	}
	if ago, err := config.ParseDuration(strings.TrimSuffix(text, " AGO")); err == nil {
		return now.Add(-ago), nil
	}
	text = strings.NewReplacer("/", "-", " UTC", "Z", " +", "+", " -", "-", "T", " ").Replace(text)
	if date, err := time.Parse("2006-1-2", text); err == nil && date.Year() > 1 {
		start := time.Date(date.Year(), date.Month(), date.Day()+daysOn, 0, 0, 0, 0, now.Location())
		if start.Hour() == 23 { // The clocks skipped midnight.
			_, start = start.ZoneBounds()
		}
		return start, nil
	}
	for _, layout := range []string{"2006-1-2 15:04", "2006-1-2 15:04:05"} {
		for _, zone := range []string{"Z07:00", "Z0700", "Z07"} {
			if t, err := time.Parse(layout+zone, text); err == nil && t.Year() > 1 {
				return t, nil
			}
		}
		if wall, err := time.Parse(layout, text); err == nil && wall.Year() > 1 {
			t, _ := time.ParseInLocation(layout, text, now.Location())
			if h := wall.Hour(); t.Hour() != h || t.Add(time.Hour).Hour() == h || t.Add(-time.Hour).Hour() == h {
				return t, errors.New("the clocks skip or repeat that time; add its offset, such as +01:00")
			}
			return t, nil
		}
	}
	return time.Time{}, errors.New("no such date or time; write 2026-03-31, 2026-03-31 14:30, " +
		"2026-03-31T14:30:00Z, or a time ago such as 7d or 24h")
}
