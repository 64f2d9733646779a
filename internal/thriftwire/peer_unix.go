//go:build unix

package thriftwire

import (
	"errors"
	"syscall"
)

// peek relies on Go's sockets being non-blocking.
func peek(fd uintptr) PeerState {
	switch n, err := peekByte(fd); {
	case errors.Is(err, syscall.EAGAIN) || errors.Is(err, syscall.EINTR):
		return PeerSilent
	case err == nil && n > 0:
		return PeerSending
	}
	return PeerGone
}
