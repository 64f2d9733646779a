package rpc

import (
	"context"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/faultproxy"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
)

const rpcTimeout = 10 * time.Second

// A model is a region server for synctest's clock. It has 30 handlers, answers
// every action with success, and takes the times that a test sets.
type model struct {
	rtt, perRequest, perAction time.Duration
	// deaf makes new sockets read nothing, and mute makes them answer nothing.
	deaf, mute bool

	pool     *Pool
	handlers chan struct{}
	unblock  chan struct{}
	serving  sync.WaitGroup

	mu      sync.Mutex
	dials   int
	sizes   []int // actions in each request, leaving out pings
	blocked string
	stuck   int
}

func (m *model) start(t *testing.T) *Server {
	t.Helper()
	m.handlers, m.unblock = make(chan struct{}, 30), make(chan struct{})
	ample := Limits{Calls: 1 << 20, Bytes: 1 << 30}
	m.pool = NewPool(Config{Dial: m.dial, ConnectTimeout: time.Second, RPCTimeout: rpcTimeout, MaxReplySize: 1 << 20, PerClient: ample, PerServer: ample})
	t.Cleanup(func() {
		m.pool.Close()
		close(m.unblock)
		m.serving.Wait()
	})
	return m.pool.Server("rs:1")
}

func (m *model) with(f func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	f()
}

func (m *model) dial(context.Context, string, string) (net.Conn, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.dials++
	client, server := net.Pipe()
	if mute := m.mute; !m.deaf {
		m.serving.Go(func() {
			faultproxy.ReadRequests(server, func(e *faultproxy.Exchange) bool {
				if !mute {
					m.serving.Go(func() {
						m.handle(e)
						time.Sleep(m.rtt)
						_, _ = server.Write(e.Frame())
					})
				}
				return true
			})
		})
	}
	return client, nil
}

func (m *model) handle(e *faultproxy.Exchange) {
	var (
		multi   pb.MultiRequest
		single  pb.GetRequest
		reply   pb.MultiResponse
		regions []string // one for each action
	)
	if e.Method() == "Multi" {
		_ = proto.Unmarshal(e.Param, &multi)
	} else {
		_ = proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(e.Param, &single)
		regions = []string{string(single.GetRegion().GetValue())}
	}
	for _, region := range multi.GetRegionAction() {
		results := &pb.RegionActionResult{}
		for _, action := range region.GetAction() {
			regions = append(regions, string(region.GetRegion().GetValue()))
			results.ResultOrException = append(results.ResultOrException, &pb.ResultOrException{Index: action.Index})
		}
		reply.RegionActionResult = append(reply.RegionActionResult, results)
	}
	e.Result = wire.Marshal(&reply)

	var (
		handlers chan struct{}
		work     time.Duration
	)
	m.with(func() { handlers, work = m.handlers, m.perRequest+time.Duration(len(regions))*m.perAction })
	handlers <- struct{}{}
	defer func() { <-handlers }()
	var blocked bool
	m.with(func() {
		if len(regions) > 0 {
			m.sizes = append(m.sizes, len(regions))
		}
		if blocked = slices.Contains(regions, m.blocked); blocked {
			m.stuck++
		}
	})
	if blocked {
		<-m.unblock
	}
	time.Sleep(work)
}

// do makes one call, and returns it with the time that it took.
func do(ctx context.Context, region *Region, write bool, timeout time.Duration) (*Call, time.Duration) {
	c := &Call{Region: region}
	if _ = c.Action.Get(&hbase.Get{Key: "r"}, false); write {
		_ = c.Action.Mutation(hbase.NewDelete("r"), -1, wire.Nonce{})
	}
	start := time.Now()
	new(Group).Do(retry.Within(ctx, timeout), []*Call{c})
	return c, time.Since(start)
}
