package server

import (
	"encoding/binary"
	"io"
	"maps"
	"path"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora/internal/frame"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/wire"
)

// ZooKeeper's operations and error codes.
const (
	zkExists       = 3
	zkGetData      = 4
	zkGetChildren  = 8
	zkPing         = 11
	zkGetChildren2 = 12
	zkSetWatches   = 101
	zkClose        = -11

	zkNoNode        = -101
	zkUnimplemented = -6

	zkStatSize = 68
)

func appendInt(b []byte, v int) []byte { return binary.BigEndian.AppendUint32(b, uint32(v)) }

func appendBuffer(b []byte, data string) []byte { return append(appendInt(b, len(data)), data...) }

// serveZooKeeper answers reads. A watch is accepted and never fires.
func (s *session) serveZooKeeper(r io.Reader) {
	send := func(packet []byte) bool {
		_, err := s.socket.Write(appendBuffer(nil, string(packet)))
		return err == nil
	}
	// The request holds a version, a transaction and then the session's timeout.
	connect, err := frame.Read(r)
	if err != nil || len(connect) < 16 || !s.awake() {
		return
	}
	accepted := binary.BigEndian.AppendUint64(append(make([]byte, 4), connect[12:16]...), 1)
	for ok := send(append(appendBuffer(accepted, string(make([]byte, 16))), 0)); ok; {
		request, err := frame.Read(r)
		if err != nil || len(request) < 8 || !s.lock() {
			return
		}
		op := int32(binary.BigEndian.Uint32(request[4:]))
		body, code := s.node.cluster.zooKeeper(op, request[8:])
		s.node.cluster.mu.Unlock()
		header := appendInt(binary.BigEndian.AppendUint64(request[:4:4], 1), code)
		ok = send(append(header, body...)) && op != zkClose
	}
}

func (c *Cluster) zooKeeper(op int32, request []byte) (body []byte, code int) {
	switch op {
	case zkPing, zkSetWatches, zkClose:
		return nil, 0
	case zkExists, zkGetData, zkGetChildren, zkGetChildren2:
	default:
		return nil, zkUnimplemented
	}
	if len(request) < 5 {
		return nil, zkNoNode
	}
	znodes, znode := c.znodes(), string(request[4:len(request)-1]) // between its length and the watch flag
	data, exists := znodes[znode]
	switch {
	case !exists:
		return nil, zkNoNode
	case op == zkGetData:
		body = appendBuffer(nil, data)
	case op != zkExists:
		children := slices.DeleteFunc(slices.Sorted(maps.Keys(znodes)), func(child string) bool { return child == "/" || path.Dir(child) != znode })
		body = appendInt(nil, len(children))
		for _, child := range children {
			body = appendBuffer(body, path.Base(child))
		}
	}
	if op != zkGetChildren {
		body = append(body, make([]byte, zkStatSize)...)
	}
	return body, 0
}

func (c *Cluster) znodes() map[string]string {
	// The data follows a header that names its writer.
	content := func(m proto.Message) string { return string(appendBuffer([]byte{0xFF}, "remora")) + stored(m) }
	znodes := map[string]string{
		"/": "", "/hbase": "", "/hbase/backup-masters": "",
		"/hbase/hbaseid": content(&pb.ClusterId{ClusterId: &c.id}),
		"/hbase/master":  content(&pb.Master{Master: c.master.name()}),
	}
	if n := c.meta.regions[0].server; n != nil {
		znodes["/hbase/meta-region-server"] = content(&pb.MetaRegionServer{Server: n.name(), RpcVersion: new(uint32(0))})
	}
	return znodes
}

// stored is a message as HBase keeps it in a znode or in meta.
func stored(m proto.Message) string { return "PBUF" + string(wire.Marshal(m)) }
