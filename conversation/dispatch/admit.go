package dispatch

import (
	"cmp"
	"crypto/rand"
	"errors"
	"regexp"
	"strings"

	"valet/access"
	"valet/channel"
	"valet/internal/config"
	"valet/storage"
)

// Rights returns what a user may do under a configuration.
func (d *Dispatcher) Rights(settings *config.Config, user storage.User) access.Rights {
	return access.Of(settings, user, d.AlsoAllow)
}

// Admits reports whether the admin has let a user in.
func (d *Dispatcher) Admits(user storage.User) bool { return d.Rights(d.Config(), user).Admitted() }

// sender is who wrote a message: as we have them stored, if at all, and as the message describes them.
type sender struct{ stored, described storage.User }

func (r *channelRunner) findSender(tx *storage.Tx, m channel.Message) (sender, error) {
	address, alias := r.qualify(m.From), r.qualify(m.Alias)
	stored, err := tx.UserAt(address)
	if errors.Is(err, storage.ErrNotFound) && alias != "" {
		stored, err = tx.UserAt(alias) // Known by their number until now.
	}
	if err != nil && !errors.Is(err, storage.ErrNotFound) {
		return sender{}, err
	}

	described := stored
	described.Address, described.Owner, described.Forgotten = address, m.Self, false
	described.Alias = cmp.Or(alias, stored.Alias)
	described.Name = cmp.Or(m.Name, stored.Name)
	described.Identity = cmp.Or(m.Identity, stored.Identity)
	if described.Address != stored.Address || described.Alias != stored.Alias {
		described.Member, err = tx.Member(described.Address, described.Alias)
		return sender{stored, described}, err
	}
	return sender{stored, described}, nil
}

// saveSender stores what is new about a sender. If their keys have changed, the address may have
// changed hands: the stored user is locked, and whoever wrote starts with nothing.
func (a *arrival) saveSender() (user storage.User, err error) {
	if a.from.described == a.from.stored {
		return a.from.stored, nil
	}
	base := a.from.stored
	if a.from.stored.Identity != "" && a.from.stored.Identity != a.from.described.Identity {
		if base, err = a.lockUser(a.tx, a.from.stored); err != nil {
			return user, err
		}
	}
	if err := errors.Join(markReusedNumber(a.tx, a.from), a.tx.CompareWithForgotten(a.from.described)); err != nil {
		return user, err
	}
	user = a.from.described
	user.ID, user.Question, user.AskedAt = base.ID, base.Question, base.AskedAt
	if err := a.tx.DescribeUser(user); err != nil || base.Identity == user.Identity {
		return user, err
	}
	locked, err := a.tx.Predecessors(user.ID)
	if err != nil || len(locked) == 0 {
		return user, err
	}
	return user, a.Post(a.tx, user.ID, NewIdentityItem, nil)
}

// markReusedNumber notices a number that was another user's until now, as when its new holder has a LID of their own.
func markReusedNumber(tx *storage.Tx, from sender) error {
	if number := from.described.Alias; number == "" || number == from.stored.Alias || number == from.stored.Address {
		return nil
	}
	former, err := tx.FindUser(from.described.Alias)
	if errors.Is(err, storage.ErrNotFound) || err == nil && former.Address == from.described.Address {
		return nil
	} else if err != nil {
		return err
	}
	return tx.MarkNewHolder(from.described, former.ID)
}

func (d *Dispatcher) lockUser(tx *storage.Tx, user storage.User) (successor storage.User, err error) {
	d.Log.Warn("a user's identity changed; their records are locked until they sign in again", "user", user.ID)
	return tx.Supersede(user, d.Now())
}

var invitationCode = regexp.MustCompile(`(?i)\bJOIN(-[A-Z2-7]{4}){4}\b`)

// NewInvitationCode returns a random code.
func NewInvitationCode() string {
	random := rand.Text()
	return strings.Join([]string{"JOIN", random[:4], random[4:8], random[8:12], random[12:16]}, "-")
}

// FindInvitationCode returns the code that text holds, or "".
func FindInvitationCode(text string) string { return strings.ToUpper(invitationCode.FindString(text)) }

// redeemInvitation reports whether the message is a code that is answered with a welcome.
func (a *arrival) redeemInvitation() (bool, error) {
	if len(a.message.Text) > 200 || strings.HasPrefix(a.message.Text, "/") {
		return false, nil
	}
	code, sender := FindInvitationCode(a.message.Text), &a.from.described
	if code == "" {
		return false, nil
	}
	// Codes get passed around, so none overrules what the admin has said of this person. It stays unspent.
	if sender.Member != nil && sender.Member.Removed {
		a.Log.Info("an invitation does not undo a removal; `bot users allow` does")
		return false, nil
	} else if sender.Member != nil || access.NamedRole(a.Config(), *sender) != nil {
		return true, nil
	}
	member, err := a.tx.TakeInvitation(code, a.Now())
	if member == nil || err != nil {
		return false, err
	}
	sender.Member = member
	joined := storage.AdminAction("join", *sender, "invitation "+storage.InvitationID(code), a.Now())
	return true, errors.Join(a.tx.SetMember(cmp.Or(sender.Alias, sender.Address), *member), a.tx.AddAudit(joined))
}
