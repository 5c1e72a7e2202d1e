package conversation

import (
	"fmt"
	"slices"

	"valet/storage"
)

// scheduleNeeds reports whether a schedule that is going to run needs a user's sign-in at a server.
func (b *Bot) scheduleNeeds(r storage.Reader, id storage.UserID, server string) (bool, error) {
	user, err := r.User(id)
	if err != nil {
		return false, fmt.Errorf("load a sign-in's user: %w", err)
	}
	if locked := user.Address == ""; locked || !b.Admits(user) || !user.Member.MayUse(server) {
		return false, nil
	}
	rows, err := r.Schedules(id)
	return slices.ContainsFunc(rows, func(row storage.Schedule) bool {
		scheduled, damage := readRoutine(row)
		uses := scheduled.Servers == nil || slices.Contains(scheduled.Servers, server)
		return damage == nil && uses && !scheduled.paused()
	}), err
}
