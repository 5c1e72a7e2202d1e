package mcpclient

import (
	"crypto/sha256"
	"runtime"
	"sync"
	"weak"
)

type digest [sha256.Size]byte

// share lets sessions hold one copy of what they are all offered. It returns the value that has the digest,
// which is the given one the first time. The map forgets a value once nothing else holds it.
func share(known *sync.Map, d digest, value *entries) *entries {
	own := weak.Make(value)
	for {
		other, found := known.LoadOrStore(d, own)
		if !found {
			runtime.AddCleanup(value, func(d digest) { known.CompareAndDelete(d, own) }, d)
			return value
		}
		if same := other.(weak.Pointer[entries]).Value(); same != nil {
			return same
		}
		known.CompareAndDelete(d, other) // It was collected, and its cleanup has yet to run.
	}
}
