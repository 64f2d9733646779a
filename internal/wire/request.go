package wire

import (
	"encoding/binary"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

// The services of HBase's RPC. A socket serves one.
const (
	ClientService   = "ClientService"
	MasterService   = "MasterService"
	AdminService    = "AdminService"
	RegistryService = "ClientMetaService"
)

// SystemPriority puts a request for hbase:meta ahead of users' requests.
const SystemPriority = 200

// A Request is one RPC.
type Request struct {
	Method   string
	Priority int
	Param    []byte
	// Cells are the pieces of the cell block.
	Cells [][]byte
	// Trace is from TraceInfo.
	Trace []byte
}

// TraceInfo encodes the headers that continue a trace on the server.
func TraceInfo(headers map[string]string) (b []byte) {
	for name, value := range headers {
		b = appendAttribute(b, 3, name, []byte(value))
	}
	return b
}

// Append appends the request's frame. The server drops a request that it has
// not answered within timeout.
func (r *Request) Append(b []byte, id uint32, timeout time.Duration) []byte {
	cells := 0
	for _, piece := range r.Cells {
		cells += len(piece)
	}
	const headerRoom = 64
	start := len(b)
	b = append(Grow(b, headerRoom+len(r.Param)+cells), 0, 0, 0, 0, 0) // the frame's length, and the header's, which without a trace fits one byte
	b = appendVarint(b, 1, uint64(id))
	b = appendBytes(b, 3, r.Method)
	b = appendBool(b, 4, true)
	if r.Trace != nil {
		b = appendBytes(b, 2, r.Trace)
	}
	if r.Priority != 0 {
		b = appendVarint(b, 6, uint64(min(r.Priority, math.MaxInt32)))
	}
	// Zero would mean no timeout at all.
	b = appendVarint(b, 7, uint64(min(max(timeout.Milliseconds()+1, 1), math.MaxInt32)))
	if cells > 0 { // last, where CompressRequests finds it
		b = appendVarint(appendLength(b, 5, 1+protowire.SizeVarint(uint64(cells))), 1, uint64(cells))
	}
	if size := len(b) - start - 5; size < 0x80 {
		b[start+4] = byte(size)
	} else {
		b = slices.Replace(b, start+4, start+5, protowire.AppendVarint(nil, uint64(size))...)
	}
	b = protowire.AppendBytes(b, r.Param)
	for _, piece := range r.Cells {
		b = append(b, piece...)
	}
	binary.BigEndian.PutUint32(b[start:], uint32(len(b)-start-4))
	return b
}
