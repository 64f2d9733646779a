//go:build linux

// Package procstat reads what another process has used, for benchmarks.
package procstat

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// CPU returns the user and system time of processes.
func CPU(pids ...int) time.Duration { return sum(pids, "stat", "") }

// AwaitCompilers waits until the JIT compilers of JVMs are idle, and returns the time that
// they have used.
func AwaitCompilers(pids ...int) (used time.Duration) {
	compilers := func() time.Duration { return sum(pids, "task/*/stat", " Compiler") }
	used = compilers()
	for range 400 {
		before := used
		time.Sleep(50 * time.Millisecond)
		if used = compilers(); used-before < 20*time.Millisecond {
			break
		}
	}
	return used
}

// sum adds the times in the processes' stat files, of those whose name holds a text.
func sum(pids []int, files, name string) (total time.Duration) {
	for _, pid := range pids {
		paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/%s", pid, files)) // the pattern is sound
		for _, path := range paths {
			stat, err := os.ReadFile(path)
			if err != nil || !bytes.Contains(stat, []byte(name)) { // a thread can end meanwhile
				continue
			}
			const userTime, tick = 11, 10 * time.Millisecond // the field's place after the name, and its unit
			for _, field := range strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))[userTime : userTime+2] {
				ticks, _ := strconv.Atoi(field) // the kernel writes a number
				total += time.Duration(ticks) * tick
			}
		}
	}
	return total
}

// ResidentMB returns a process's memory now, or zero if it has ended.
func ResidentMB(pid int) float64 {
	var size, resident int
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	_, _ = fmt.Sscan(string(stat), &size, &resident)
	return float64(resident*os.Getpagesize()) / 1e6
}
