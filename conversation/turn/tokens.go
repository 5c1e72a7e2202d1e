package turn

import (
	"context"
	"fmt"

	"valet/conversation/assistant/llm"
	"valet/conversation/phrase"
	"valet/storage"
)

// TokensToday returns what the user has spent on the model today. It fails if their budget is zero.
func (t *Turn) TokensToday(ctx context.Context) (llm.Usage, error) {
	if !t.MaySpend(llm.Usage{}) {
		return llm.Usage{}, phrase.ModelTurnedOff.Then(phrase.CommandsStillWork).Err()
	}
	// By the address and the day in UTC, so that neither /forget nor another time zone buys a second budget.
	spent, err := t.Store.Read(ctx).TokensOfAddress(t.User.Address, t.Now())
	if err != nil {
		return llm.Usage{}, fmt.Errorf("load today's tokens: %w", err)
	}
	return llm.Usage(spent), nil
}

// Charge adds to the user's tokens for the day, when the turn commits.
func (t *Turn) Charge(used llm.Usage) {
	if now := t.Now(); used != (llm.Usage{}) {
		t.Store.Stage(func(tx *storage.Tx) error { return tx.AddTokens(t.User, now, storage.Tokens(used)) })
	}
}

// MaySpend reports whether a day's usage leaves any of the user's budget.
func (t *Turn) MaySpend(spent llm.Usage) bool {
	return spent.Charged() < t.Rights.DailyTokens(t.Settings.Model)
}
