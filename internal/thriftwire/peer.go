package thriftwire

import (
	"crypto/tls"
	"net"
	"syscall"
)

// A PeerState is what a socket shows of its other end.
type PeerState int

// The states.
const (
	// PeerUnknown means that the socket cannot be asked.
	PeerUnknown PeerState = iota
	PeerSilent
	PeerSending
	PeerGone
)

// Peek looks at a socket without waiting, and without taking anything from it. No read
// may be in progress.
func Peek(socket net.Conn) PeerState {
	if secure, ok := socket.(*tls.Conn); ok {
		socket = secure.NetConn()
	}
	system, ok := socket.(syscall.Conn)
	if !ok {
		return PeerUnknown
	}
	state := PeerGone
	if raw, err := system.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { state = peek(fd) }) // fails only on a closed socket
	}
	return state
}
