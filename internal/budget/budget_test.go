package budget

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

const large = 10 << 20

// waited runs hold in a new share that is never given back, and returns how long it took.
func waited(t *testing.T, b *Budget, hold func(context.Context, int64) error, size int64) time.Duration {
	t.Helper()
	start := time.Now()
	ctx, _ := b.Share(t.Context())
	if err := hold(ctx, size); err != nil {
		t.Error(err)
	}
	return time.Since(start)
}

func TestEveryoneGetsATurnWithinTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, start := New(t.TempDir()), time.Now()
		var held atomic.Int64
		var all sync.WaitGroup
		for i := range 80 {
			all.Go(func() {
				ctx, done := b.Share(t.Context())
				defer done()
				for _, size := range []int64{large, large + int64(i)<<18} { // The second would deadlock a plain semaphore.
					if err := Hold(ctx, size); err != nil || held.Add(size) > total {
						t.Errorf("%d bytes are held: %v", held.Load(), err)
					}
					time.Sleep(time.Millisecond)
					held.Add(-size)
				}
			})
		}
		all.Wait()
		if took := time.Since(start); took >= maxHold {
			t.Errorf("it took %v", took)
		}
	})
}

func TestWorkThatHangs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(t.TempDir())
		var uploads sync.WaitGroup
		for range 20 {
			uploads.Go(func() { waited(t, b, HoldForTransfer, 15<<20) })
		}
		synctest.Wait()
		for _, c := range []struct {
			what string
			size int64
			want time.Duration
		}{
			{"a result beside 20 uploads that hang", large, 0},
			{"a small one", Small, 0},
			{"one behind a result that hangs", large, maxHold},
		} {
			if got := waited(t, b, Hold, c.size); got != c.want {
				t.Errorf("%s waits %v, want %v", c.what, got, c.want)
			}
		}
		uploads.Wait()
	})
}

func TestYieldAndCancel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(t.TempDir())
		first, _ := b.Share(t.Context())
		if err := Hold(first, 2*total); err != nil {
			t.Fatal(err)
		}
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		second, _ := b.Share(impatient)
		if err := HoldForTransfer(second, transfers); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		Yield(first)
		if got := waited(t, b, HoldForTransfer, transfers); got != 0 {
			t.Errorf("waited %v for room that was given up", got)
		}
	})
}

func TestABufferLeavesNothingReadableOnDisk(t *testing.T) {
	dir := t.TempDir()
	ctx, done := New(dir).Share(t.Context())
	defer done()
	line := []byte("the door code is 4711\n")
	buffer := NewBuffer(ctx)
	for _, lines := range []int{50_000, 3, 20_000} {
		for range lines {
			if _, err := buffer.Write(line); err != nil {
				t.Fatal(err)
			}
		}
		if len(buffer.tail) > Small {
			t.Errorf("%d bytes are in memory", len(buffer.tail))
		}
		onDisk, _ := io.ReadAll(io.NewSectionReader(buffer.file, 0, buffer.spilled))
		if named, _ := os.ReadDir(dir); len(named) > 0 || bytes.Contains(onDisk, line) {
			t.Errorf("it can be read in %v", named)
		}
		if got, err := buffer.Take(ctx); err != nil || !bytes.Equal(got, bytes.Repeat(line, lines)) {
			t.Errorf("got %d bytes for %d lines: %v", len(got), lines, err)
		}
	}
}
