package wire

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/frame"
	"github.com/remora-hbase/remora/internal/pb"
)

func FuzzReadChallenge(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x00\x00\x00\x00\x02ok"))
	f.Add([]byte("\x00\x00\x00\x00\xff\xff\xff\xa8"))
	f.Add([]byte("\x00\x00\x00\x01\x00\x00\x00\x01E\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		if token, err := ReadChallenge(bytes.NewReader(stream), "s"); err == nil && !bytes.HasPrefix(stream[8:], token) {
			t.Fatalf("%q gave %q", stream, token)
		}
	})
}

func FuzzCompressedFrames(f *testing.F) {
	f.Add([]byte("param"), []byte("cells"), "")
	f.Add([]byte{}, bytes.Repeat([]byte("c"), 20000), strings.Repeat("t", 200))
	f.Add([]byte("p"), []byte{}, "t")
	f.Fuzz(func(t *testing.T, param, cells []byte, trace string) {
		req := Request{Method: "Multi", Param: param, Cells: [][]byte{cells}, Trace: TraceInfo(map[string]string{"t": trace})}
		stream := bytes.NewReader(CompressRequests(nil, req.Append(req.Append(nil, 0, time.Second), 1, time.Second), Gzip{}))
		for id := range uint32(2) {
			var header pb.RequestHeader
			body, block, err := frame.ReadMessage(stream, &header)
			reply := Reply{Body: body, Cells: block, Err: err}
			if reply.Expand(Gzip{}, len(cells)); reply.Err != nil || !bytes.Equal(reply.Body, param) || !bytes.Equal(reply.Cells, cells) ||
				header.GetCallId() != id || int(header.GetCellBlockMeta().GetLength()) != len(block) || header.GetTraceInfo().GetHeaders()["t"] != trace {
				t.Fatalf("request %d came back as %v and %+v", id, &header, reply)
			}
			short := Reply{Cells: block}
			if short.Expand(Gzip{}, len(cells)-1); len(cells) > 0 && !errors.Is(short.Err, hbase.ErrTooLarge) {
				t.Fatalf("past the limit, got %v", short.Err)
			}
		}
	})
}
