package server

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/wire"
)

func (c *call) moveRegion(m *pb.MoveRegionRequest) (proto.Message, error) {
	r, err := c.open(string(m.GetRegion().GetValue()))
	if err != nil {
		return nil, err
	}
	addr := wire.ServerAddr(m.GetDestServerName())
	if i := slices.IndexFunc(c.servers, func(n *node) bool { return n.addr() == addr && n.process != nil }); i >= 0 {
		c.move(r, c.servers[i])
	} else {
		c.move(r, nil)
	}
	return nil, nil
}

func (c *call) splitRegion(m *pb.SplitTableRegionRequest) error {
	info := m.GetRegionInfo()
	t, err := c.tableIn(info.GetTableName(), true)
	if err != nil {
		return err
	}
	if r := t.regions[t.indexOf(string(info.GetStartKey()))]; uint64(r.id) == info.GetRegionId() {
		return c.split(r, m.GetSplitRow())
	}
	return throw("UnknownRegionException", "no region of %s has the id %d", t.name, info.GetRegionId())
}

func (c *call) mergeRegions(m *pb.MergeTableRegionsRequest) (err error) {
	regions := make([]*region, len(m.GetRegion()))
	for i, name := range m.GetRegion() {
		if regions[i], err = c.open(string(name.GetValue())); err != nil {
			return err
		}
	}
	return c.merge(regions)
}

// adminService is a region server's. There are no files, so a flush does nothing.
var adminService = map[string]handler{
	"GetServerInfo": handle(func(c *call, _ *none) (proto.Message, error) {
		return &pb.GetServerInfoResponse{ServerInfo: &pb.ServerInfo{ServerName: c.node.name()}}, nil
	}),
	"GetOnlineRegion": handle(func(c *call, _ *none) (proto.Message, error) {
		var reply pb.GetOnlineRegionResponse
		for _, r := range c.regionsOn(c.node) {
			reply.RegionInfo = append(reply.RegionInfo, r.info())
		}
		return &reply, nil
	}),
	"GetRegionInfo": handle(func(c *call, m *pb.GetRegionInfoRequest) (proto.Message, error) {
		r, err := c.served(m.GetRegion())
		if err != nil {
			return nil, err
		}
		return &pb.GetRegionInfoResponse{RegionInfo: r.info(), CompactionState: pb.GetRegionInfoResponse_NONE.Enum()}, nil
	}),
	"FlushRegion": handle(func(c *call, m *pb.FlushRegionRequest) (proto.Message, error) {
		_, err := c.served(m.GetRegion())
		return &pb.FlushRegionResponse{LastFlushTime: new(uint64(c.now()))}, err
	}),
	"CompactRegion": handle(func(c *call, m *pb.CompactRegionRequest) (proto.Message, error) {
		r, err := c.served(m.GetRegion())
		if m.Family != nil {
			err = lacks("compacting one family")
		} else if err == nil && m.GetMajor() {
			r.table.cells.Compact(r.start, r.end, c.now())
		}
		return nil, err
	}),
}
