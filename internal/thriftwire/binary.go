package thriftwire

import (
	"context"
	"encoding/binary"

	"github.com/apache/thrift/lib/go/thrift"
)

// A plain is Apache's binary protocol, with a field's header taken whole. Apache's makes two
// calls to the stream for it, and a row has a dozen.
type plain struct {
	*thrift.TBinaryProtocol
	s *stream
}

const fieldHeader = 3

func (p *plain) ReadFieldBegin(ctx context.Context) (string, thrift.TType, int16, error) {
	in := p.s.in
	if min(len(in), p.s.left) < fieldHeader || in[0] == thrift.STOP {
		return p.TBinaryProtocol.ReadFieldBegin(ctx)
	}
	p.s.in, p.s.left = in[fieldHeader:], p.s.left-fieldHeader
	return "", thrift.TType(in[0]), int16(binary.BigEndian.Uint16(in[1:])), nil
}

func (p *plain) WriteFieldBegin(_ context.Context, _ string, kind thrift.TType, id int16) error {
	p.s.out = append(p.s.out, byte(kind), byte(id>>8), byte(id))
	return nil
}
