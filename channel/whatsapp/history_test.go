package whatsapp

import (
	"bytes"
	"context"
	"testing"

	"valet/channel/channeltest"
	"valet/channel/whatsapp/whatsapptest"
)

func TestAReplyCarriesTheTokenFromTheFirstSync(t *testing.T) {
	for name, prepare := range map[string]func(*whatsapptest.Server){
		"inline": func(*whatsapptest.Server) {}, "as a file": (*whatsapptest.Server).UploadHistory,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			prepare(r.server)
			r.alice.RequireToken()
			r.start(nil)
			r.scan()
			r.eventually(func() bool {
				pending, err := r.options.Records.All(t.Context(), historyKind)
				return err == nil && len(pending) == 0
			})
			r.restart(nil)
			r.check(r.answer(r.hear(r.alice.Say("hello")), channeltest.Reply("hi")))
			r.reads(r.alice, "hi")

			for _, value := range r.everyRecord() {
				if bytes.Contains(value, []byte(whatsapptest.OldMessage)) {
					t.Error("a message from the first sync was kept")
				}
			}
		})
	}
}

// everyRecord opens all that the channel has stored.
func (r *rig) everyRecord() (values [][]byte) {
	kinds, err := r.sql().Query(`SELECT DISTINCT kind FROM channel_records`)
	r.check(err)
	defer kinds.Close()
	for kinds.Next() {
		var kind string
		r.check(kinds.Scan(&kind))
		all, err := r.options.Records.All(context.Background(), kind)
		r.check(err)
		values = append(values, all...)
	}
	r.check(kinds.Err())
	return values
}
