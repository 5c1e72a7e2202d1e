package daemon

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestAStopAlwaysEnds(t *testing.T) {
	const never = time.Hour
	for name, c := range map[string]struct {
		work, rotation, took time.Duration
		want                 error
	}{
		"in good order":           {5 * time.Second, 0, 5 * time.Second, nil},
		"after a slow issuer":     {41 * time.Second, 40 * time.Second, 41 * time.Second, nil},
		"with a blocked output":   {never, 0, 18 * time.Second, errStuck},
		"with a blocked rotation": {never, never, 83 * time.Second, errStuck},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, stop := context.WithCancel(t.Context())
			stop()
			start := time.Now()
			until := func(d time.Duration) { time.Sleep(time.Until(start.Add(d))) }
			err := runUntilStopped(ctx, func() error { until(c.work); return nil }, func() { until(c.rotation) })
			if took := time.Since(start); !errors.Is(err, c.want) || took != c.took {
				t.Errorf("%s: %v after %v, want %v after %v", name, err, took, c.want, c.took)
			}
			until(2 * never)
		})
	}
}
