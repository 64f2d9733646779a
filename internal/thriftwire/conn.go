package thriftwire

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"net"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/remora-hbase/remora/hbase"
)

// ErrGarbled means that bytes are not the Thrift message that they should be.
var ErrGarbled = errors.New("not a Thrift message")

func garbled(why string) error { return fmt.Errorf("%w: %s", ErrGarbled, why) }

type (
	// A Readable is a struct of arguments, or a reply.
	Readable interface {
		Read(context.Context, thrift.TProtocol) error
	}
	// A Writable is one too.
	Writable interface {
		Write(context.Context, thrift.TProtocol) error
	}
)

// A Header begins a message.
type Header struct {
	Method string
	Kind   thrift.TMessageType
	Seq    int32
}

// A Conn reads and writes messages. It is for one goroutine at a time, and is of no
// more use for reading after any failure.
type Conn struct {
	stream
	protocol guard
	seq      int32
}

// never is the context that Apache's protocols are given. Under a deadline they would
// retry a read that has timed out.
var never = context.Background()

// NewConn returns a Conn that needs Speak or Listen before its first message.
func NewConn(socket net.Conn, limits Limits) *Conn {
	return &Conn{socket: socket, limits: limits}
}

// Speak sets the dialect.
func (c *Conn) Speak(d Dialect) {
	cfg := &thrift.TConfiguration{MaxMessageSize: int32(min(c.limits.Bytes, math.MaxInt32))}
	c.framed, c.protocol.stream = d.Framed, &c.stream
	if c.protocol.TProtocol = (&plain{thrift.NewTBinaryProtocolConf(&c.stream, cfg), &c.stream}); d.Compact {
		c.protocol.TProtocol = thrift.NewTCompactProtocolConf(&c.stream, cfg)
	}
}

// Await waits for the first byte of a message, under no limit of its own.
func (c *Conn) Await() error { return c.await() }

// Unread reports whether bytes have arrived beyond the last message.
func (c *Conn) Unread() bool { return len(c.in) > 0 }

// maxMethod is the longest name of a method, with room for a multiplexer's prefix.
const maxMethod = 256

// ReadHeader reads the start of a message that Await has found.
func (c *Conn) ReadHeader() (h Header, err error) {
	c.left, c.protocol.elements = c.limits.Bytes, 0
	if c.framed {
		size, err := c.peek(4)
		if err != nil {
			return h, err
		}
		switch c.in, c.left = c.in[4:], int(int32(binary.BigEndian.Uint32(size))); {
		case c.left <= 0:
			return h, garbled("it has no frame")
		case c.left > c.limits.Bytes:
			return h, c.tooLarge()
		}
	}
	whole := c.left
	c.left = min(whole, maxMethod)
	h.Method, h.Kind, h.Seq, err = c.protocol.ReadMessageBegin(never)
	c.left += whole - min(whole, maxMethod)
	if err = c.explain(err); errors.Is(err, hbase.ErrTooLarge) {
		return Header{}, garbled("it does not begin with a method's name")
	}
	return h, err
}

// ReadBody reads the rest of the message.
func (c *Conn) ReadBody(body Readable) error {
	if err := c.explain(body.Read(never, &c.protocol)); err != nil {
		return err
	}
	if c.framed && c.left > 0 {
		return garbled("it ends before its frame does")
	}
	return c.rest()
}

func (c *Conn) explain(err error) error {
	if err == nil || c.fault != nil {
		return c.fault
	}
	if e, ok := errors.AsType[thrift.TProtocolException](err); ok && e.TypeId() == thrift.SIZE_LIMIT && !c.framed {
		return c.tooLarge()
	}
	return garbled(fmt.Sprintf("%.300s", err))
}

// Send writes a message. If it fails, the peer has not been given the last byte.
func (c *Conn) Send(h Header, body Writable) error {
	buffer := borrow()
	defer func() {
		*buffer, c.out = c.out, nil
		giveBack(buffer)
	}()
	if c.out = (*buffer)[:0]; c.framed {
		c.out = append(c.out, 0, 0, 0, 0)
	}
	p := c.protocol.TProtocol
	if err := errors.Join(p.WriteMessageBegin(never, h.Method, h.Kind, h.Seq), body.Write(never, p)); err != nil {
		return err
	}
	if c.framed {
		binary.BigEndian.PutUint32(c.out, uint32(len(c.out)-4))
	}
	return c.Flush(never)
}
