package thriftwire

import (
	"context"
	"encoding/binary"

	"github.com/apache/thrift/lib/go/thrift"
)

// A plain is Apache's binary protocol, which takes a field's header, a flag or a string in one
// step if it has all arrived. Apache's goes through three layers of reader for each number.
type plain struct {
	*thrift.TBinaryProtocol
	s *stream
}

func (p *plain) ReadFieldBegin(ctx context.Context) (string, thrift.TType, int16, error) {
	if len(p.s.in) > 0 && p.s.in[0] == thrift.STOP {
		if p.s.take(1) != nil {
			return "", thrift.STOP, 0, nil
		}
	} else if b := p.s.take(3); b != nil {
		return "", thrift.TType(b[0]), int16(binary.BigEndian.Uint16(b[1:])), nil
	}
	return p.TBinaryProtocol.ReadFieldBegin(ctx)
}

// takeSized is stream.take for a length and its bytes.
func (p *plain) takeSized() []byte {
	if in := p.s.in; len(in) >= 4 && uint64(binary.BigEndian.Uint32(in)) < uint64(len(in)) {
		if b := p.s.take(4 + int(binary.BigEndian.Uint32(in))); b != nil {
			return b[4:]
		}
	}
	return nil
}

func (p *plain) ReadString(ctx context.Context) (string, error) {
	if b := p.takeSized(); b != nil {
		return string(b), nil
	}
	return p.TBinaryProtocol.ReadString(ctx)
}

func (p *plain) ReadBinary(ctx context.Context) ([]byte, error) {
	if b := p.takeSized(); b != nil {
		return append(make([]byte, 0, len(b)), b...), nil
	}
	return p.TBinaryProtocol.ReadBinary(ctx)
}

func (p *plain) ReadBool(ctx context.Context) (bool, error) {
	if b := p.s.take(1); b != nil {
		return b[0] == 1, nil
	}
	return p.TBinaryProtocol.ReadBool(ctx)
}

func (p *plain) WriteFieldBegin(_ context.Context, _ string, kind thrift.TType, id int16) error {
	p.s.out = append(p.s.out, byte(kind), byte(id>>8), byte(id))
	return nil
}
