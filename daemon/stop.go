package daemon

import (
	"context"
	"errors"
	"time"
)

const (
	// stopTime covers the 10 s that running turns are given, and closing down after them.
	stopTime = 15 * time.Second
	// rotationTime is how much longer a stop waits for an issuer that may have spent a code or a refresh token.
	rotationTime = 65 * time.Second
	closeTime    = 3 * time.Second
)

var errStuck = errors.New("stopped with work stuck on an output, a channel or the database; the next start takes it up")

// runUntilStopped returns when run does, or abandons it some time after ctx has ended: a write to a full pipe or
// a dead disk heeds no context. To all that is stored, that is the same as a crash.
func runUntilStopped(ctx context.Context, run func() error, awaitRotations func()) error {
	var err error
	ended := inBackground(func() { err = run() })
	select {
	case <-ended:
		return err
	case <-ctx.Done():
	}
	if !closesWithin(stopTime, ended) {
		closesWithin(rotationTime, inBackground(awaitRotations))
	}
	if !closesWithin(closeTime, ended) {
		return errStuck
	}
	return err
}

func inBackground(work func()) (done <-chan struct{}) {
	finished := make(chan struct{})
	go func() {
		work()
		close(finished)
	}()
	return finished
}

func closesWithin(limit time.Duration, done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}
