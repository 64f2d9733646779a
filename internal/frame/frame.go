// Package frame reads and writes HBase's RPC frames with the generated messages
// alone. The embedded server and the fault proxy use it, so that neither shares
// code with the client's own codec.
package frame

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora/internal/pb"
)

// MaxSize is HBase's default hbase.ipc.max.request.size.
const MaxSize = 256 << 20

// Read reads a length and that many bytes. It allocates as they arrive.
func Read(r io.Reader) ([]byte, error) {
	var size uint32
	if err := binary.Read(r, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	if size > MaxSize {
		return nil, fmt.Errorf("a frame of %d bytes is past the limit of %d", size, MaxSize)
	}
	b := bytes.NewBuffer(make([]byte, 0, min(size, 64<<10)+bytes.MinRead))
	_, err := io.CopyN(b, r, int64(size))
	return b.Bytes(), err
}

// ReadMessage reads a request or a reply into its header, message and cell block.
func ReadMessage(r io.Reader, header proto.Message) (body, cells []byte, err error) {
	frame, err := Read(r)
	if err != nil {
		return nil, nil, err
	}
	encoded, n := protowire.ConsumeBytes(frame)
	if n < 0 {
		return nil, nil, protowire.ParseError(n)
	}
	body, m := protowire.ConsumeBytes(frame[n:]) // absent after an exception
	return body, frame[n+max(m, 0):], proto.Unmarshal(encoded, header)
}

// Reply encodes an exception or, if that is nil, a result and its cell block.
func Reply(callID uint32, exception *pb.ExceptionResponse, result, cells []byte) []byte {
	header := &pb.ResponseHeader{CallId: &callID, Exception: exception}
	if exception == nil && len(cells) > 0 {
		header.CellBlockMeta = &pb.CellBlockMeta{Length: new(uint32(len(cells)))}
	}
	encoded, _ := proto.Marshal(header) // cannot fail: no field is required
	frame := protowire.AppendBytes(make([]byte, 4, 32+len(encoded)+len(result)+len(cells)), encoded)
	if exception == nil {
		frame = append(protowire.AppendBytes(frame, result), cells...)
	}
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-4))
	return frame
}
