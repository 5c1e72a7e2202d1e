package whatsapp

import (
	"bytes"
	"testing"

	"valet/channel/channeltest"
	"valet/channel/whatsapp/whatsapptest"
	"valet/storage"
	"valet/storage/storagetest"
)

func (r *rig) deleteUser(person *whatsapptest.Person) {
	address := Name + ":" + person.Address()
	user := storage.User{ID: storagetest.AddUser(r.TB, r.db, address), Address: address, Alias: Name + ":" + person.Number()}
	storagetest.Write(r.TB, r.db, func(tx *storage.Tx) error { return tx.DescribeUser(user) })
	storagetest.Write(r.TB, r.db, func(tx *storage.Tx) error { return tx.DeleteUser(user.ID) })
}

// people counts the addresses that have records.
func (r *rig) people() (count int) {
	r.check(r.sql().QueryRow(`SELECT count(DISTINCT person) FROM channel_records`).Scan(&count))
	return count
}

func TestNothingStaysOfADeletedUserAndTheyCanWriteAgain(t *testing.T) {
	r := paired(t)
	before := r.people()
	r.alice.RequireToken()
	r.alice.GiveToken()
	r.sent(r.alice.SetTimer(day))
	r.hear(r.alice.SayInGroup("hello all"))
	r.alice.LinkLaptop()
	hello := r.hear(r.alice.Say("hello"))
	r.check(r.answer(hello, channeltest.Reply("hi")))
	r.reads(r.alice, "hi")
	r.hear(r.alice.Say("in the session that is now settled"))
	r.await(r.server.WaitAcknowledged)
	r.alice.SetFault(whatsapptest.Lossy)
	r.check(r.answer(hello, channeltest.Reply("unconfirmed")))
	r.alice.SetFault(whatsapptest.NoFault)
	r.stop()

	r.deleteUser(r.alice)
	if after := r.people(); after != before {
		t.Errorf("%d addresses have records, and %d had before she wrote", after, before)
	}
	for _, value := range r.everyRecord() {
		if bytes.Contains(value, []byte(r.alice.Number()[1:])) || bytes.Contains(value, []byte("900000000001")) {
			t.Errorf("a record still names her: %q", value)
		}
	}
	r.start(nil)
	if again := r.hear(r.alice.Say("I am back")); again.Identity != hello.Identity || again.Alias != hello.Alias {
		t.Errorf("she is back as %+v", again)
	}
}

func TestTheLinkOutlastsItsOwnersRecords(t *testing.T) {
	r := paired(t)
	before := r.people()
	r.deleteUser(r.server.Owner)
	if after := r.people(); after != before {
		t.Errorf("the records of %d of the link's own addresses went", before-after)
	}
	r.check(r.answer(r.hear(r.server.Owner.Say("/help")), channeltest.Reply("still linked")))
	r.reads(r.server.Owner, "still linked")
}
