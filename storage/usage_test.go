package storage_test

import (
	"testing"

	"valet/storage"
)

func TestTokensCountForADayAndForThirty(t *testing.T) {
	r := newRig(t).addSpecimen()
	used, later := storage.Tokens{Input: 1, Cached: 20, Output: 300}, now.Add(30*day)
	twice := storage.Tokens{Input: 2, Cached: 40, Output: 600}
	r.write(func(tx *storage.Tx) error { return tx.AddTokens(aliceUser, now.Add(day), used) })
	for range 2 {
		r.write(func(tx *storage.Tx) error { return tx.AddTokens(aliceUser, later, used) })
	}
	equal(t, must(r.read().TokensOfDay(later)), twice)
	equal(t, must(r.read().TokensOfAddress("console:nobody", later)), storage.Tokens{})
	equal(t, must(r.read().TokensOfUser(alice, later)).Input, 3)
	equal(t, must(r.read().TokensOfUser(alice, later.Add(day))), twice)
	check(t, r.Prune(t.Context(), later.Add(2*day), storage.Retention{}))
	equal(t, r.count("model_usage"), 1)

	r.write(func(tx *storage.Tx) error { return tx.RemoveUser(aliceUser, later) })
	check(t, r.Prune(t.Context(), later, storage.Retention{}))
	equal(t, must(r.read().TokensOfUser(alice, later)), storage.Tokens{})
	equal(t, must(r.read().TokensOfAddress(aliceUser.Address, later)), twice)
	check(t, r.Prune(t.Context(), later.Add(day), storage.Retention{}))
	equal(t, r.count("model_usage"), 0)
}
