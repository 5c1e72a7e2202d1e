package oauthflow

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"valet/storage"
)

// Verdict says what came of a response.
type Verdict string

// The verdicts. Completion.NeedsNewLink says whether one also ended the attempt.
const (
	SignedIn      Verdict = "signed_in"      // There is a new grant, which awaits verification.
	Incomplete    Verdict = "incomplete"     // Part of the response is missing; the attempt stays.
	Several       Verdict = "several"        // It holds more than one response; the attempts stay.
	LinkItself    Verdict = "link_itself"    // It is the link that the user should open; the attempt stays.
	Denied        Verdict = "denied"         // The user declined.
	NoAttempt     Verdict = "no_attempt"     // No sign-in is waiting for it.
	Superseded    Verdict = "superseded"     // A newer link replaced its own.
	Cancelled     Verdict = "cancelled"      // The user cancelled its link, or disconnected.
	Failed        Verdict = "failed"         // Its sign-in went wrong earlier, and the user has been told why.
	Exchanging    Verdict = "exchanging"     // Its code is with the issuer now. Only the callback page sees this.
	AlreadyUsed   Verdict = "already_used"   // Its code has been exchanged.
	LinkUsed      Verdict = "link_used"      // Another approval of the same link came first.
	Expired       Verdict = "expired"        // It came after the link's lifetime.
	WrongState    Verdict = "wrong_state"    // It answers no link of this user's.
	WrongIssuer   Verdict = "wrong_issuer"   // It is from another issuer, or does not say and should.
	WrongRedirect Verdict = "wrong_redirect" // It was delivered to another address.
	WrongCode     Verdict = "wrong_code"     // The callback page showed no such short code.
	NoCodeYet     Verdict = "no_code_yet"    // It has shown none at all; the attempt stays.
	CodeExpired   Verdict = "code_expired"   // The issuer refused the code, probably for its age.
	Refused       Verdict = "refused"        // The issuer said no; Detail is its error code.
	Unreachable   Verdict = "unreachable"    // The exchange got no answer, and may have spent the code.
	Interrupted   Verdict = "interrupted"    // A crash cut the exchange short.
	Exposed       Verdict = "exposed"        // It was seen in a group.
	Diverted      Verdict = "diverted"       // It was sent from another person's chat.
	Foreign       Verdict = "foreign"        // It answers another user's link, and is void.
	ForeignUsed   Verdict = "foreign_used"   // It answers another user's link, and they have used it.
	ForeignLink   Verdict = "foreign_link"   // It is another user's link.
)

// Newer is what has come after a link that is over.
type Newer string

// Besides "", for nothing that could be used.
const (
	NewerLink   Newer = "link"    // It is pending, and /connect would retire it.
	NewerSignIn Newer = "sign_in" // It is complete.
)

// Cause narrows a verdict down.
type Cause string

// The causes of Incomplete; and then one each of WrongCode, WrongIssuer and Refused.
const (
	CodeAlone    Cause = "code_alone"
	CutOff       Cause = "cut_off"
	NoCode       Cause = "no_code"
	NoState      Cause = "no_state"
	NoRedirect   Cause = "no_redirect"
	DigitMissing Cause = "digit_missing"
	TooManyCodes Cause = "too_many_codes"
	NoIssuer     Cause = "no_issuer"
	TokenAddress Cause = "token_address"
)

// Completion is the outcome of a response. It holds no secret.
type Completion struct {
	Verdict      Verdict `json:"verdict"`
	Server       string  `json:"server,omitempty"`
	Resume       []byte  `json:"resume,omitempty"` // Set with SignedIn, Denied and NeedsNewLink.
	Cause        Cause   `json:"cause,omitempty"`
	Detail       string  `json:"detail,omitempty"` // The issuer's HTTP status or error code, which is safe to show.
	Said         string  `json:"said,omitempty"`   // The issuer's error_description: foreign text.
	Newer        Newer   `json:"newer,omitempty"`
	NeedsNewLink bool    `json:"needs_new_link,omitempty"` // The attempt is over, and one fresh link is due.
	NeedsAdmin   bool    `json:"needs_admin,omitempty"`    // No link will work until the admin changes a setting.
}

// reject retires an attempt in favour of a fresh link.
func (a *attempt) reject(tx *storage.Tx, verdict Verdict, cause Cause) (Completion, error) {
	c := Completion{Verdict: verdict, Server: a.row.Server, Resume: a.Resume, Cause: cause, NeedsNewLink: true}
	if verdict == Expired {
		return c, a.retire(tx, Expired)
	}
	return c, a.retire(tx, Failed)
}

// report describes an attempt without changing it.
func (a *attempt) report(verdict Verdict, cause Cause) Completion {
	return Completion{Verdict: verdict, Server: a.row.Server, Cause: cause}
}

// judge weighs a paste against its sender's attempts, newest first, and records the consequences.
// foreign is the verdict of voidForeign. If the code may be exchanged it returns the attempt, claimed, instead.
func judge(
	tx *storage.Tx, attempts []*attempt, p *paste, foreign Verdict, now time.Time,
) (c Completion, claimed *attempt, err error) {
	a := p.match(attempts)
	issuer, failure, code := p.fields["iss"], p.fields["error"], p.fields["code"]
	switch pending := pendingOf(attempts, now); {
	case a == nil && foreign != "" && len(pending) > 0:
		return Completion{Verdict: foreign, Newer: NewerLink}, nil, nil
	case a == nil && foreign != "":
		return Completion{Verdict: foreign}, nil, nil
	case a == nil:
		c, err = judgeStray(tx, pending, p)
		return c, nil, err
	case !a.pending(now):
		c, err = a.judgeOver(tx, attempts, code, now)
		return c, nil, err
	}

	switch gap := p.gap(a); {
	case p.isLink():
		c = a.report(LinkItself, "")
	case p.ambiguous:
		c = a.report(Several, "")
	case gap != "":
		c = a.report(Incomplete, gap)
	case issuer == "" && a.RequireIssuer && failure == "":
		c, err = a.reject(tx, WrongIssuer, NoIssuer)
	case a.rulesOut(issuer):
		c, err = a.reject(tx, WrongIssuer, "")
	case failure != "":
		c, err = a.judgeFailure(tx, p)
	case !p.returnsTo(a):
		c, err = a.reject(tx, WrongRedirect, "")
	default:
		return Completion{}, a, a.claim(tx, code, now)
	}
	return c, nil, err
}

