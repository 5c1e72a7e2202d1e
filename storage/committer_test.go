package storage

import (
	"testing"
	"testing/synctest"
)

func TestAHurriedWriteWaitsWithoutSpinning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, hurry := &committer{busy: true}, make(chan struct{})
		close(hurry)
		go func() { _ = c.do(nil, hurry) }()

		synctest.Wait() // It would never return beside a writer that spins.

		if c.queue[0].unhurried {
			t.Error("the write is still waiting for a commit to share")
		}
		c.queue[0].wake <- false
	})
}
