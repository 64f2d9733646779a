//go:build !linux || race

package rawsock

import "net"

// Wrap returns conn.
func Wrap(conn net.Conn) net.Conn { return conn }