// rulesOut reports whether a response names another issuer than the attempt's.
func (a *attempt) rulesOut(issuer string) bool {
	return issuer != "" && !issuerFits(a.Authority.Issuer, issuer)
}

// claim commits an attempt to one code, and forgets any others that the callback page has seen.
func (a *attempt) claim(tx *storage.Tx, code string, now time.Time) error {
	a.row.Status, a.Spent = storage.AttemptExchanging, digest(code)
	a.row.ExpiresAt = now.Add(attemptLife) // The sweep must not expire it now.
	a.Arrivals = slices.DeleteFunc(a.Arrivals, func(came arrival) bool { return came.Code.Reveal() != code })
	return a.save(tx)
}

// match finds the attempt that a paste answers. A short code is replaced by the response that it stands for.
func (p *paste) match(attempts []*attempt) *attempt {
	if state := p.fields["state"]; state != "" {
		id := digest(state)
		return first(attempts, func(a *attempt) bool { return a.row.ID == id })
	}
	for _, a := range attempts {
		if came := p.short.shownBy(a); came != nil {
			fields := map[string]string{"code": came.Code.Reveal(), "iss": came.Issuer, "redirect_uri": a.Redirect}
			*p = paste{fields: fields}
			return a
		}
	}
	return nil
}

// gap says what the paste lacks, or "" if the paste can be judged.
func (p *paste) gap(a *attempt) Cause {
	state := p.fields["state"]
	switch {
	case p.lone:
		return CodeAlone
	case p.fields["error"] != "":
		return ""
	case p.cut, p.endsWithinIssuer(a), len(state) < stateLength && strings.HasPrefix(state, statePrefix),
		p.last == "state" && strings.HasPrefix(statePrefix, state):
		return CutOff
	case p.fields["code"] == "":
		return NoCode
	case p.fields["redirect_uri"] == "" && p.address == "":
		return NoRedirect
	}
	return ""
}

// over says why an attempt is no longer pending to someone who holds code, and what has come after it.
func (a *attempt) over(attempts []*attempt, code string, now time.Time) Completion {
	c := a.report(Expired, "")
	switch {
	case a.is(storage.AttemptRetired):
		c.Verdict = cmp.Or(a.Ended, Failed)
	case !a.is(storage.AttemptExchanging, storage.AttemptCompleted):
	case !a.spent(code):
		c.Verdict = LinkUsed
	case a.is(storage.AttemptExchanging):
		c.Verdict = Exchanging
	default:
		c.Verdict = AlreadyUsed
	}
	switch newest := first(attempts, func(other *attempt) bool { return other.row.Server == a.row.Server }); {
	case newest == nil || newest.row.ID == a.row.ID:
	case newest.pending(now):
		c.Newer = NewerLink
	case newest.is(storage.AttemptCompleted):
		c.Newer = NewerSignIn
	}
	return c
}

// spent reports whether code may be the one that was exchanged. A short code stands for "" by then.
func (a *attempt) spent(code string) bool {
	return code == "" || a.Spent == "" || a.Spent == digest(code)
}

// judgeOver deals with a paste whose attempt is no longer pending.
func (a *attempt) judgeOver(tx *storage.Tx, attempts []*attempt, code string, now time.Time) (Completion, error) {
	c := a.over(attempts, code, now)
	if a.is(storage.AttemptExchanging) { // The lease on exchanges is ours, so whoever claimed it has died.
		c.Verdict = Interrupted
	}
	switch {
	case a.is(storage.AttemptCompleted, storage.AttemptRetired):
		return c, nil
	case c.Newer != "":
		return c, a.retire(tx, Superseded)
	}
	return a.reject(tx, c.Verdict, "")
}

// judgeFailure ends an attempt whose user has pasted the issuer's error.
func (a *attempt) judgeFailure(tx *storage.Tx, p *paste) (Completion, error) {
	failure := a.failure(p.fields["error"], p.fields["error_description"])
	if err := a.learnFrom(tx, failure); err != nil {
		return Completion{}, err
	}
	c, err := a.reject(tx, failure.Verdict, "")
	c.Detail, c.Said, c.NeedsNewLink = failure.Detail, failure.Said, failure.Verdict != Denied
	return c, err
}

// failure reads an error that the issuer sent through the browser.
func (a *attempt) failure(code, description string) Completion {
	c := Completion{Verdict: Refused, Server: a.row.Server, Detail: errorCode(code), Said: a.scrub(description, "")}
	if c.Detail == "access_denied" {
		c.Verdict, c.Detail = Denied, ""
	}
	return c
}

// learnFrom keeps the next link from meeting the same failure. The caller saves the attempt.
func (a *attempt) learnFrom(tx *storage.Tx, failure Completion) error {
	a.Challenge = nil
	return a.forgetRefusedClient(tx, &issuerError{code: failure.Detail})
}

func (a *attempt) forgetRefusedClient(tx *storage.Tx, r *issuerError) error {
	if !clientRefused(r) {
		return nil
	}
	return forgetClient(tx, a.Authority.Client)
}
