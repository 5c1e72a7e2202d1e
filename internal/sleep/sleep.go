// Package sleep pauses until a time has passed or a context has ended.
package sleep

import (
	"context"
	"time"
)

// For reports whether all of d passed before ctx ended.
func For(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
