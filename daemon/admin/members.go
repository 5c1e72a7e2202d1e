package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"valet/access"
	"valet/conversation/signin"
	"valet/storage"
)

// Change is what became of a person.
type Change struct {
	User  User    `json:"user"`
	Ended []Ended `json:"ended"`

	WritesKept bool `json:"writes_kept,omitempty"` // After a removal, the audit still has writes of theirs.
	Erased     bool `json:"erased,omitempty"`      // It has nothing of theirs.
}

// Allow lets a person in on the given terms. It ends their sign-ins at any server that those leave out.
func (s *Service) Allow(ctx context.Context, person string, terms Terms) (Change, error) {
	user, err := s.find(s.DB.Read(ctx), person)
	if errors.Is(err, errSilent) {
		user.Member, err = s.DB.Read(ctx).Member(user.Address, user.Address)
	}
	if err != nil {
		return Change{}, err
	}
	was := *cmp.Or(user.Member, &storage.Member{})
	named := access.NamedRole(s.Config(), user)
	if named != nil { // Or taking them off its list would leave them in, with no limits.
		was.Role = named.Name
	}
	member, err := s.apply(terms, was)
	if err != nil {
		return Change{}, err
	} else if named != nil && member.Role != named.Name {
		return Change{}, fmt.Errorf("they are listed under roles.%s.members, and a person has one role", named.Name)
	}
	user.Member = &member
	err = s.DB.Write(ctx, func(tx *storage.Tx) error {
		return errors.Join(tx.ConfirmHolder(user), tx.SetMember(cmp.Or(user.Alias, user.Address), member),
			tx.AddAudit(action("allow", user, termsOf(member).Limits())))
	})
	var ended tally
	if rights := s.Bot.Rights(s.Config(), user); err == nil && user.ID != 0 && rights.Admitted() {
		err = s.signOut(ctx, user.ID, &ended, func(server string) bool { return !rights.MayUse(server) })
	}
	return Change{User: s.describe(user), Ended: ended.list()}, err
}

// Remove shuts a person out, whatever the allow list says, revokes their sign-ins and deletes their records.
// The audit keeps all but their reads unless it is erased. If it fails half-way they are shut out already,
// and it can be repeated.
func (s *Service) Remove(ctx context.Context, person string, erase bool) (Change, error) {
	ctx = context.WithoutCancel(ctx)
	user, err := s.find(s.DB.Read(ctx), person)
	if errors.Is(err, errSilent) {
		err = s.requireKnown(s.DB.Read(ctx), user)
	}
	if err != nil {
		return Change{}, err
	}
	user.Member = &storage.Member{Removed: true}
	var ended tally
	err = s.DB.Write(ctx, func(tx *storage.Tx) error {
		return errors.Join(tx.SetMember(user.Address, *user.Member), tx.AddAudit(action("remove", user, "")))
	})
	if err == nil && user.ID != 0 {
		err = s.delete(ctx, user, &ended)
	}
	if err == nil && erase {
		err = s.DB.Write(ctx, func(tx *storage.Tx) error {
			return errors.Join(tx.EraseAudit(user), tx.AddAudit(action("remove", storage.User{}, "erased their entries")))
		})
	}
	change := Change{User: s.describe(user), Ended: ended.list(), Erased: erase}
	if err == nil {
		change.WritesKept, err = s.DB.Read(ctx).WritesInAudit(user)
	}
	return change, err
}

// requireKnown fails for an address that means nobody to this bot. It is most likely mistyped,
// and the person who was meant would stay in.
func (s *Service) requireKnown(r storage.Reader, silent storage.User) error {
	member, err := r.Member(silent.Address, silent.Address)
	if err != nil || member != nil || s.Bot.Admits(silent) {
		return err
	}
	if audited, err := r.InAudit(silent); err != nil || audited {
		return err
	}
	return fmt.Errorf("nobody was removed: %s has not written to the bot and is not allowed to; see `bot users list`",
		silent.Address)
}

// turnPatience is how long a removal waits for the user's running turn.
const turnPatience = 30 * time.Second

func (s *Service) delete(ctx context.Context, user storage.User, ended *tally) error {
	selves, err := s.DB.Read(ctx).Predecessors(user.ID)
	if err != nil {
		return err
	}
	for _, id := range append(selves, user.ID) {
		if err := s.signOut(ctx, id, ended, signin.EveryServer); err != nil {
			return err
		}
	}
	// A write that is under way reaches the audit only if its turn can still commit.
	waiting, cancel := context.WithTimeout(ctx, turnPatience)
	defer cancel()
	if err := s.Bot.AwaitTurn(waiting, user.ID); err != nil && waiting.Err() == nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *storage.Tx) error { return tx.RemoveUser(user, time.Now()) })
}
