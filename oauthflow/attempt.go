package oauthflow

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"valet/storage"
)

// attemptLife is how long a link may be used.
const attemptLife = 15 * time.Minute

// attempt is a stored sign-in. Its exported fields are the sealed body of its row.
type attempt struct {
	row storage.Attempt

	StartedAt     time.Time
	Authority     authority
	Redirect      string
	AdminPage     bool `json:",omitzero"` // Redirect is the top-level return_page.
	RequireIssuer bool
	Verifier      stored
	Scopes        []string
	StepUp        bool
	Challenge     []string // What prompted it; a link that replaces this one answers the same.
	Resume        []byte   // Kept until a sign-in completes or the user cancels, for the next link to take up.

	Arrivals   []arrival
	WrongCodes int
	Reported   []Verdict `json:",omitzero"` // The errors at the callback page that the user has been told of.
	Spent      string    `json:",omitzero"` // The digest of the code that went to the issuer.
	Ended      Verdict   `json:",omitzero"` // Superseded, Cancelled or Expired, if that is what ended it.
}

func decodeAttempt(row storage.Attempt, err error) (*attempt, error) {
	if err != nil {
		return nil, err
	}
	a := &attempt{row: row}
	return a, json.Unmarshal(row.Body, a)
}

func decodeAttempts(rows []storage.Attempt, err error) ([]*attempt, error) {
	all := make([]*attempt, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		all[i], err = decodeAttempt(rows[i], nil)
	}
	return all, err
}

func (a *attempt) encode() (row storage.Attempt, err error) {
	row = a.row
	row.Body, err = json.Marshal(a)
	return row, err
}

func (a *attempt) save(tx *storage.Tx) error {
	row, err := a.encode()
	if err != nil {
		return err
	}
	return tx.UpdateAttempt(row)
}

// end gives an attempt its last status and erases its secrets.
func (a *attempt) end(tx *storage.Tx, status storage.AttemptStatus) error {
	a.row.Status = status
	a.Verifier, a.Authority.Client.Secret = stored{}, stored{}
	for i := range a.Arrivals {
		a.Arrivals[i].Code = stored{}
	}
	return a.save(tx)
}

// retire ends an attempt that did not complete. One that had ended already keeps its reason.
func (a *attempt) retire(tx *storage.Tx, why Verdict) error {
	if a.is(storage.AttemptExpired) {
		a.Ended = Expired
	} else if !a.is(storage.AttemptRetired) {
		a.Ended = why
	}
	return a.end(tx, storage.AttemptRetired)
}

func (a *attempt) is(statuses ...storage.AttemptStatus) bool {
	return slices.Contains(statuses, a.row.Status)
}

// pending reports whether the user can still complete the attempt.
func (a *attempt) pending(now time.Time) bool {
	return a.is(storage.AttemptAwaitingUser) && now.Before(a.row.ExpiresAt)
}

// first returns the first of attempts that fits, or nil.
func first(attempts []*attempt, fits func(*attempt) bool) *attempt {
	if i := slices.IndexFunc(attempts, fits); i >= 0 {
		return attempts[i]
	}
	return nil
}

func pendingOf(attempts []*attempt, now time.Time) []*attempt {
	return slices.DeleteFunc(slices.Clone(attempts), func(a *attempt) bool { return !a.pending(now) })
}

func atServer(attempts []*attempt, server string) []*attempt {
	return slices.DeleteFunc(slices.Clone(attempts), func(a *attempt) bool { return a.row.Server != server })
}

// PendingSignIn is a link that awaits its response.
type PendingSignIn struct {
	Server     string
	ExpiresAt  time.Time
	Unfinished int  // How many links in a row went unfinished before it.
	Approved   bool // The callback page has shown a short code. On other routes we cannot know.
}

// Pending lists a user's pending sign-ins, newest first.
func (f *Flow) Pending(ctx context.Context, user storage.UserID) ([]PendingSignIn, error) {
	attempts, err := decodeAttempts(f.db.Read(ctx).Attempts(user))
	if err != nil {
		return nil, fmt.Errorf("load attempts: %w", err)
	}
	var pending []PendingSignIn
	for i, a := range attempts {
		if !a.pending(f.o.Now()) {
			continue
		}
		earlier := atServer(attempts[i+1:], a.row.Server)
		unfinished := slices.IndexFunc(earlier, func(a *attempt) bool { return a.is(storage.AttemptCompleted) })
		if unfinished < 0 {
			unfinished = len(earlier)
		}
		pending = append(pending, PendingSignIn{a.row.Server, a.row.ExpiresAt, unfinished, len(a.Arrivals) > 0})
	}
	return pending, nil
}

// HoldsRequest reports whether a request of the user's waits for a sign-in, even one whose link is over.
func (f *Flow) HoldsRequest(ctx context.Context, user storage.UserID) (bool, error) {
	attempts, err := decodeAttempts(f.db.Read(ctx).Attempts(user))
	return err == nil && first(attempts, func(a *attempt) bool { return a.Resume != nil }) != nil, err
}

// Cancel retires a user's pending attempts, and drops the requests that wait for a sign-in.
func (f *Flow) Cancel(tx *storage.Tx, user storage.UserID) error {
	attempts, err := decodeAttempts(tx.LockAttempts(user))
	if err != nil {
		return err
	}
	return withdraw(tx, attempts, Cancelled, storage.AttemptAwaitingUser)
}

// withdraw retires the attempts with one of statuses. Neither they nor those that have ended
// leave anything for a later link to take up.
func withdraw(tx *storage.Tx, attempts []*attempt, why Verdict, statuses ...storage.AttemptStatus) error {
	for _, a := range attempts {
		leftOver := a.is(storage.AttemptRetired) && (a.Resume != nil || a.Challenge != nil)
		if a.is(statuses...) || a.is(storage.AttemptExpired) || leftOver {
			a.Resume, a.Challenge = nil, nil
			if err := a.retire(tx, why); err != nil {
				return err
			}
		}
	}
	return nil
}

// sweepAttempts erases the secrets of attempts whose time is up, and deletes old ones.
func (f *Flow) sweepAttempts(ctx context.Context, now time.Time) error {
	before := now.Add(-max(f.o.Config().Retention.Attempts, rateWindow-attemptLife)) // The hourly limit counts rows.
	if due, err := f.db.Read(ctx).AttemptsDue(now, before); err != nil || !due {
		return err
	}
	return f.db.Write(ctx, func(tx *storage.Tx) error {
		lapsed, err := decodeAttempts(tx.LapsedAttempts(now))
		if err != nil {
			return err
		}
		for _, a := range lapsed {
			if err := a.end(tx, storage.AttemptExpired); err != nil {
				return err
			}
		}
		return tx.PruneAttempts(before)
	})
}
