package conversation

import (
	"testing"

	"valet/storage"
	"valet/storage/storagetest"
)

func TestATokenCountsNameCannotBeWorkedOutFromTheAddress(t *testing.T) {
	var names [2]string
	for i := range names {
		w := newWorld(t, "model: {base_url: $MODEL, name: scripted}\n")
		play(w, "! connect alice\n! model says Hello.\nalice> Hello\n")
		pool, _ := storagetest.SQL(t, w.storage, storage.RecordsFile)
		t.Cleanup(func() { _ = pool.Close() })
		if err := pool.QueryRow(`SELECT id FROM model_usage`).Scan(&names[i]); err != nil {
			t.Fatal(err)
		}
	}
	if names[0] == names[1] {
		t.Errorf("two bots both keep the same day's count under %s", names[0])
	}
}
