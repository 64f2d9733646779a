//go:build unix && !linux

package realhbase

import "syscall"

// childAttr leaves a child in its parent's process group, so that Ctrl-C
// reaches it. Only Linux can tie it to the parent's life.
func childAttr() *syscall.SysProcAttr { return nil }
