package oauthflow

import (
	"context"
	"errors"
	"slices"

	"valet/storage"
)

// Void retires each pending attempt whose response is in text, which came from a group (Exposed) or from
// someone who is not served (Diverted). Its user is told through Options.Report.
func (f *Flow) Void(ctx context.Context, text string, why Verdict) error {
	if text = untype(text); !mayHoldResponse(text) {
		return nil
	}
	p := readPaste(text)
	answered, err := f.answeredBy(f.db.Read(ctx), &p)
	if err != nil || len(answered) == 0 || p.isLink() { // A link holds no code.
		return err
	}
	return f.db.Write(ctx, func(tx *storage.Tx) error {
		for _, a := range answered {
			if _, err := f.void(tx, a, why); err != nil {
				return err
			}
		}
		return nil
	})
}

// voidForeign is Void for a user's paste, and spares their own attempts. It returns "" if it answers nobody else's.
//
// Whoever approves a forwarded link tends to send its response to the bot. If it stayed
// valid, the link's owner would need only a glimpse of it to get into their account.
func (f *Flow) voidForeign(tx *storage.Tx, sender storage.UserID, p *paste) (verdict Verdict, err error) {
	answered, err := f.answeredBy(tx.Reader, p)
	answered = slices.DeleteFunc(answered, func(a *attempt) bool { return a.row.User == sender })
	switch {
	case err != nil || len(answered) == 0:
		return "", err
	case p.isLink():
		return ForeignLink, nil
	}
	verdict = Foreign
	for _, a := range answered {
		if a, err = f.void(tx, a, Diverted); err != nil {
			return "", err
		}
		if a.is(storage.AttemptExchanging, storage.AttemptCompleted) && a.spent(p.fields["code"]) {
			verdict = ForeignUsed
		}
	}
	return verdict, nil
}

// void retires an attempt if it is still pending, and returns it as it now stands.
func (f *Flow) void(tx *storage.Tx, seen *attempt, why Verdict) (*attempt, error) {
	a, err := decodeAttempt(tx.LockAttempt(seen.row.ID))
	if errors.Is(err, storage.ErrNotFound) { // Its user has been forgotten meanwhile.
		return seen, nil
	} else if err != nil || !a.pending(f.o.Now()) {
		return a, err
	}
	c, err := a.reject(tx, why, "")
	if err != nil {
		return nil, err
	}
	return a, f.o.Report(tx, a.row.User, c)
}

// answeredBy finds the attempts, whoever's they are, whose state or short code is in a paste.
func (f *Flow) answeredBy(r storage.Reader, p *paste) (answered []*attempt, err error) {
	for _, state := range union(p.states, []string{p.fields["state"]}) { // The field has been unwrapped.
		a, err := decodeAttempt(r.Attempt(digest(state)))
		if err == nil {
			answered = append(answered, a)
		} else if !errors.Is(err, storage.ErrNotFound) {
			return nil, err
		}
	}
	if p.short.digits == nil || f.o.Config().PublicURL == "" {
		return answered, nil
	}
	open, err := decodeAttempts(r.OpenAttempts(string(Callback)))
	if err != nil {
		return nil, err
	}
	showing := slices.DeleteFunc(open, func(a *attempt) bool { return p.short.shownBy(a) == nil })
	return append(answered, showing...), nil
}
