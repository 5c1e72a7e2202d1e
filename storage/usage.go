package storage

import (
	"fmt"
	"time"
)

// usageLife is how long a day's tokens count towards a user's.
const usageLife = 30 * 24 * time.Hour

// Tokens is a model's usage. Each token is in one of the counts.
type Tokens struct {
	Input  int `json:"input"`
	Cached int `json:"cached"` // Input that the provider read from its cache.
	Output int `json:"output"`
}

func dayEnd(now time.Time) int64 { return now.Truncate(24 * time.Hour).Add(24 * time.Hour).UnixMilli() }

func (r Reader) usageID(address string, now time.Time) string {
	return r.KeyedHash(fmt.Sprint("tokens ", address, " ", dayEnd(now)))
}

// AddTokens adds to what a user has used on the day of now.
func (tx *Tx) AddTokens(user User, now time.Time, used Tokens) error {
	return tx.exec(`INSERT INTO model_usage (id, user_id, day_ends_at, input_tokens, cached_tokens, output_tokens)
		VALUES ($1, (SELECT id FROM users WHERE id = $2), $3, $4, $5, $6)
		ON CONFLICT (id) DO UPDATE SET user_id = excluded.user_id,
		input_tokens = model_usage.input_tokens + excluded.input_tokens,
		cached_tokens = model_usage.cached_tokens + excluded.cached_tokens,
		output_tokens = model_usage.output_tokens + excluded.output_tokens`,
		tx.usageID(user.Address, now), int64(user.ID), dayEnd(now), used.Input, used.Cached, used.Output)
}

// TokensOfAddress returns the day's tokens of whoever has had an address.
func (r Reader) TokensOfAddress(address string, now time.Time) (Tokens, error) {
	return r.sumTokens(`id = $1`, r.usageID(address, now))
}

// TokensOfUser returns a user's tokens of the last 30 days, today included.
func (r Reader) TokensOfUser(user UserID, now time.Time) (Tokens, error) {
	return r.sumTokens(`user_id = $1 AND day_ends_at > $2`, int64(user), dayEnd(now.Add(-usageLife)))
}

// TokensOfDay returns everyone's tokens on the day of now.
func (r Reader) TokensOfDay(now time.Time) (Tokens, error) {
	return r.sumTokens(`day_ends_at = $1`, dayEnd(now))
}

func (r Reader) sumTokens(condition string, args ...any) (sum Tokens, err error) {
	err = r.row(`SELECT CAST(COALESCE(SUM(input_tokens), 0) AS BIGINT), CAST(COALESCE(SUM(cached_tokens), 0) AS BIGINT),
		CAST(COALESCE(SUM(output_tokens), 0) AS BIGINT) FROM model_usage WHERE `+condition, args...).
		Scan(&sum.Input, &sum.Cached, &sum.Output)
	return sum, err
}

// usageExpired is the condition for Prune: a count that has lost its user only serves that day's budget.
var usageExpired = fmt.Sprintf(`day_ends_at < $1 AND (user_id IS NULL OR day_ends_at + %d < $1)`,
	usageLife.Milliseconds())
