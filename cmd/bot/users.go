package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"valet/access"
	"valet/daemon/admin"
	"valet/internal/config"
)

func (a *app) usersCommand() *cobra.Command {
	var request admin.Request
	list := performing(a, "list", "List people, the servers that they may use, and their connections",
		admin.GetUsers, &request, printer.users)

	invite := performing(a, "invite", "Make a one-time code that lets its sender in, with a link and a QR code",
		admin.InviteUser, &request, printString)
	life := invite.Flags().String("for", fmt.Sprint(admin.InvitationLife.Hours(), "h"),
		"the `duration` for which the code works, such as 90m or 7d")
	invite.PreRunE = func(*cobra.Command, []string) (err error) {
		if request.Life, err = config.ParseDuration(*life); err != nil {
			return fmt.Errorf("--for: %w", err)
		}
		return nil
	}

	allow := performing(a, "allow PERSON", "Let a person in, or change their role or servers",
		admin.AllowUser, &request, printer.allowed)
	for _, cmd := range []*cobra.Command{allow, invite} {
		cmd.Flags().StringSliceVar(&request.Servers, "servers", nil, "only the servers of these `names`, instead of all")
		cmd.Flags().StringVar(&request.Role, "role", "", "give them the role of this `name`, or none")
		cmd.Flags().StringVar(&request.Name, "name", "", "the `name` to show for them, instead of their own")
	}
	invitations := performing(a, "invitations", "List the invitations that still work",
		admin.GetInvitations, &request, printer.invitations)
	uninvite := performing(a, "uninvite ID", "Cancel an invitation, by its id or its code",
		admin.Uninvite, &request, printer.uninvited)
	uninvite.PreRun = func(_ *cobra.Command, args []string) { request.Invitation = args[0] }

	disconnect := performing(a, "disconnect PERSON", "Revoke and delete a person's sign-ins; they may connect again",
		admin.DisconnectUser, &request, printer.disconnected)
	disconnect.Flags().StringVar(&request.Server, "server", "", "only at the server of this `name`")
	remove := performing(a, "remove PERSON", "Shut a person out, revoke their sign-ins and delete their records",
		admin.RemoveUser, &request, printer.removed)
	remove.Flags().BoolVar(&request.Erase, "erase", false, "also delete their entries in the audit")

	// All the arguments together name the person, so a phone number needs no quotes.
	for _, cmd := range []*cobra.Command{allow, disconnect, remove} {
		cmd.Args = needs(math.MaxInt)
		cmd.PreRun = func(_ *cobra.Command, args []string) { request.User = strings.Join(args, " ") }
	}
	return group("users", "Say who may use the bot",
		paged(list, &request), allow, invite, invitations, uninvite, disconnect, remove)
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
		} else if user.Access != access.Allowed {
			id = ""
		}
		var connections []string
		for _, c := range user.Connections {
			if c.Account != "" {
				c.Server += ": " + c.Account
			}
			if !c.EndsAt.IsZero() {
				c.Server += " (until " + moment(c.EndsAt) + ")"
			}
			connections = append(connections, c.Server)
		}
		rows = append(rows, []string{id, user.Address, mayUse(user), strings.Join(connections, "; "), user.Name})
	}
	p.table(rows)
	p.more(page.Next)
}

func mayUse(user admin.User) string {
	if user.NewHolder && user.Access == access.Allowed {
		return user.MayUse() + " (new phone or owner: shared ones are locked until `bot users allow`)"
	}
	return user.MayUse()
}

func (p printer) invitations(open []admin.Invitation) {
	if len(open) == 0 {
		p.line("No invitation is open.")
		return
	}
	rows := [][]string{{"ID", "UNTIL", "GIVES", "NAME"}}
	for _, invitation := range open {
		rows = append(rows, []string{invitation.ID, moment(invitation.ExpiresAt), invitation.Limits(), invitation.Name})
	}
	p.table(rows)
}

func (p printer) uninvited(invitation admin.Invitation) {
	p.line("The invitation %s no longer works.", invitation.ID)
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
	if change.User.ID != 0 && !change.Erased || change.WritesKept {
		p.line("The audit keeps their writes and sign-ins until retention.audit ends. " +
			"To delete those too, repeat this with --erase.")
	}
	p.ended(change.Ended)
}
