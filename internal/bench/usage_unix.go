//go:build unix

package bench

import (
	"runtime"
	"syscall"
	"time"
)

func usage() resources {
	var u syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &u) // fails only for a bad argument
	unit := int64(1024)
	if runtime.GOOS == "darwin" {
		unit = 1
	}
	return resources{cpu: time.Duration(u.Utime.Nano() + u.Stime.Nano()), peakRSS: int64(u.Maxrss) * unit} //nolint:unconvert // 32 bits on some systems
}
