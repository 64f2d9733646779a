package wire

import (
	"io"
	"math/bits"
	"slices"
	"sync"
)

// Pooled buffers come in powers of two between these sizes. The largest holds
// a cell of the default limit.
const (
	minPooledBits = 10
	maxPooledBits = 24
	// trusted is the most that is allocated for bytes that have not begun to arrive.
	trusted = 4 << 20
	// owned is the largest encoding buffer that stays with its owner between uses.
	owned = 32 << 10
)

var pools [maxPooledBits + 1]sync.Pool

// A Buffer is pooled memory.
type Buffer struct{ b []byte }

// newBuffer returns an empty buffer with room for n bytes or, if the pools have none, for
// at least the lesser of n and most.
func newBuffer(n, most int) *Buffer {
	class := max(bits.Len(uint(max(n, 1)-1)), minPooledBits)
	if class <= maxPooledBits {
		if buf, ok := pools[class].Get().(*Buffer); ok {
			return buf
		}
	}
	switch {
	case n > most:
		return newBuffer(most, most)
	case class > maxPooledBits:
		return &Buffer{make([]byte, 0, n)}
	}
	return &Buffer{make([]byte, 0, 1<<class)}
}

// ReadBuffer reads n bytes into a pooled buffer. A large one grows only as bytes
// arrive, so a false length costs little.
func ReadBuffer(r io.Reader, n int) (*Buffer, error) {
	buf := newBuffer(n, trusted)
	for have := 0; have < n; have = len(buf.b) {
		if have == cap(buf.b) {
			larger := newBuffer(n, 4*have)
			larger.b = append(larger.b, buf.b...)
			buf.Release()
			buf = larger
		}
		buf.b = buf.b[:min(n, cap(buf.b))]
		if _, err := io.ReadFull(r, buf.b[have:]); err != nil {
			return nil, err
		}
	}
	return buf, nil
}

// Bytes returns the contents, which are valid until Release.
func (buf *Buffer) Bytes() []byte { return buf.b }

// Release recycles the buffer.
func (buf *Buffer) Release() {
	if cap(buf.b) <= 1<<maxPooledBits {
		buf.b = buf.b[:0]
		pools[bits.Len(uint(cap(buf.b)))-1].Put(buf)
	}
}

// Grow is slices.Grow for an encoding buffer. It takes a large one from the pools.
func Grow(b []byte, n int) []byte {
	if n += len(b); n <= max(cap(b), owned) || n > 1<<maxPooledBits {
		return slices.Grow(b, n-len(b))
	}
	defer Reuse(b)
	return append(newBuffer(n, n).b, b...)
}

// Reuse returns what the owner of an encoding buffer should keep for its next use: the
// buffer, emptied, or nil if it is large and has gone to the pools.
func Reuse(b []byte) []byte {
	if cap(b) <= owned {
		return b[:0]
	}
	(&Buffer{b}).Release()
	return nil
}
