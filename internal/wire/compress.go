package wire

import (
	"encoding/binary"
	"errors"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/hbase"
)

// CompressRequests appends whole frames that Request.Append has made, with their cell
// blocks compressed.
func CompressRequests(b, frames []byte, codec driver.Codec) []byte {
	for len(frames) > 0 {
		frame := frames[:4+binary.BigEndian.Uint32(frames)]
		frames = frames[len(frame):]
		header, n := protowire.ConsumeBytes(frame[4:])
		_, m := protowire.ConsumeBytes(frame[4+n:])
		param, cells := frame[4+n:][:m], frame[4+n+m:]
		if len(cells) == 0 {
			b = append(b, frame...)
			continue
		}
		// The block's length ends the header, and here takes five bytes whatever it is.
		header = header[:len(header)-sizeField(1+protowire.SizeVarint(uint64(len(cells))))]
		start := len(b)
		b = append(protowire.AppendVarint(append(b, 0, 0, 0, 0), uint64(len(header)+8)), header...)
		b = append(appendLength(b, 5, 6), 1<<3, 0x80, 0x80, 0x80, 0x80, 0)
		lengthAt := len(b) - 5
		b = append(b, param...)
		blockAt := len(b)
		b = codec.Compress(b, cells)
		for i, size := 0, len(b)-blockAt; i < 5; i, size = i+1, size>>7 {
			b[lengthAt+i] |= byte(size & 0x7f)
		}
		binary.BigEndian.PutUint32(b[start:], uint32(len(b)-start-4))
	}
	return b
}

// Expand replaces a compressed cell block with its original, of at most limit bytes. A
// failure is this reply's alone.
func (r *Reply) Expand(codec driver.Codec, limit int) {
	if r.Err != nil || len(r.Cells) == 0 {
		return
	}
	const usualRatio = 4
	buf, body := newBuffer(len(r.Body)+usualRatio*len(r.Cells), trusted), len(r.Body)
	b, err := codec.Expand(append(buf.b, r.Body...), r.Cells, limit)
	switch r.Release(); {
	case errors.Is(err, hbase.ErrTooLarge):
		r.Err = fmt.Errorf("%w: a compressed reply expands past the limit of %d bytes (max_reply_size)", hbase.ErrTooLarge, limit)
	case err != nil:
		r.Err = Malformed("its cell block does not expand: " + err.Error())
	default:
		buf.b, r.buf, r.Body, r.Cells = b, buf, b[:body], b[body:]
	}
}
