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

type buffer struct{ b []byte }

// readBuffer reads n bytes into a pooled buffer. Past the largest pooled size
// it grows only as bytes arrive, so a false length costs little.
func readBuffer(r io.Reader, n int) (*buffer, error) {
	class := min(max(bits.Len(uint(max(n, 1)-1)), minPooledBits), maxPooledBits)
	buf, ok := pools[class].Get().(*buffer)
	if !ok {
		buf = &buffer{make([]byte, 0, 1<<class)}
	}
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

func (buf *buffer) release() {
	if cap(buf.b) <= 1<<maxPooledBits {
		buf.b = buf.b[:0]
		pools[bits.Len(uint(cap(buf.b)))-1].Put(buf)
	}
}
