// Package snappy lets a client compress cell blocks with Snappy.
//
//	cfg.Compression, cfg.Snappy = remora.Snappy, snappy.Codec
package snappy

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/hbase"
)

// Codec is Snappy in Hadoop's framing. That is a series of blocks, each of which is its
// original length and then as many chunks, each with its own length, as make that up.
var Codec driver.Codec = codec{}

type codec struct{}

// chunkSize leaves room in Hadoop's buffer of 256 KiB for a chunk that does not shrink.
const chunkSize = 128 << 10

// maxRatio is above what any Snappy chunk can reach: 64 bytes from 3.
const maxRatio = 32

var errDamaged = errors.New("it is not Snappy in Hadoop's framing")

func (codec) Class() string { return "org.apache.hadoop.io.compress.SnappyCodec" }

func (codec) Compress(dst, src []byte) []byte {
	for chunk := range slices.Chunk(src, chunkSize) {
		at := len(dst)
		dst = slices.Grow(dst, 8+s2.MaxEncodedLen(len(chunk)))
		encoded := s2.EncodeSnappy(dst[at+8:cap(dst)], chunk)
		dst = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(dst, uint32(len(chunk))), uint32(len(encoded)))
		dst = dst[:len(dst)+len(encoded)]
	}
	return dst
}

func (codec) Expand(dst, src []byte, limit int) ([]byte, error) {
	for len(src) > 0 {
		if len(src) < 4 {
			return nil, errDamaged
		}
		left := int64(binary.BigEndian.Uint32(src))
		if src = src[4:]; left > int64(limit) {
			return nil, hbase.ErrTooLarge
		}
		for limit -= int(left); left > 0; {
			if len(src) < 4 || int64(binary.BigEndian.Uint32(src)) > int64(len(src)-4) {
				return nil, errDamaged
			}
			chunk := src[4:][:binary.BigEndian.Uint32(src)]
			size, err := s2.DecodedLen(chunk)
			if err != nil || int64(size) > left || size/maxRatio > len(chunk) {
				return nil, errDamaged
			}
			dst = slices.Grow(dst, size)
			if _, err := s2.Decode(dst[len(dst):len(dst)+size], chunk); err != nil {
				return nil, errDamaged
			}
			dst, src, left = dst[:len(dst)+size], src[4+len(chunk):], left-int64(size)
		}
	}
	return dst, nil
}
