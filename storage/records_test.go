package storage_test

import (
	"errors"
	"testing"
	"time"

	"valet/internal/kv"
	"valet/internal/secret"
	"valet/storage"
	"valet/storage/storagetest"
)

func TestRecordsAreKeptApartAndOutliveARotation(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	record := func(address, name, value string) kv.Record {
		return kv.Record{Key: kv.Key{Kind: "session", Address: address, Name: name}, Value: []byte(value)}
	}
	brief := record("+15550100002", "0", "brief")
	brief.Expires = now
	check(t, r.Records("telegram").Put(ctx, record("+15550100001", "0", "another channel's")))
	check(t, r.Records("whatsapp").Put(ctx, brief, record("+15550100001", "0", "old"), record("+15550100001", "1", "laptop"),
		record("+15550100001", "2", "unlinked")))
	check(t, r.Records("whatsapp").Put(ctx, record("+15550100001", "0", private), kv.Record{Key: record("+15550100001", "2", "").Key}))
	equal(t, r.onDisk([]byte(private)) || r.onDisk([]byte("15550100001")), false)
	equal(t, r.count(`channel_records WHERE person = '`+secret.Fingerprint([]byte("+15550100001"))+`'`), 0)

	r.stop()
	equal(t, must(storage.RotateKey(ctx, r.options)).Unreadable, 0)
	r = r.start()
	records := r.Records("whatsapp")
	equal(t, must(records.List(ctx, "session", "+15550100001")), map[string][]byte{"0": []byte(private), "1": []byte("laptop")})
	equal(t, must(records.Get(ctx, brief.Key)), brief.Value)
	check(t, r.Prune(ctx, now.Add(time.Second), storage.Retention{}))
	storagetest.Damage(t, r.options, "channel_records", "name = '1'")
	equal(t, must(records.All(ctx, "session")), [][]byte{[]byte(private)})
	check(t, records.Clear(ctx))
	equal(t, r.count("channel_records"), 1)
}

func TestWhatAChannelKeepsAboutAUserGoesWithThem(t *testing.T) {
	for name, end := range map[string]func(*rig, storage.User){
		"removed": func(r *rig, user storage.User) {
			r.write(func(tx *storage.Tx) error { return tx.RemoveUser(user, now) })
		},
		"forgotten": func(r *rig, user storage.User) {
			r.write(func(tx *storage.Tx) error {
				return errors.Join(tx.AddOutgoing(user.ID, "goodbye", nil, now), tx.ForgetUser(user.ID), tx.DropForgotten(user.ID))
			})
			equal(t, r.count("channel_records"), 3) // The goodbye needs them.
			goodbye := must(r.read().Outbox(user.ID, 1))[0]
			r.write(func(tx *storage.Tx) error { return errors.Join(tx.RemoveOutgoing(goodbye), tx.DropForgotten(user.ID)) })
		},
		"forgotten with no goodbye": func(r *rig, user storage.User) {
			r.write(func(tx *storage.Tx) error { return tx.ForgetUser(user.ID) })
			check(t, r.Prune(t.Context(), time.Now(), storage.Retention{}))
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, ctx := newRig(t), t.Context()
			user := storage.User{ID: r.user("net:900001@lid"), Address: "net:900001@lid", Alias: "net:+15550100001"}
			r.write(func(tx *storage.Tx) error { return tx.DescribeUser(user) })
			note := func(address string) string { return "question/" + secret.Fingerprint([]byte(address)) }
			kept := map[string]bool{"900001@lid": false, "+15550100001": false, "900002@lid": true}
			for address := range kept {
				check(t, r.Records("net").Put(ctx, kv.Record{Key: kv.Key{Kind: "session", Address: address}, Value: []byte("x")}))
				check(t, r.Memory("net").Remember(ctx, note(address), []byte("x")))
			}
			end(r, user)
			for address, want := range kept {
				equal(t, must(r.Records("net").Get(ctx, kv.Key{Kind: "session", Address: address})) != nil, want)
				equal(t, must(r.Memory("net").Recall(ctx, note(address))) != nil, want)
			}
		})
	}
}
