package oauthflow

import (
	"slices"

	"valet/storage"
)

const maxWrongCodes = 5

// judgeStray deals with a paste that answers nobody's attempt. Among its sender's pending
// attempts it ends only one that the paste itself singles out.
func judgeStray(tx *storage.Tx, pending []*attempt, p *paste) (Completion, error) {
	if len(pending) == 0 {
		return Completion{Verdict: NoAttempt}, nil
	}
	state, failure := p.fields["state"], p.fields["error"]
	if state == "" && (p.short.marked || p.short.alone || p.short.crowded) {
		return judgeWrongCode(tx, pending, p.short.digits[0])
	}

	a := pending[0]
	meant := slices.DeleteFunc(slices.Clone(pending), func(a *attempt) bool { return !p.mayAnswer(a) })
	if len(meant) > 0 {
		a = meant[0]
	}
	switch gap := p.gap(a); {
	case p.isLink():
		return a.report(LinkItself, ""), nil
	case p.ambiguous:
		return a.report(Several, ""), nil
	case gap != "":
		return a.report(Incomplete, gap), nil
	case state != "" && len(meant) == 1:
		return a.reject(tx, WrongState, "")
	case state != "":
		return Completion{Verdict: WrongState, Newer: NewerLink}, nil
	case failure != "" && len(meant) == 1: // Some return pages leave the state out of an error.
		return a.judgeFailure(tx, p)
	case failure != "":
		c := a.failure(failure, p.fields["error_description"])
		c.Server, c.Newer = "", NewerLink
		return c, nil
	}
	return a.report(Incomplete, NoState), nil
}

// mayAnswer reports whether nothing but its state sets the paste apart from a response to a.
func (p *paste) mayAnswer(a *attempt) bool {
	returned := p.fields["redirect_uri"] != "" || p.address != ""
	return !a.rulesOut(p.fields["iss"]) && (!returned || p.returnsTo(a))
}

// judgeWrongCode counts a guess against every attempt that it could have hit, but ends only
// the one whose code it resembles most. Until then the answer does not tell which that is.
func judgeWrongCode(tx *storage.Tx, pending []*attempt, digits string) (Completion, error) {
	if len(digits) < shortDigits {
		return Completion{Verdict: Incomplete, Cause: DigitMissing}, nil
	}
	shown := slices.DeleteFunc(pending, func(a *attempt) bool { return len(a.Arrivals) == 0 })
	if len(shown) == 0 {
		return Completion{Verdict: NoCodeYet}, nil
	}
	for _, a := range shown {
		a.WrongCodes++
		if err := a.save(tx); err != nil {
			return Completion{}, err
		}
	}
	meant := slices.MaxFunc(shown, func(a, b *attempt) int { return a.likeness(digits) - b.likeness(digits) })
	if meant.WrongCodes >= maxWrongCodes {
		return meant.reject(tx, WrongCode, TooManyCodes)
	}
	return Completion{Verdict: WrongCode}, nil
}

// likeness is the most digits that one of the attempt's short codes has in the same places.
func (a *attempt) likeness(digits string) (most int) {
	for _, came := range a.Arrivals {
		same := 0
		for i := range shortDigits {
			if came.Short[i] == digits[i] {
				same++
			}
		}
		most = max(most, same)
	}
	return most
}
