package dispatch

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"valet/channel"
	"valet/storage"
)

// Admits reports whether the admin has let a user in.
func (d *Dispatcher) Admits(user storage.User) bool {
	if user.Member != nil {
		return !user.Member.Removed
	}
	name, _ := user.Channel()
	everyone := name + ":*"
	listed := func(entry string) bool { return entry == user.Address || entry == user.Alias || entry == everyone }
	return user.Owner || slices.ContainsFunc(d.Config().Access.Allow, listed) || slices.ContainsFunc(d.AlsoAllow, listed)
}

// correspondent is the sender of a message: as we have them stored, if at all, and as the message describes them.
type correspondent struct{ stored, described storage.User }

func (l *link) sender(tx *storage.Tx, m channel.Message) (correspondent, error) {
	address, alias := l.qualify(m.From), l.qualify(m.Alias)
	stored, err := tx.UserAt(address)
	if errors.Is(err, storage.ErrNotFound) && alias != "" {
		stored, err = tx.UserAt(alias) // Known by their number until now.
	}
	if err != nil && !errors.Is(err, storage.ErrNotFound) {
		return correspondent{}, err
	}

	described := stored
	described.Address, described.Owner, described.Forgotten = address, m.Self, false
	described.Alias = cmp.Or(alias, stored.Alias)
	described.Name = cmp.Or(m.Name, stored.Name)
	described.Identity = cmp.Or(m.Identity, stored.Identity)
	if described.Address != stored.Address || described.Alias != stored.Alias {
		described.Member, err = tx.Member(described.Address, described.Alias)
		return correspondent{stored, described}, err
	}
	return correspondent{stored, described}, nil
}

// enrol stores what is new about a sender. If their keys have changed, the address may have
// changed hands: the stored user is locked, and whoever wrote starts with nothing.
func (d *Dispatcher) enrol(tx *storage.Tx, c correspondent) (user storage.User, err error) {
	if c.described == c.stored {
		return c.stored, nil
	}
	base := c.stored
	switch {
	case c.stored.ID == 0:
		base, err = tx.AddUser(c.described.Address, d.Now())
	case c.stored.Identity != "" && c.stored.Identity != c.described.Identity:
		base, err = d.lock(tx, c.stored)
	}
	if err != nil {
		return user, err
	}
	if err := errors.Join(markReusedNumber(tx, c), tx.CompareWithForgotten(c.described)); err != nil {
		return user, err
	}
	user = c.described
	user.ID, user.Question, user.AskedAt = base.ID, base.Question, base.AskedAt
	if err := tx.DescribeUser(user); err != nil || base.Identity == user.Identity {
		return user, err
	}
	locked, err := tx.Predecessors(user.ID)
	if err != nil || len(locked) == 0 {
		return user, err
	}
	return user, d.Post(tx, user.ID, NewIdentityItem, nil)
}

// markReusedNumber notices a number that was another user's until now, as when its new holder has a LID of their own.
func markReusedNumber(tx *storage.Tx, c correspondent) error {
	if number := c.described.Alias; number == "" || number == c.stored.Alias || number == c.stored.Address {
		return nil
	}
	former, err := tx.FindUser(c.described.Alias)
	if errors.Is(err, storage.ErrNotFound) || err == nil && former.Address == c.described.Address {
		return nil
	} else if err != nil {
		return err
	}
	return tx.MarkNewHolder(c.described, former.ID)
}

func (d *Dispatcher) lock(tx *storage.Tx, user storage.User) (successor storage.User, err error) {
	d.Log.Warn("a user's identity changed; their records are locked until they sign in again", "user", user.ID)
	return tx.Supersede(user, d.Now())
}

var invitationCode = regexp.MustCompile(`(?i)\bJOIN(-[A-Z2-7]{4}){4}\b`)

// Invite returns a one-time code that lets its sender in, to the given servers or else to all.
func Invite(ctx context.Context, db *storage.DB, servers []string, expires time.Time) (string, error) {
	random := rand.Text()
	code := strings.Join([]string{"JOIN", random[:4], random[4:8], random[8:12], random[12:16]}, "-")
	return code, db.Write(ctx, func(tx *storage.Tx) error {
		return tx.AddInvitation(code, storage.Member{Servers: servers}, expires)
	})
}

// redeemInvitation reports whether the message is a code that is answered with a welcome.
func (d *Dispatcher) redeemInvitation(tx *storage.Tx, c *correspondent, m channel.Message) (bool, error) {
	if len(m.Text) > 200 || strings.HasPrefix(m.Text, "/") {
		return false, nil
	}
	code := invitationCode.FindString(m.Text)
	if code == "" {
		return false, nil
	}
	// Codes get passed around, so none overrules what the admin has said of this person. It stays unspent.
	if word := c.described.Member; word != nil {
		if word.Removed {
			d.Log.Info("an invitation does not undo a removal; `bot users allow` does")
		}
		return !word.Removed, nil
	}
	member, err := tx.TakeInvitation(strings.ToUpper(code), d.Now())
	if member == nil || err != nil {
		return false, err
	}
	c.described.Member = member
	return true, tx.SetMember(cmp.Or(c.described.Alias, c.described.Address), *member)
}
