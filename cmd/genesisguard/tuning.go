package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"time"
)

// tuneForServing trades a few megabytes under load for fewer collections, and gives them back when the guard is idle.
func tuneForServing() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300)
	}
	go func() {
		const quiet, worthReturning = 256 << 10, 1 << 20 // bytes allocated
		var before, returned uint64
		for range time.Tick(3 * time.Second) {
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			if memory.TotalAlloc-before < quiet && memory.TotalAlloc-returned > worthReturning {
				debug.FreeOSMemory()
				returned = memory.TotalAlloc
			}
			before = memory.TotalAlloc
		}
	}()
}

// tuneForMuchOutput is for a `run` whose command turns out to have much to say.
func tuneForMuchOutput(to *os.File) {
	debug.SetGCPercent(400)
	widenPipe(to)
}
