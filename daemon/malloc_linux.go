package daemon

/*
#include <malloc.h>

static void map_large_blocks(void) {
#ifdef M_MMAP_THRESHOLD
	mallopt(M_MMAP_THRESHOLD, 256 << 10);
#endif
}
*/
import "C"

// SQLite copies each large value twice. Left to raise its threshold by itself, glibc keeps such blocks
// in every thread's arena after they are freed, which adds over 100 MiB that no budget accounts for.
func init() { C.map_large_blocks() }
