package server

import (
	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora/internal/pb"
)

var registryService = map[string]handler{
	"GetClusterId": handle(func(c *call, _ *none) (proto.Message, error) { return &pb.ClusterId{ClusterId: &c.id}, nil }),
	"GetActiveMaster": handle(func(c *call, _ *none) (proto.Message, error) {
		return &pb.GetActiveMasterResponse{ServerName: c.master.name()}, nil
	}),
	"GetMasters": handle(func(c *call, _ *none) (proto.Message, error) {
		return &pb.GetMastersResponse{MasterServers: []*pb.GetMastersResponseEntry{{ServerName: c.master.name(), IsActive: new(true)}}}, nil
	}),
	"GetBootstrapNodes": handle(func(c *call, _ *none) (proto.Message, error) {
		return &pb.GetBootstrapNodesResponse{ServerName: []*pb.ServerName{c.master.name()}}, nil
	}),
	"GetMetaRegionLocations": handle(func(c *call, _ *none) (proto.Message, error) {
		var reply pb.GetMetaRegionLocationsResponse
		if r := c.meta.regions[0]; r.server != nil {
			reply.MetaLocations = []*pb.RegionLocation{{RegionInfo: r.info(), ServerName: r.server.name(), SeqNum: new(r.opening)}}
		}
		return &reply, nil
	}),
}

func (c *call) status(*pb.GetClusterStatusRequest) (proto.Message, error) {
	status := &pb.ClusterStatus{
		HbaseVersion: &pb.HBaseVersionFileContent{Version: &c.cfg.Version}, ClusterId: &pb.ClusterId{ClusterId: &c.id},
		Master: c.master.name(), BalancerOn: new(false),
	}
	for _, n := range c.servers {
		if n.process == nil {
			status.DeadServers = append(status.DeadServers, &pb.ServerName{HostName: &n.host, Port: new(uint32(n.port))})
			continue
		}
		load := &pb.ServerLoad{ReportEndTime: new(uint64(c.now()))}
		for _, r := range c.regionsOn(n) {
			name := &pb.RegionSpecifier{Type: pb.RegionSpecifier_REGION_NAME.Enum(), Value: []byte(r.name)}
			load.RegionLoads = append(load.RegionLoads, &pb.RegionLoad{RegionSpecifier: name, ReadRequestsCount: new(r.reads), WriteRequestsCount: new(r.writes)})
		}
		status.LiveServers = append(status.LiveServers, &pb.LiveServerInfo{Server: n.name(), ServerLoad: load})
		status.ServersName = append(status.ServersName, n.name())
	}
	return &pb.GetClusterStatusResponse{ClusterStatus: status}, nil
}
