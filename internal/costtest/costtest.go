// Package costtest holds parsers and renderers to a budget, in tests and fuzz targets.
package costtest

import (
	"flag"
	"runtime"
	"testing"
	"time"
)

// longest is far above what any input should take, even on a busy machine.
const longest = 3 * time.Second

// Within fails the test if work allocates more than maxBytes in all. It counts the whole process,
// so the test must not be parallel. Time is limited only under -fuzz: a plain run never depends on speed.
func Within(t *testing.T, maxBytes int, work func()) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	start := time.Now()
	work()
	took := time.Since(start)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > uint64(maxBytes) {
		t.Errorf("allocated %d bytes, over the budget of %d", used, maxBytes)
	}
	if fuzzing := flag.Lookup("test.fuzz").Value.String() != ""; fuzzing && took > longest {
		t.Errorf("took %v, over the budget of %v", took, longest)
	}
}
