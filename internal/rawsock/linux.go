//go:build linux && !race

package rawsock

import (
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"unsafe"
)

// most keeps a call short, since the collector cannot interrupt it.
const most = 256 << 10

// Wrap returns a connection that behaves as conn does.
func Wrap(conn net.Conn) net.Conn {
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return conn
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return conn
	}
	s := &socket{TCPConn: tcp}
	s.in.init("read", syscall.SYS_READ, raw.Read)
	s.out.init("write", syscall.SYS_WRITE, raw.Write)
	return s
}

type socket struct {
	*net.TCPConn
	in, out direction
}

func (s *socket) Read(b []byte) (int, error) {
	s.in.Lock()
	defer s.in.Unlock()
	if len(b) == 0 {
		return 0, nil
	}
	n, err := s.in.move(s, b)
	if n == 0 && err == nil {
		err = io.EOF
	}
	return n, err
}

func (s *socket) Write(b []byte) (written int, err error) {
	s.out.Lock()
	defer s.out.Unlock()
	for n := 0; written < len(b) && err == nil; written += n {
		n, err = s.out.move(s, b[written:])
	}
	return written, err
}

// A direction holds a call's arguments and results, so that it needs no new closure.
type direction struct {
	sync.Mutex
	op      string
	await   func(func(fd uintptr) bool) error
	attempt func(fd uintptr) bool

	b     []byte
	n     uintptr
	errno syscall.Errno
}

func (d *direction) init(op string, call uintptr, await func(func(uintptr) bool) error) {
	d.op, d.await = op, await
	d.attempt = func(fd uintptr) bool {
		for d.errno = syscall.EINTR; d.errno == syscall.EINTR; {
			d.n, _, d.errno = syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(&d.b[0])), uintptr(min(len(d.b), most)))
		}
		return d.errno != syscall.EAGAIN
	}
}

func (d *direction) move(s *socket, b []byte) (int, error) {
	d.b = b
	err := d.await(d.attempt)
	d.b = nil
	if failure, ok := err.(*net.OpError); ok { //nolint:errorlint // package net's own
		failure.Op = d.op
	} else if err == nil && d.errno != 0 {
		err = &net.OpError{Op: d.op, Net: "tcp", Source: s.LocalAddr(), Addr: s.RemoteAddr(), Err: os.NewSyscallError(d.op, d.errno)}
	}
	if err != nil {
		return 0, err
	}
	return int(d.n), nil
}
