package wire

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora/hbase"
)

// Malformed returns an error that matches hbase.ErrMalformedReply.
func Malformed(why string) error { return fmt.Errorf("%w: %s", hbase.ErrMalformedReply, why) }

// Invalid returns an error that matches hbase.ErrInvalid.
func Invalid(why string) error { return fmt.Errorf("%w: %s", hbase.ErrInvalid, why) }

var errBadMessage = Malformed("a message is cut short or is not protobuf")

// Unmarshal decodes a message that a server sent.
func Unmarshal(b []byte, m proto.Message) error {
	if err := proto.Unmarshal(b, m); err != nil {
		return Malformed(err.Error())
	}
	return nil
}

// Marshal encodes a message of package pb, which cannot fail: none has a
// required field or a string that is checked for UTF-8.
func Marshal(m proto.Message) []byte {
	b, _ := proto.Marshal(m)
	return b
}

// A tag is a field's number and wire type, as they are encoded. Matching on
// both treats a field of the wrong type as unknown, as protobuf does.
type tag = uint64

// Wire types, to combine with a field number shifted left by three.
const (
	varint    tag = 0
	delimited tag = 2
)

// fields walks the fields of one message.
type fields struct {
	rest []byte
	err  error

	tag   tag
	value uint64 // of a varint field
	bytes []byte // of a delimited field
}

func (f *fields) next() bool {
	if len(f.rest) == 0 {
		return false
	}
	// Nearly every field has one byte of tag, and one of value or length.
	if b := f.rest; len(b) > 1 && b[0]|b[1] < 0x80 && b[0] >= 1<<3 {
		switch n := int(b[1]); {
		case tag(b[0]&7) == varint:
			f.tag, f.value, f.rest = tag(b[0]), uint64(n), b[2:]
			return true
		case tag(b[0]&7) == delimited && n <= len(b)-2:
			f.tag, f.bytes, f.rest = tag(b[0]), b[2:2+n], b[2+n:]
			return true
		}
	}
	num, typ, n := protowire.ConsumeTag(f.rest)
	if n > 0 {
		f.tag, f.rest = protowire.EncodeTag(num, typ), f.rest[n:]
		switch typ {
		case protowire.VarintType:
			f.value, n = protowire.ConsumeVarint(f.rest)
		case protowire.BytesType:
			f.bytes, n = protowire.ConsumeBytes(f.rest)
		default:
			n = protowire.ConsumeFieldValue(num, typ, f.rest)
		}
	}
	if n < 0 {
		f.rest, f.err = nil, errBadMessage
		return false
	}
	f.rest = f.rest[n:]
	return true
}

func appendVarint(b []byte, field tag, v uint64) []byte { return appendTagged(b, field<<3|varint, v) }

func appendTagged(b []byte, t tag, v uint64) []byte {
	if t|v < 0x80 {
		return append(b, byte(t), byte(v))
	}
	return protowire.AppendVarint(protowire.AppendVarint(b, t), v)
}

func appendBool(b []byte, field tag, v bool) []byte {
	return appendVarint(b, field, protowire.EncodeBool(v))
}

func appendBytes[T string | []byte](b []byte, field tag, v T) []byte {
	return append(appendLength(b, field, len(v)), v...)
}

// appendLength starts a delimited field whose n bytes the caller appends.
func appendLength(b []byte, field tag, n int) []byte {
	return appendTagged(b, field<<3|delimited, uint64(n))
}

// sizeField is the size of a delimited field of n bytes, numbered below 16.
func sizeField(n int) int { return 1 + protowire.SizeBytes(n) }

// each visits the values of a repeated varint field, packed or not.
func (f *fields) each(visit func(uint64) error) error {
	if f.tag&7 != delimited {
		return visit(f.value)
	}
	for b := f.bytes; len(b) > 0; {
		v, n := protowire.ConsumeVarint(b)
		if n < 0 {
			return errBadMessage
		}
		if err := visit(v); err != nil {
			return err
		}
		b = b[n:]
	}
	return nil
}
