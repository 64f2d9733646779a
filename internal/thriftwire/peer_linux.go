package thriftwire

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// peekByte does not tell the scheduler, for the reason that package rawsock gives.
func peekByte(fd uintptr) (int, error) {
	var b byte
	n, _, errno := unix.RawSyscall6(unix.SYS_RECVFROM, fd, uintptr(unsafe.Pointer(&b)), 1, unix.MSG_PEEK, 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}
