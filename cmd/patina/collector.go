package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	headroom       = 48 << 20                   // bytes that a small heap may grow by between collections
	largestPercent = 100 * headroom / (4 << 20) // the runtime scales its 4 MiB minimum heap by the percentage
)

// paceCollector spares small heaps the runtime's habit of collecting every few
// megabytes, which a Lua loop allocates in milliseconds. A heap larger than the
// headroom is collected as usual, and GOGC overrides all this.
func paceCollector() {
	if os.Getenv("GOGC") == "" {
		setPace(largestPercent)
	}
}

func setPace(percent uint64) {
	debug.SetGCPercent(int(min(max(percent, 100), largestPercent)))
	// The object is garbage at once, so its cleanup runs after the next collection.
	runtime.AddCleanup(new([32]byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		setPace(100 * headroom / max(live[0].Value.Uint64(), 1))
	}, struct{}{})
}
