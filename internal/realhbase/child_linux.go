package realhbase

import "syscall"

// childAttr has the kernel kill a child whose parent dies, however it dies.
func childAttr() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
