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
	// A heap under smallHeap may grow by smallHeapPercent between collections.
	// At Go's usual 100, one as small as ours is collected every 60 calls or so, which costs 8% more CPU.
	smallHeap                      = 8 << 20
	smallHeapPercent, usualPercent = 300, 100

	// softLimit keeps that percentage from applying to a burst of attachments, which it let peak 150 MiB higher.
	// It gives way to a heap that really is larger.
	softLimit = 160 << 20

	memoryCheck  = time.Second
	idleBelow    = 64 << 10 // Bytes allocated between two checks.
	worthFreeing = 2 << 20  // Bytes allocated since memory was last returned.
)

// tuneGC collects a small heap rarely, unless the admin has tuned that, and returns memory to the system when idle.
func tuneGC(ctx context.Context) {
	ours := os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == ""
	samples := []metrics.Sample{
		{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"},
	}
	var checked, freed uint64
	for percent := usualPercent; ctx.Err() == nil; sleep.For(ctx, memoryCheck) {
		metrics.Read(samples)
		allocated, live := samples[0].Value.Uint64(), samples[1].Value.Uint64()
		wanted := usualPercent
		if live < smallHeap {
			wanted = smallHeapPercent
		}
		if ours && wanted != percent {
			percent = wanted
			debug.SetGCPercent(percent)
		}
		if inUse := live + samples[2].Value.Uint64(); ours {
			debug.SetMemoryLimit(int64(max(softLimit, inUse+inUse/2)))
		}
		if allocated-checked < idleBelow && allocated-freed > worthFreeing {
			debug.FreeOSMemory()
			freed = allocated
		}
		checked = allocated
	}
}
