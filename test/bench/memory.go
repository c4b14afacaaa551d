package main

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"syscall"
)

func peakMemory(state *os.ProcessState) int64 {
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}

// memoryFloor gives the least peak memory that any command will show. Linux
// starts a child's peak at its parent's, so ours is first brought down from
// where writing the data left it.
func memoryFloor(ctx context.Context) (int64, error) {
	if runtime.GOOS == "linux" {
		runtime.GC() // pooled buffers outlive one collection
		debug.FreeOSMemory()
		const resetPeak = "5"
		if err := os.WriteFile("/proc/self/clear_refs", []byte(resetPeak), 0); err != nil {
			return 0, err
		}
	}
	_, used, err := runPipeline(ctx, []string{"true"})
	return used.memory, err
}
