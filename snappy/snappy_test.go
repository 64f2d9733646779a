package snappy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"testing"

	"github.com/klauspost/compress/s2"

	"github.com/remora-hbase/remora/hbase"
)

func block(chunks ...string) []byte {
	b, size := make([]byte, 4), 0
	for _, chunk := range chunks {
		encoded := s2.EncodeSnappy(nil, []byte(chunk))
		b, size = append(binary.BigEndian.AppendUint32(b, uint32(len(encoded))), encoded...), size+len(chunk)
	}
	binary.BigEndian.PutUint32(b, uint32(size))
	return b
}

// H14.
func TestBlocksOfSeveralChunksExpand(t *testing.T) {
	stream := bytes.Join([][]byte{block("one ", "two "), block("three"), block()}, nil)
	if got, err := Codec.Expand([]byte("> "), stream, 13); string(got) != "> one two three" || err != nil {
		t.Errorf("got %q and %v", got, err)
	}
	if _, err := Codec.Expand(nil, stream, 12); !errors.Is(err, hbase.ErrTooLarge) {
		t.Errorf("past the limit, got %v", err)
	}
	for n := 1; n < len(block("one ", "two ")); n++ {
		if _, err := Codec.Expand(nil, stream[:n], 13); !errors.Is(err, errDamaged) {
			t.Errorf("cut to %d bytes, got %v", n, err)
		}
	}
}

func FuzzCodec(f *testing.F) {
	f.Add(block("one ", "two "), 1)
	f.Add([]byte("abc"), 100_000)
	f.Fuzz(func(t *testing.T, data []byte, repeats int) {
		const limit = 1 << 20
		if got, err := Codec.Expand(nil, data, limit); err == nil && len(got) > limit {
			t.Fatalf("%d bytes came out", len(got))
		}
		data = bytes.Repeat(data, min(max(repeats, 0), limit/(len(data)+1)))
		if got, err := Codec.Expand(nil, Codec.Compress([]byte("kept"), data)[4:], len(data)); err != nil || !bytes.Equal(got, data) {
			t.Fatalf("%d bytes came back as %d, with %v", len(data), len(got), err)
		}
	})
}
