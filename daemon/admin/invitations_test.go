package admin

import (
	"strings"
	"testing"
	"time"

	"valet/storage"
	"valet/storage/storagetest"
)

func TestACancelledInvitationLetsNobodyIn(t *testing.T) {
	s := newService(t, "")
	invite := func() Invitation { return must(s.Invite(t.Context(), Terms{}, time.Hour)) }
	byID, byCode, kept := invite(), invite(), invite()
	must(s.Uninvite(t.Context(), strings.ToUpper(byID.ID)))
	must(s.Uninvite(t.Context(), " "+strings.ToLower(byCode.Code)))
	if open := must(s.Invitations(t.Context())); len(open) != 1 || open[0].ID != kept.ID || open[0].Code != "" {
		t.Errorf("open are %+v", open)
	}
	storagetest.Write(t, s.DB, func(tx *storage.Tx) error {
		for code, works := range map[string]bool{byID.Code: false, byCode.Code: false, kept.Code: true} {
			if member := must(tx.TakeInvitation(code, time.Now())); (member != nil) != works {
				t.Errorf("%s gives %v", code, member)
			}
		}
		return nil
	})
}
