package wire

import (
	"io"
	"math/bits"
	"slices"
	"sync"
)

// Pooled buffers come in powers of two between these sizes. The largest holds
// a scan page of the default size.
const (
	minPooledBits = 10
	maxPooledBits = 22
)

var pools [maxPooledBits + 1]sync.Pool

// A Buffer is pooled memory.
type Buffer struct{ b []byte }

// newBuffer returns an empty buffer with room for n bytes, or the largest pooled size.
func newBuffer(n int) *Buffer {
	class := min(max(bits.Len(uint(max(n, 1)-1)), minPooledBits), maxPooledBits)
	if buf, ok := pools[class].Get().(*Buffer); ok {
		return buf
	}
	return &Buffer{make([]byte, 0, 1<<class)}
}

// ReadBuffer reads n bytes into a pooled buffer. Past the largest pooled size
// it grows only as bytes arrive, so a false length costs little.
func ReadBuffer(r io.Reader, n int) (*Buffer, error) {
	buf := newBuffer(n)
	for have := 0; have < n; have = len(buf.b) {
		if have == cap(buf.b) {
			buf.b = slices.Grow(buf.b, min(n-have, 3*have))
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
