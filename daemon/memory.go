package daemon

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"valet/internal/sleep"
)

const (
	// gcPercent is how much the heap may grow between collections. At Go's usual 100, one as small as ours is
	// collected every 60 calls or so, which costs 8% more CPU, and a quarter more with 1,000 users at once.
	gcPercent, usualPercent = 300, 100

	// Tables that last for good are built on first use. Until warmUp bytes have been allocated the heap is kept
	// small, so that they fill the gaps in it and do not pin a page each. That saves 1 MiB when idle.
	warmUpPercent, warmUp = 40, 12 << 20

	// softLimit keeps gcPercent from applying to a large heap, or a burst of attachments, which it let peak
	// 150 MiB higher. A heap that really is larger raises it, and gets the usual percentage.
	softLimit = 160 << 20

	memoryCheck  = time.Second
	idleBelow    = 64 << 10 // Bytes allocated between two checks.
	worthFreeing = 2 << 20  // Bytes allocated since memory was last returned.
)

// trimCHeap returns to the system what SQLite has freed, where the C library can.
var trimCHeap = func() {}

// tuneGC collects a small heap rarely, unless the admin has tuned that, and returns memory to the system when idle.
func tuneGC(ctx context.Context) {
	ours := os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == ""
	samples := []metrics.Sample{
		{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"},
	}
	var checked, freed uint64
	for ; ctx.Err() == nil; sleep.For(ctx, memoryCheck) {
		metrics.Read(samples)
		allocated, live := samples[0].Value.Uint64(), samples[1].Value.Uint64()
		inUse := live + samples[2].Value.Uint64()
		percent, limit := gcPercent, max(softLimit, inUse+inUse/2)
		if allocated < warmUp {
			percent = warmUpPercent
		} else if limit > softLimit {
			percent = usualPercent
		}
		if ours {
			debug.SetGCPercent(percent)
			debug.SetMemoryLimit(int64(limit))
		}
		if allocated-checked < idleBelow && allocated-freed > worthFreeing {
			debug.FreeOSMemory()
			trimCHeap()
			freed = allocated
		}
		checked = allocated
	}
}
