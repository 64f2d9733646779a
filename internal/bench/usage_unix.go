//go:build unix

package bench

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"
)

func usage() resources {
	var u syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &u)                                                // fails only for a bad argument
	r := resources{cpu: time.Duration(u.Utime.Nano() + u.Stime.Nano()), peakRSS: int64(u.Maxrss)} //nolint:unconvert // 32 bits on some systems
	// On Linux that peak starts at the parent process's.
	if status, err := os.ReadFile("/proc/self/status"); err == nil {
		_, peak, _ := strings.Cut(string(status), "VmHWM:")
		_, _ = fmt.Sscan(peak, &r.peakRSS)
		r.peakRSS *= 1024
	}
	return r
}
