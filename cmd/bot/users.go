package main

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"valet/daemon/admin"
	"valet/internal/config"
)

func (a *app) usersCommand() *cobra.Command {
	var request admin.Request
	list := paged(withJSON(&cobra.Command{
		Use:   "list",
		Short: "List people, the servers that they may use, and their connections",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return perform(a, cmd, admin.GetUsers, request, printer.users)
		},
	}), &request)

	var life string
	invite := withJSON(&cobra.Command{
		Use:   "invite",
		Short: "Make a one-time code that lets its sender in, with a link and a QR code",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if request.Life, err = config.ParseDuration(life); err != nil {
				return fmt.Errorf("--for: %w", err)
			}
			return perform(a, cmd, admin.InviteUser, request, func(p printer, i admin.Invitation) { p.text(i.String()) })
		},
	})
	invite.Flags().StringVar(&life, "for", fmt.Sprint(admin.InvitationLife.Hours(), "h"), "the `duration` for which the code works, such as 90m or 7d")

	allow := aboutPerson(a, "allow", "Let a person in, or change which servers they may use", admin.AllowUser, &request, printer.allowed)
	for _, cmd := range []*cobra.Command{allow, invite} {
		cmd.Flags().StringSliceVar(&request.Servers, "servers", nil, "only the servers of these `names`, instead of all")
	}
	disconnect := aboutPerson(a, "disconnect", "Revoke and delete a person's sign-ins; they may connect again",
		admin.DisconnectUser, &request, printer.disconnected)
	disconnect.Flags().StringVar(&request.Server, "server", "", "only at the server of this `name`")
	remove := aboutPerson(a, "remove", "Shut a person out, revoke their sign-ins and delete their records", admin.RemoveUser, &request, printer.removed)
	remove.Flags().BoolVar(&request.Erase, "erase", false, "also delete the audit of their writes")

	return group("users", "Say who may use the bot", list, allow, invite, disconnect, remove)
}

// aboutPerson makes a command whose arguments, together, name one person: a phone number needs no quotes.
func aboutPerson[Result any](a *app, name, short string, operation admin.Operation[Result], request *admin.Request, inWords func(printer, Result)) *cobra.Command {
	return withJSON(&cobra.Command{
		Use:   name + " PERSON",
		Short: short,
		Args:  needs(math.MaxInt),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.User = strings.Join(args, " ")
			return perform(a, cmd, operation, *request, inWords)
		},
	})
}

func (p printer) users(page admin.UserPage) {
	if len(page.Users) == 0 && page.Next == "" {
		p.line("Nobody. `bot users invite` lets someone in.")
		return
	}
	rows := [][]string{{"ID", "ADDRESS", "MAY USE", "CONNECTED", "NAME"}}
	for _, user := range page.Users {
		id := "not seen yet"
		if user.ID != 0 {
			id = "id:" + user.ID.String()
		} else if user.Access != admin.Allowed {
			id = ""
		}
		var connections []string
		for _, c := range user.Connections {
			if !c.EndsAt.IsZero() {
				c.Server += " (until " + moment(c.EndsAt) + ")"
			}
			connections = append(connections, c.Server)
		}
		rows = append(rows, []string{id, user.Address, mayUse(user), strings.Join(connections, ", "), user.Name})
	}
	p.table(rows)
	p.more(page.Next)
}

func mayUse(user admin.User) string {
	switch user.Access {
	case admin.Removed:
		return "nothing: removed"
	case admin.NotAllowed:
		return "nothing: not on the allow list"
	}
	servers := cmp.Or(strings.Join(user.Servers, ", "), "all servers")
	if user.NewHolder {
		servers += " (new phone or owner: shared ones are locked until `bot users allow`)"
	}
	return servers
}

func (p printer) allowed(change admin.Change) {
	p.line("%s may use %s.", change.User.Address, mayUse(change.User))
	p.ended(change.Ended)
}

func (p printer) disconnected(ended []admin.Ended) {
	if len(ended) == 0 {
		p.line("There was no sign-in to end.")
	}
	p.ended(ended)
}

func (p printer) removed(change admin.Change) {
	if change.User.ID == 0 {
		p.line("%s is shut out. The bot had no sign-ins or history of theirs.", change.User.Address)
	} else {
		p.line("%s is shut out, and their records are deleted.", change.User.Address)
	}
	if change.WritesKept {
		p.line("The audit keeps their writes until retention.audit ends. To delete those too, repeat this with --erase.")
	}
	p.ended(change.Ended)
}
