package bench

import (
	"runtime"
	"syscall"
	"time"
)

// usage gives the memory that the runtime holds in place of the resident peak.
func usage() resources {
	var created, exited, kernel, user syscall.Filetime
	process, _ := syscall.GetCurrentProcess() // a constant handle, so neither call fails
	_ = syscall.GetProcessTimes(process, &created, &exited, &kernel, &user)
	ticks := func(t syscall.Filetime) int64 { return int64(t.HighDateTime)<<32 | int64(t.LowDateTime) }
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return resources{cpu: time.Duration(ticks(kernel)+ticks(user)) * 100, peakRSS: int64(memory.Sys)}
}
