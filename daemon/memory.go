package daemon

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// A heap under smallHeap may grow by roomyPercent between collections.
	// At Go's usual 100, one as small as ours is collected every few dozen calls.
	smallHeap                  = 8 << 20
	roomyPercent, usualPercent = 300, 100

	// Past softLimit, memory may be only half as much again as what is in use. A heap that large is
	// mostly results and attachments, which are quick to collect and would otherwise count twice.
	softLimit = 160 << 20

	memoryCheck  = time.Second
	restingBelow = 64 << 10 // Bytes allocated between two checks.
	worthFreeing = 2 << 20  // Bytes allocated since memory was last returned.
)

// tendMemory collects rarely while the bot is busy, and returns memory to the system once it rests.
func tendMemory(ctx context.Context) {
	ticker := time.NewTicker(memoryCheck)
	defer ticker.Stop()
	samples := []metrics.Sample{
		{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"},
	}
	var checked, freed uint64
	for percent, ours := usualPercent, os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == ""; ; {
		metrics.Read(samples)
		allocated, wanted := samples[0].Value.Uint64(), usualPercent
		if samples[1].Value.Uint64() < smallHeap {
			wanted = roomyPercent
		}
		if ours && wanted != percent {
			percent = wanted
			debug.SetGCPercent(percent)
		}
		if inUse := samples[1].Value.Uint64() + samples[2].Value.Uint64(); ours {
			debug.SetMemoryLimit(int64(max(softLimit, inUse+inUse/2)))
		}
		if allocated-checked < restingBelow && allocated-freed > worthFreeing {
			debug.FreeOSMemory()
			freed = allocated
		}
		checked = allocated

		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}
