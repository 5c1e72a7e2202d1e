package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"valet/daemon/admin"
	"valet/daemon/doctor"
)

func (a *app) statusCommand() *cobra.Command {
	return performing(a, "status", "Show whether the bot runs, what is wrong, and how busy it is",
		admin.GetStatus, &admin.Request{}, printer.status)
}

func (p printer) status(s admin.Status) {
	if s.Running {
		p.line("%s %s has been running for %v.", s.Name, s.Version, time.Duration(s.Uptime)*time.Second)
	} else {
		p.line("%s is not running on this machine.", s.Name)
	}
	rows := [][]string{
		{"Data", fmt.Sprintf("%s (%s)", s.DataDir, s.Database)},
		{"Channels", strings.Join(s.Channels, ", ")},
	}
	if s.WhatsApp != nil {
		rows = append(rows, []string{"WhatsApp", cmp.Or(s.WhatsApp.Number, "not connected")})
	}
	if t := s.Tokens; t.Input+t.Cached+t.Output > 0 {
		today := fmt.Sprintf("%d in, %d cached, %d out today", t.Input, t.Cached, t.Output)
		rows = append(rows, []string{"Tokens", today})
	}
	p.table(append(rows,
		[]string{"Users", s.Users.String()},
		[]string{"Waiting", fmt.Sprintf("%v to answer, %v to deliver", s.Inbox, s.Outbox)},
	))
	p.line("")
	p.servers(s.Servers)
	p.ignored(s.Ignored)
	for _, problem := range s.Problems {
		p.line("")
		p.line("Since %s: %s", moment(problem.Since), strings.TrimSpace(problem.Summary+" "+problem.Detail))
		p.line("  %s", problem.Advice)
	}
}

func (p printer) ignored(senders []admin.Ignored) {
	if len(senders) == 0 {
		return
	}
	rows := [][]string{{"IGNORED SENDER", "LAST WROTE", "MESSAGES", "MAY USE", "NAME"}}
	for _, s := range senders {
		rows = append(rows, []string{s.Address, moment(s.LastAt), fmt.Sprint(s.Messages), s.MayUse(), s.Name})
	}
	p.line("")
	p.table(rows)
}

func (a *app) reloadCommand() *cobra.Command {
	return reporting("reload", "Put the configuration file into force in the running bot", printer.reloaded,
		func(cmd *cobra.Command, _ []string) (admin.Reloaded, error) { return a.bot(cmd).Reload(cmd.Context()) })
}

func (p printer) reloaded(changes admin.Reloaded) {
	p.line("Reloaded. Changed: %s.", cmp.Or(strings.Join(changes.Applied, ", "), "nothing"))
	if len(changes.NeedRestart) > 0 {
		p.line("These keep their old values until a restart: %s.", strings.Join(changes.NeedRestart, ", "))
	}
	p.people("Gained access", changes.Gained)
	p.people("Lost access", changes.Lost)
	p.people("Changed access", changes.Changed)
}

func (p printer) people(heading string, people admin.People) {
	if people.Count == 0 {
		return
	}
	p.line("%s: %d", heading, people.Count)
	for _, user := range people.First {
		if user.Name != "" {
			user.Address += " (" + user.Name + ")"
		}
		p.line("  %s may use %s.", user.Address, user.MayUse())
	}
	if more := people.Count - len(people.First); more > 0 {
		p.line("  And %d more; see `bot users list`.", more)
	}
}

func paged(cmd *cobra.Command, request *admin.Request) *cobra.Command {
	cmd.Flags().IntVar(&request.Limit, "limit", 50, "the `number` of rows, up to 1000")
	cmd.Flags().StringVar(&request.Cursor, "after", "", "go on from the `place` that the page before ended with")
	return cmd
}

func (a *app) doctorCommand() *cobra.Command {
	var as string
	cmd := withJSON(&cobra.Command{
		Use:   "doctor [SERVER]",
		Short: "Check the installation, or one server, and say what to fix",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			report, err := a.bot(cmd).Doctor(cmd.Context(), strings.Join(args, ""), as)
			if err == nil {
				err = show(cmd, report, printer.report)
			}
			if problems := report.Problems(); err == nil && problems > 0 {
				err = fmt.Errorf("problems found: %d", problems)
			}
			return err
		},
	})
	cmd.Flags().StringVar(&as, "as", "", "also show how this connected `person`'s context and tools are read")
	return cmd
}

func (p printer) report(report doctor.Report) {
	for _, check := range report.Checks {
		p.check(check)
	}
}

func (p printer) check(check doctor.Check) {
	const indent = "         "
	p.lines(fmt.Sprintf("%-9s%s: ", check.Verdict, check.Name), indent, check.Detail)
	for _, step := range check.Steps {
		mark := "-"
		if step.OK {
			mark = "+"
		}
		p.line("%s%s %s, %s: %s", indent, mark, step.What, step.URL, step.Result)
	}
	for _, advice := range check.Advice {
		p.line("%s> %s", indent, advice)
	}
	if check.Setup != nil {
		p.setup(*check.Setup)
	}
}
