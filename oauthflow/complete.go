package oauthflow

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"valet/internal/sleep"
	"valet/storage"
)

// Finish passes a Completion on, in the transaction that ends the matter.
type Finish func(*storage.Tx, Completion) error

// Complete reads a user's paste and, if it answers one of their pending attempts, exchanges its code.
// An error means that finish did not commit, and that the call may be repeated; the code is never sent again.
func (f *Flow) Complete(ctx context.Context, user storage.UserID, text string, finish Finish) error {
	p := readPaste(untype(text))
	reviewAndFinish := func(tx *storage.Tx, c Completion) error {
		c, err := f.review(tx, c)
		if err != nil {
			return err
		}
		return finish(tx, c)
	}
	return f.underLease(ctx, "exchange/"+user.String(), func(ctx context.Context) error {
		var claimed *attempt
		err := f.db.Write(ctx, func(tx *storage.Tx) error {
			attempts, err := decodeAttempts(tx.LockAttempts(user))
			if err != nil {
				return err
			}
			foreign, err := f.voidForeign(tx, user, &p)
			if err != nil {
				return err
			}
			var c Completion
			if c, claimed, err = judge(tx, attempts, &p, foreign, f.o.Now()); err != nil || claimed != nil {
				return err
			}
			return reviewAndFinish(tx, c)
		})
		if err != nil || claimed == nil {
			return err
		}
		return f.exchange(ctx, claimed, p.fields["code"], reviewAndFinish)
	})
}

func (f *Flow) exchange(ctx context.Context, claimed *attempt, code string, finish Finish) error {
	tokens, failure := f.exchangeCode(ctx, claimed, code)
	if server := f.o.Config().Servers[claimed.row.Server]; server != nil {
		f.report(claimed.row.User, server, claimed.Authority, failure, remedy(failure, server.SignIn))
	}
	var made *connection
	var said string
	if r, answered := errors.AsType[*issuerError](failure); answered {
		said = claimed.scrub(r.description, code)
	}
	if failure == nil {
		made = newConnection(claimed, tokens)
	} else {
		f.o.Log.Warn("code exchange failed", "server", claimed.row.Server, "user", claimed.row.User, "error", failure,
			"description", said)
	}

	withdrawn := false
	save := func(tx *storage.Tx) error {
		a, err := decodeAttempt(tx.LockAttempt(claimed.row.ID))
		if err == nil && a.is(storage.AttemptCompleted) { // A commit that seemed to fail went through.
			return nil
		}
		withdrawn = errors.Is(err, storage.ErrNotFound) || err == nil && !a.is(storage.AttemptExchanging)
		if withdrawn {
			return finish(tx, claimed.report(Cancelled, ""))
		}
		if err != nil {
			return err
		}
		c, err := f.settle(tx, a, made, failure)
		if err != nil {
			return err
		}
		c.Said = said
		return finish(tx, c)
	}
	err := f.db.Write(ctx, save)
	for _, pause := range f.repeatPauses { // The code is spent, so the tokens exist only here.
		if err == nil || made == nil || !sleep.For(ctx, pause) {
			break
		}
		err = f.db.Write(ctx, save)
	}
	if withdrawn && made != nil { // The user disconnected meanwhile.
		f.revoke(ctx, made)
	}
	return err
}

// settleFailure ends an attempt whose exchange gave no tokens.
func (a *attempt) settleFailure(tx *storage.Tx, failure error) (Completion, error) {
	verdict, detail := Unreachable, ""
	switch r, answered := errors.AsType[*issuerError](failure); {
	case misaddressed(failure):
		return a.reject(tx, Refused, TokenAddress)
	case !answered:
	case !isRefusal(r):
		detail = r.Error()
	case codeExpired(r):
		verdict, detail = CodeExpired, r.code
	default:
		verdict, detail = Refused, r.code
		if err := a.forgetRefusedClient(tx, r); err != nil {
			return Completion{}, err
		}
	}
	c, err := a.reject(tx, verdict, "")
	c.Detail = detail
	return c, err
}

// settle ends an attempt by the outcome of its exchange.
func (f *Flow) settle(tx *storage.Tx, a *attempt, made *connection, failure error) (Completion, error) {
	if failure != nil {
		return a.settleFailure(tx, failure)
	}
	if err := f.add(tx, made); err != nil {
		return Completion{}, err
	}
	c := Completion{Verdict: SignedIn, Server: a.row.Server, Resume: a.Resume}
	a.Resume = nil
	return c, a.end(tx, storage.AttemptCompleted)
}

// codeExpired reports whether an issuer refused the code itself. Its state, redirect URI and verifier
// are known to be right, and we send it only once, so its age is the likely cause.
// Slack says invalid_code, and GitHub bad_verification_code.
func codeExpired(r *issuerError) bool {
	return refused(r, "invalid_grant", "invalid_code", "bad_verification_code")
}

// scrub makes an issuer's error_description fit to store and show: some repeat what they were sent.
func (a *attempt) scrub(description, code string) string {
	for _, secret := range []string{code, a.Verifier.Reveal(), a.Authority.Client.Secret.Reveal()} {
		if secret != "" {
			description = strings.NewReplacer(secret, "…", url.QueryEscape(secret), "…").Replace(description)
		}
	}
	description = randomPattern.ReplaceAllStringFunc(description, func(word string) string {
		if strings.ContainsFunc(word, unicode.IsDigit) {
			return "…"
		}
		return word
	})
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(description), " "))
}
