//go:build unix

package thriftwire

import "syscall"

// peek relies on Go's sockets being non-blocking.
func peek(fd uintptr) PeerState {
	var b [1]byte
	switch n, _, err := syscall.Recvfrom(int(fd), b[:], syscall.MSG_PEEK); {
	case err == syscall.EAGAIN || err == syscall.EINTR:
		return PeerSilent
	case err == nil && n > 0:
		return PeerSending
	}
	return PeerGone
}
