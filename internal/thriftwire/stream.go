package thriftwire

import (
	"context"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/spare"
)

// Limits bound what a peer can make a Conn hold.
type Limits struct {
	// Bytes caps one message, and Elements the entries of all its lists and maps.
	Bytes, Elements int
	// Stall, unless it is zero, bounds the wait for each StallBytes of a message that has
	// begun to pass, either way. Otherwise the socket's deadlines are the owner's to set.
	Stall time.Duration
	// Charge, unless it is nil, is told of the memory that a message takes as it arrives,
	// and can refuse it.
	Charge func(bytes int) error
}

// StallBytes is the least that a peer must pass in each Limits.Stall.
const StallBytes = 256 << 10

const (
	// An idle socket has only a small buffer. It borrows a large one for a message that
	// fills that, and another for each that it writes.
	smallBuffer, largeBuffer = 1 << 10, 64 << 10
	// maxPooled is the largest buffer that is kept for reuse.
	maxPooled = 4 << 20
)

var buffers spare.Pool[[]byte]

func borrow() *[]byte {
	b := buffers.Get()
	*b = slices.Grow((*b)[:0], largeBuffer)
	return b
}

func giveBack(b *[]byte) {
	if cap(*b) <= maxPooled {
		buffers.Put(b)
	}
}

// A stream is a socket as Apache's protocols read and write it. It reads within the
// bounds of one message, and collects a whole message before it writes.
type stream struct {
	socket net.Conn
	limits Limits

	// in is the bytes that have arrived and are unread. They lie in small or in large.
	in    []byte
	small [smallBuffer]byte
	large *[]byte
	// left is how many more bytes the message may have, and framed says that a frame set it.
	left   int
	framed bool
	// owed is memory that has not been charged yet, and grace the bytes to go before the
	// deadline is moved on.
	owed, grace int
	timed       bool
	// fault is why the stream stopped, which Apache's errors would bury.
	fault error

	out []byte
}

func (s *stream) fail(err error) error {
	if s.fault == nil {
		s.fault = err
	}
	return s.fault
}

// await waits for the first bytes of a message.
func (s *stream) await() error {
	if len(s.in) > 0 {
		return nil
	}
	return s.receive(s.small[:0])
}

func (s *stream) receive(into []byte) error {
	n, err := s.socket.Read(into[len(into):cap(into)])
	if s.in = into[:len(into)+n]; n == 0 && err != nil {
		return err
	}
	s.owed, s.grace = s.owed+n, s.grace-n
	return nil
}

// fill waits for more of a message that has begun.
func (s *stream) fill() error {
	if s.limits.Stall > 0 && (!s.timed || s.grace <= 0) {
		s.timed, s.grace = true, StallBytes
		_ = s.socket.SetReadDeadline(time.Now().Add(s.limits.Stall)) // the read reports a closed socket
	}
	if s.large == nil {
		s.large = borrow()
	}
	if err := s.settle(); err != nil {
		return err
	}
	if err := s.receive(append((*s.large)[:0:largeBuffer], s.in...)); err != nil {
		return s.fail(err)
	}
	return nil
}

func (s *stream) settle() error {
	owed := s.owed
	if s.owed = 0; s.limits.Charge != nil {
		if err := s.limits.Charge(owed); err != nil {
			return s.fail(err)
		}
	}
	return nil
}

// peek returns the message's next n bytes, and leaves them unread.
func (s *stream) peek(n int) ([]byte, error) {
	for len(s.in) < n {
		if err := s.fill(); err != nil {
			return nil, err
		}
	}
	return s.in[:n], nil
}

// rest ends the reading of a message.
func (s *stream) rest() error {
	if s.timed {
		s.timed = false
		_ = s.socket.SetReadDeadline(time.Time{}) // as in fill
	}
	if s.large != nil && len(s.in) == 0 {
		giveBack(s.large)
		s.in, s.large = nil, nil
	}
	return s.settle()
}

func (s *stream) tooLarge() error {
	return s.fail(fmt.Errorf("%w: the message is past the limit of %d bytes", hbase.ErrTooLarge, s.limits.Bytes))
}

func (s *stream) Read(p []byte) (int, error) {
	if len(p) > s.left {
		if s.framed {
			return 0, s.fail(garbled("it runs past the end of its frame"))
		}
		return 0, s.tooLarge()
	}
	for len(s.in) == 0 {
		if err := s.fill(); err != nil {
			return 0, err
		}
	}
	return copy(p, s.take(min(len(p), len(s.in)))), nil
}

// take returns the message's next n bytes, or nil if they have not all arrived.
func (s *stream) take(n int) []byte {
	if min(len(s.in), s.left) < n {
		return nil
	}
	b := s.in[:n]
	s.in, s.left = s.in[n:], s.left-n
	return b
}

func (s *stream) ReadByte() (byte, error) {
	var b [1]byte
	_, err := s.Read(b[:])
	return b[0], err
}

func (s *stream) RemainingBytes() uint64 { return uint64(s.left) }

func (s *stream) Write(p []byte) (int, error) {
	s.out = append(s.out, p...)
	return len(p), nil
}

func (s *stream) WriteString(p string) (int, error) {
	s.out = append(s.out, p...)
	return len(p), nil
}

func (s *stream) WriteByte(b byte) error {
	s.out = append(s.out, b)
	return nil
}

// Flush sends what has been written.
func (s *stream) Flush(context.Context) error {
	for rest := s.out; len(rest) > 0; {
		n := len(rest)
		if s.limits.Stall > 0 {
			n = min(n, StallBytes)
			_ = s.socket.SetWriteDeadline(time.Now().Add(s.limits.Stall)) // as in fill
		}
		if _, err := s.socket.Write(rest[:n]); err != nil {
			return err
		}
		rest = rest[n:]
	}
	return nil
}

// The socket is its owner's to open and close.

func (*stream) Open() error  { return nil }
func (*stream) IsOpen() bool { return true }
func (*stream) Close() error { return nil }
