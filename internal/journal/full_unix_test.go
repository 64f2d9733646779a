//go:build unix

package journal

import (
	"slices"
	"strings"
	"syscall"
	"testing"
)

// A limit on the size of files stands in for a full disk: a write stops part of the way.
func TestFailedWriteLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	j, _, _ := reopen(t, dir)
	appendAll(t, j, "before")

	var old syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &old))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100, Max: old.Max}))
	_, err := j.Append([]byte(strings.Repeat("x", 200)))
	if must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &old)); err == nil {
		t.Fatal("the write did not fail")
	}

	appendAll(t, j, "after")
	must(t, j.Close())
	j, pending, lost := reopen(t, dir)
	if must(t, j.Close()); !slices.Equal(pending, []string{"before", "after"}) || lost > 0 {
		t.Errorf("it has %q and lost %d", pending, lost)
	}
}
