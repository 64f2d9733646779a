package thriftwire

import (
	"context"
	"fmt"

	"github.com/apache/thrift/lib/go/thrift"
)

// A Result is a reply struct, as its one field is read.
type Result interface {
	ReadField0(context.Context, thrift.TProtocol) error
}

// A Thrown is an exception that a call declares. Field is its place in Failed.
type Thrown struct {
	Failure
	Field int16
}

// The values of Thrown.Field.
const (
	IOError = iota + 1
	BadArgument
	TableExists
)

// A Reply is how a call ended, if not with its result.
type Reply struct {
	Thrown *Thrown
	// Refusal is an exception of Thrift's own.
	Refusal thrift.TApplicationException

	result   Result
	answered bool
}

// Call sends a call and reads its reply, with the result unless that is nil. sent says
// whether the server may have been given the whole call.
func (c *Conn) Call(method string, args Writable, result Result) (reply Reply, sent bool, err error) {
	c.seq++
	call := Header{method, thrift.CALL, c.seq}
	if err = c.Send(call, args); err == nil {
		if sent, err = true, c.Await(); err == nil {
			reply, err = c.readReply(call, result)
		}
	}
	return reply, sent, err
}

func (c *Conn) readReply(call Header, result Result) (Reply, error) {
	r := Reply{result: result}
	h, err := c.ReadHeader()
	switch {
	case err != nil:
	case h.Kind == thrift.EXCEPTION && (h.Seq == call.Seq || h.Method == ""): // a server may have failed to read the header
		r.Refusal = thrift.NewTApplicationException(0, "")
		err = c.ReadBody(r.Refusal)
	case h != Header{call.Method, thrift.REPLY, call.Seq}:
		err = garbled(fmt.Sprintf("call %d, of %s, was answered as call %d, of %.100q", call.Seq, call.Method, h.Seq, h.Method))
	default:
		if err = c.ReadBody(&r); err == nil && result != nil && !r.answered && r.Thrown == nil {
			r.Refusal = thrift.NewTApplicationException(thrift.MISSING_RESULT, call.Method+" gave no result")
		}
	}
	return r, err
}

func (r *Reply) Read(ctx context.Context, p thrift.TProtocol) error {
	if _, err := p.ReadStructBegin(ctx); err != nil {
		return err
	}
	for {
		_, kind, id, err := p.ReadFieldBegin(ctx)
		switch {
		case err != nil:
		case kind == thrift.STOP:
			return p.ReadStructEnd(ctx)
		case id == 0 && r.result != nil:
			r.answered, err = true, r.result.ReadField0(ctx, p)
		case id > 0 && kind == thrift.STRUCT:
			r.Thrown = &Thrown{Field: id}
			err = r.Thrown.Read(ctx, p)
		default:
			err = p.Skip(ctx, kind)
		}
		if err != nil {
			return err
		}
	}
}
