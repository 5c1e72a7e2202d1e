package admin

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"valet/storage"
	"valet/storage/storagetest"
)

func TestTheStatusHasTodaysTokensAndAUserThirtyDays(t *testing.T) {
	s := newService(t, "")
	user := must(s.DB.Read(t.Context()).User(storagetest.AddUser(t, s.DB, "console:a")))
	storagetest.Write(t, s.DB, func(tx *storage.Tx) (err error) {
		for _, daysAgo := range []int{0, 20, 40} {
			used := storage.Tokens{Input: 1, Cached: 10, Output: 100}
			err = errors.Join(err, tx.AddTokens(user, time.Now().AddDate(0, 0, -daysAgo), used))
		}
		return err
	})
	for want, got := range map[string][]byte{
		`"tokens_today":{"input":1,"cached":10,"output":100}`:   must(json.Marshal(must(s.Status(t.Context())))),
		`"tokens_30_days":{"input":2,"cached":20,"output":200}`: must(json.Marshal(must(s.Users(t.Context(), "", 0)))),
	} {
		if !strings.Contains(string(got), want) {
			t.Errorf("%s lacks %s", got, want)
		}
	}
}
