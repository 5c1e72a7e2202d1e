package main

import (
	"github.com/spf13/cobra"

	"valet/daemon/admin"
	"valet/daemon/admin/control"
)

func (a *app) serversCommand() *cobra.Command {
	list := reporting("list", "List the servers and how many connections each has", printer.servers,
		func(cmd *cobra.Command, _ []string) ([]admin.Server, error) { return a.bot(cmd).Servers(cmd.Context()) })

	var request admin.Request
	reset := performing(a, "reset NAME",
		"Forget the bot's registration at a server, so that the next sign-in registers afresh",
		admin.ResetServer, &request, func(p printer, _ admin.Done) {
			p.line("The next sign-in at %s registers afresh. Existing connections keep working.", request.Server)
		})
	reset.PreRun = func(_ *cobra.Command, args []string) { request.Server = args[0] }

	var shared []string
	importing := reporting("import FILE",
		"Add the remote servers of Claude, Codex, Cursor, Gemini, VS Code or Windsurf",
		printer.edit, func(cmd *cobra.Command, args []string) (control.Edit, error) {
			return a.bot(cmd).ImportServers(cmd.Context(), args[0], shared)
		})
	importing.Flags().StringSliceVar(&shared, "share", nil,
		"the `names` of the servers whose credentials are meant for every user")

	var sure bool
	remove := reporting("remove NAME", "Remove a server, and revoke and delete its connections",
		printer.edit, func(cmd *cobra.Command, args []string) (control.Edit, error) {
			return a.bot(cmd).RemoveServer(cmd.Context(), args[0], sure)
		})
	remove.Flags().BoolVar(&sure, "yes", false, "go ahead though people are connected")

	return group("servers", "Say which MCP servers people may connect to",
		a.addServerCommand(), list, remove, reset, importing)
}

func (p printer) edit(edit control.Edit) {
	for _, name := range edit.Added {
		p.line("Added %s to %s. Users send: /connect %[1]s", name, edit.File)
	}
	for _, setup := range edit.Setups {
		p.setup(setup)
	}
	for _, skipped := range edit.Skipped {
		p.line("Skipped %s: %s.", skipped.Name, skipped.Reason)
	}
	if edit.Removed != "" {
		p.line("Removed %s from %s.", edit.Removed, edit.File)
	}
	p.ended(edit.Ended)
	if edit.Reloaded != nil {
		p.reloaded(*edit.Reloaded)
	}
}

func (p printer) servers(servers []admin.Server) {
	if len(servers) == 0 {
		p.line("No servers. `bot servers add URL` adds one.")
		return
	}
	rows := [][]string{{"SERVER", "CONNECTIONS", "ADDRESS"}}
	for _, server := range servers {
		if server.Removed {
			server.URL = "no longer configured; `bot servers remove " + server.Name + "` ends them"
		}
		rows = append(rows, []string{server.Name, server.Connections.String(), server.URL})
	}
	p.table(rows)
}
