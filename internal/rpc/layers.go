package rpc

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/wire"
)

// A stream is a connection's bytes, above any TLS, protection and compression.
type stream struct {
	io.Reader
	io.Writer
}

// A wrapper writes through a login's layer. The requests of one write share their
// tokens, and so the cost of signing them.
type wrapper struct {
	to     io.Writer
	layer  driver.Layer
	tokens []byte
}

func (w *wrapper) Write(b []byte) (int, error) {
	const flushAt = 256 << 10
	for rest := b; len(rest) > 0; {
		n, at := min(len(rest), w.layer.MaxWrap()), len(w.tokens)
		w.tokens = w.layer.Wrap(append(w.tokens, 0, 0, 0, 0), rest[:n])
		binary.BigEndian.PutUint32(w.tokens[at:], uint32(len(w.tokens)-at-4))
		if rest = rest[n:]; len(rest) == 0 || len(w.tokens) >= flushAt {
			_, err := w.to.Write(w.tokens)
			if w.tokens = w.tokens[:0]; err != nil {
				return 0, err
			}
		}
	}
	return len(b), nil
}

// An unwrapper reads through a login's layer. A server puts each reply in one token,
// however large.
type unwrapper struct {
	from   *bufio.Reader
	layer  driver.Layer
	limit  int
	server string

	token *wire.Buffer
	plain []byte
	begun bool
}

func (u *unwrapper) Read(b []byte) (int, error) {
	for len(u.plain) == 0 {
		if err := u.next(); err != nil {
			return 0, err
		}
	}
	n := copy(b, u.plain)
	u.plain = u.plain[n:]
	return n, nil
}

func (u *unwrapper) next() error {
	if u.token != nil {
		u.token.Release()
		u.token, u.plain = nil, nil
	}
	prefix, err := u.from.Peek(4)
	if err != nil {
		return err
	}
	size := int64(binary.BigEndian.Uint32(prefix))
	if size > int64(u.limit) {
		return fmt.Errorf("%w: a protected reply of %d bytes is past the limit of %d (max_reply_size)", hbase.ErrTooLarge, size, u.limit)
	}
	_, _ = u.from.Discard(4) // peeked, so it cannot fail
	if u.token, err = wire.ReadBuffer(u.from, int(size)); err != nil {
		return err
	}
	// HBase 2.4 refuses a user with a reply that is not protected.
	if !u.begun {
		if u.begun, err = true, wire.Refusal(u.token.Bytes(), u.server); err != nil {
			return err
		}
	}
	if u.plain, err = u.layer.Unwrap(u.token.Bytes()); err != nil {
		return wire.Malformed(err.Error())
	}
	return nil
}

// A compressor takes whole requests, and writes them with their cell blocks compressed.
// Doing that here keeps the work out of every lock.
type compressor struct {
	to     io.Writer
	codec  driver.Codec
	frames []byte
}

func (c *compressor) Write(b []byte) (int, error) {
	frames := wire.CompressRequests(wire.Grow(c.frames, len(b)), b, c.codec)
	_, err := c.to.Write(frames)
	c.frames = wire.Reuse(frames)
	return len(b), err
}
