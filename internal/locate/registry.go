package locate

import (
	"fmt"
	"slices"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/rpc"
	"github.com/remora-hbase/remora/internal/wire"
)

// maxLearnedSeeds bounds how many servers a failing search can go on to ask.
const maxLearnedSeeds = 10

// Registry returns a Finder that asks HBase's own servers. It learns further
// seeds from them, and so outlives the ones it was given.
func Registry(pool *rpc.Pool, timeout time.Duration, seeds []string) *Finder {
	f := &Finder{pool: pool, timeout: timeout, step: hbase.StepRegistry, port: "an RPC port of HBase", seeds: seeds}
	f.ask = func(limit retry.Limit, seed string, role Role) (string, error) {
		server := pool.Server(seed)
		addr, err := askRegistry(limit, server, role)
		if err == nil {
			_ = pool.Go(func() { f.learnSeeds(server) }) // a closed pool needs none
		}
		return addr, err
	}
	return f
}

func askRegistry(limit retry.Limit, server *rpc.Server, role Role) (addr string, err error) {
	what := "the active master"
	switch role {
	case ClusterID:
		var reply pb.ClusterId
		err = server.Invoke(limit, rpc.Registry, "GetClusterId", nil, &reply)
		what, addr = "the cluster's id", reply.GetClusterId()
	case ActiveMaster:
		var reply pb.GetActiveMasterResponse
		err = server.Invoke(limit, rpc.Registry, "GetActiveMaster", nil, &reply)
		addr = wire.ServerAddr(reply.GetServerName())
	default:
		what = MetaTable
		var reply pb.GetMetaRegionLocationsResponse
		err = server.Invoke(limit, rpc.Registry, "GetMetaRegionLocations", nil, &reply)
		for _, at := range reply.GetMetaLocations() {
			if at.GetRegionInfo().GetReplicaId() == 0 {
				addr = wire.ServerAddr(at.GetServerName())
			}
		}
	}
	if err == nil && addr == "" {
		err = fmt.Errorf("it does not know where %s is: %w", what, errNotYet)
	}
	return addr, err
}

func (f *Finder) learnSeeds(server *rpc.Server) {
	var reply pb.GetBootstrapNodesResponse
	if server.Invoke(retry.Within(f.pool.Context(), f.timeout), rpc.Registry, "GetBootstrapNodes", nil, &reply) != nil {
		return // releases before 2.5 lack the call
	}
	var learned []string
	for _, name := range reply.GetServerName() {
		if addr := wire.ServerAddr(name); addr != "" && !slices.Contains(f.seeds, addr) && len(learned) < maxLearnedSeeds {
			learned = append(learned, addr)
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(learned) > 0 {
		f.learned = learned
	}
}
