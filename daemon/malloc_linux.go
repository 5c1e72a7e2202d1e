package daemon

/*
#include <malloc.h>

static void tune_malloc(void) {
#ifdef M_MMAP_THRESHOLD
	mallopt(M_MMAP_THRESHOLD, 256 << 10);
	mallopt(M_ARENA_MAX, 1);
#endif
}

static void trim_malloc(void) {
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}
*/
import "C"

// SQLite copies each large value twice. Left to raise its threshold by itself, glibc keeps such blocks
// in every thread's arena after they are freed, which adds over 100 MiB that no budget accounts for.
// Its calls move between threads, so an arena for each would only keep more that is free.
func init() {
	C.tune_malloc()
	trimCHeap = func() { C.trim_malloc() }
}
