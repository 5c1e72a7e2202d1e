package oauthflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"valet/storage"
)

const (
	maxArrivalBytes = 8 << 10
	// Anyone who has seen the link can bring made-up responses, so an attempt keeps several,
	// and under a flood both its earliest and its latest. Reloading the page brings one back.
	maxArrivals = 32
)

// arrival is a response that reached the callback page, and the short code that stands for it.
type arrival struct {
	Short  string
	Code   stored
	Issuer string
}

// Arrival is what the callback page shows: a short code, or else the Completion that says why there is none.
type Arrival struct {
	Completion
	User      storage.UserID
	ShortCode string // As the user must send it.
}

// Arrive takes the response that a browser brought to the callback page. Anyone who has seen the link
// can make one up, so it neither completes nor ends the attempt: it sets a code aside for the attempt's
// own user to claim, or tells them of the issuer's error.
func (f *Flow) Arrive(ctx context.Context, query url.Values) (Arrival, error) {
	a, err := decodeAttempt(f.db.Read(ctx).Attempt(digest(query.Get("state"))))
	if errors.Is(err, storage.ErrNotFound) || err == nil && Route(a.row.Route) != Callback {
		return Arrival{Completion: Completion{Verdict: NoAttempt}}, nil
	} else if err != nil {
		return Arrival{}, fmt.Errorf("load the attempt: %w", err)
	}

	code, issuer, failure := query.Get("code"), query.Get("iss"), query.Get("error")
	shown := Arrival{User: a.row.User}
	switch now := f.o.Now(); {
	case !a.pending(now):
		var attempts []*attempt
		attempts, err = decodeAttempts(f.db.Read(ctx).Attempts(a.row.User))
		shown.Completion = a.over(attempts, cmp.Or(code, "no code"), now)
	case failure != "" && !a.rulesOut(issuer):
		shown.Completion = a.failure(failure, query.Get("error_description"))
		err = f.reportFailure(ctx, a, shown.Completion)
	case code == "" || len(code)+len(issuer) > maxArrivalBytes:
		shown.Completion = a.report(Incomplete, NoCode)
	default:
		came := arrival{a.shortCodeFor(code, issuer), newStored(code), issuer}
		shown.Server, shown.ShortCode = a.row.Server, shortPrefix+"-"+came.Short[:4]+"-"+came.Short[4:]
		err = f.setAside(ctx, a, came)
	}
	if errors.Is(err, errOver) {
		return f.Arrive(ctx, query) // It has ended since we looked, for good.
	}
	return shown, err
}

var errOver = errors.New("the attempt is no longer pending")

// amend changes a pending attempt if that is needed. It asks before taking the lock too, so a reload writes nothing.
func (f *Flow) amend(
	ctx context.Context, seen *attempt, needed func(*attempt) bool, change func(*storage.Tx, *attempt) error,
) error {
	if !needed(seen) {
		return nil
	}
	return f.db.Write(ctx, func(tx *storage.Tx) error {
		a, err := decodeAttempt(tx.LockAttempt(seen.row.ID))
		switch {
		case err != nil:
			return err
		case !a.pending(f.o.Now()):
			return errOver
		case !needed(a):
			return nil
		}
		if err := change(tx, a); err != nil {
			return err
		}
		return a.save(tx)
	})
}

// reportFailure tells the attempt's user of one decline and one refusal at most.
func (f *Flow) reportFailure(ctx context.Context, seen *attempt, failure Completion) error {
	unreported := func(a *attempt) bool { return !slices.Contains(a.Reported, failure.Verdict) }
	return f.amend(ctx, seen, unreported, func(tx *storage.Tx, a *attempt) error {
		a.Reported = append(a.Reported, failure.Verdict)
		if err := a.learnFrom(tx, failure); err != nil {
			return err
		}
		c, err := f.review(tx, failure)
		if err != nil {
			return err
		}
		return f.o.Report(tx, a.row.User, c)
	})
}

func (f *Flow) setAside(ctx context.Context, seen *attempt, came arrival) error {
	unknown := func(a *attempt) bool { return shortCode{digits: []string{came.Short}}.shownBy(a) == nil }
	return f.amend(ctx, seen, unknown, func(_ *storage.Tx, a *attempt) error {
		if len(a.Arrivals) == maxArrivals {
			a.Arrivals = slices.Delete(a.Arrivals, maxArrivals/2, maxArrivals/2+1)
		}
		a.Arrivals = append(a.Arrivals, came)
		return nil
	})
}
