package wire

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"math"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/remora-hbase/remora/hbase"
)

// RefusalID is the call id of a reply that refuses the whole connection.
const RefusalID = math.MaxUint32

// Refusal returns the server's error if a frame, without its length, refuses the connection.
func Refusal(frame []byte, server string) error {
	var r Reply
	if r.parse(frame, server) == nil && r.ID == RefusalID {
		return r.Err
	}
	return nil
}

// A Reply is the answer to one RPC.
type Reply struct {
	ID uint32
	// Err is the call's failure. If it is nil, Body and Cells hold the result
	// until Release.
	Err         error
	Body, Cells []byte

	buf *Buffer
}

// Release recycles the memory behind Body and Cells.
func (r *Reply) Release() {
	if r.buf != nil {
		r.buf.Release()
	}
	r.buf, r.Body, r.Cells = nil, nil, nil
}

// ReadReply reads one frame from a server. After an error the stream is
// useless; if the frame was longer than limit, the Reply names the call that it
// answered and carries the reason.
func ReadReply(r *bufio.Reader, server string, limit int) (Reply, error) {
	// Every reply is at least this long, and begins with its call id. Checking
	// for that at once catches a port that speaks something else.
	const shortest = 4 + 1 + 2
	start, err := r.Peek(shortest)
	if err != nil {
		return Reply{}, err
	}
	size := int64(binary.BigEndian.Uint32(start))
	headerSize, n := protowire.ConsumeVarint(start[4:])
	if size < shortest-4 || n > 0 && (headerSize >= uint64(size) || n < 3 && tag(start[4+n]) != 1<<3|varint) {
		return Reply{}, Malformed(fmt.Sprintf("it begins %q, which is not HBase's RPC protocol", start))
	}
	if size > int64(limit) {
		return oversized(r, size, limit)
	}
	_, _ = r.Discard(4) // peeked, so it cannot fail
	buf, err := ReadBuffer(r, int(size))
	if err != nil {
		return Reply{}, err
	}
	reply := Reply{buf: buf}
	if err := reply.parse(buf.b, server); err != nil {
		reply.Release()
		return Reply{}, err
	}
	return reply, nil
}

func oversized(r *bufio.Reader, size int64, limit int) (Reply, error) {
	start, _ := r.Peek(r.Buffered())
	_, n := protowire.ConsumeVarint(start[4:])
	what := fmt.Sprintf("a reply of %d bytes is past the limit of %d (max_reply_size)", size, limit)
	if f := (fields{rest: start[4+max(n, 0):]}); f.next() && f.tag == 1<<3|varint {
		return Reply{ID: uint32(f.value), Err: fmt.Errorf("%w: %s", hbase.ErrTooLarge, what)},
			fmt.Errorf("connection dropped: for another call, %s", what)
	}
	return Reply{}, Malformed(what)
}

func (r *Reply) parse(frame []byte, server string) error {
	header, n := protowire.ConsumeBytes(frame)
	if n < 0 {
		return errBadMessage
	}
	var cells uint64
	f := fields{rest: header}
	for f.next() {
		switch f.tag {
		case 1<<3 | varint:
			r.ID = uint32(f.value)
		case 2<<3 | delimited:
			r.Err = callException(f.bytes, server)
		case 3<<3 | delimited:
			if meta := (fields{rest: f.bytes}); meta.next() && meta.tag == 1<<3|varint {
				cells = meta.value
			}
		}
	}
	if f.err != nil || r.Err != nil {
		return f.err
	}
	// The frame's own length was sound, so from here damage is one call's alone.
	body, m := protowire.ConsumeBytes(frame[n:])
	switch {
	case m < 0:
		r.Err = errBadMessage
	case uint64(len(frame)-n-m) != cells:
		r.Err = Malformed("the cell block's length disagrees with its header")
	default:
		r.Body, r.Cells = body, frame[n+m:]
	}
	return nil
}
