package native

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
)

func (t *Transport) clusterStatus(ctx context.Context, options ...pb.Option) (*pb.ClusterStatus, error) {
	var reply pb.GetClusterStatusResponse
	err := t.ask(ctx, "GetClusterStatus", &pb.GetClusterStatusRequest{Options: options}, &reply)
	return reply.GetClusterStatus(), err
}

// Status implements driver.Admin.
func (t *Transport) Status(ctx context.Context) (hbase.ClusterStatus, error) {
	m, err := t.clusterStatus(ctx)
	if err != nil {
		return hbase.ClusterStatus{}, retry.Named("status", "", err)
	}
	status := hbase.ClusterStatus{
		ID: m.GetClusterId().GetClusterId(), Version: m.GetHbaseVersion().GetVersion(), BalancerOn: m.GetBalancerOn(),
		Master: wire.ServerAddr(m.GetMaster()), BackupMasters: addresses(m.GetBackupMasters()), DeadServers: addresses(m.GetDeadServers()),
		RegionLoads: map[string]hbase.RegionLoad{},
	}
	for _, live := range m.GetLiveServers() {
		load := live.GetServerLoad()
		status.Servers = append(status.Servers, hbase.ServerStatus{
			Addr: wire.ServerAddr(live.GetServer()), StartCode: int64(live.GetServer().GetStartCode()),
			Regions: len(load.GetRegionLoads()), RequestsPerSecond: int64(load.GetNumberOfRequests()),
			UsedHeapMB: int(load.GetUsedHeap_MB()), MaxHeapMB: int(load.GetMaxHeap_MB()),
		})
		if millis := load.GetReportEndTime(); millis > 0 {
			status.Servers[len(status.Servers)-1].Reported = time.UnixMilli(int64(millis))
		}
		for _, r := range load.GetRegionLoads() {
			status.RegionLoads[string(r.GetRegionSpecifier().GetValue())] = hbase.RegionLoad{
				FileMB: int64(r.GetStorefileSize_MB()), MemoryMB: int64(r.GetMemStoreSize_MB()),
				Reads: int64(r.GetReadRequestsCount()), Writes: int64(r.GetWriteRequestsCount()),
			}
		}
	}
	slices.SortFunc(status.Servers, func(a, b hbase.ServerStatus) int { return strings.Compare(a.Addr, b.Addr) })
	for _, region := range m.GetRegionsInTransition() {
		status.RegionsInTransition = append(status.RegionsInTransition, string(region.GetSpec().GetValue()))
	}
	return status, nil
}

func addresses(names []*pb.ServerName) (addrs []string) {
	for _, name := range names {
		addrs = append(addrs, wire.ServerAddr(name))
	}
	slices.Sort(addrs)
	return addrs
}
