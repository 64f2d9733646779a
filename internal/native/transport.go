// Package native is the driver.Transport for HBase's own RPC protocol. It routes
// each request to its region and retries it within the call's deadline.
package native

import (
	"context"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/gauge"
	"github.com/remora-hbase/remora/internal/locate"
	"github.com/remora-hbase/remora/internal/observe"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/rpc"
	"github.com/remora-hbase/remora/internal/spare"
	"github.com/remora-hbase/remora/internal/wire"
	"github.com/remora-hbase/remora/telemetry"
)

// Config is what a Transport needs. No field has a default.
type Config struct {
	// Either ZooKeeper and ZNode, or Registry, name the cluster.
	ZooKeeper []string
	ZNode     string
	Registry  []string

	RPC   rpc.Config
	Retry retry.Policy
	// Attempt is how long one attempt can take.
	Attempt Timeouts
	// MaxCellSize sets no limit if it is negative.
	MaxCellSize  int
	ScanPageSize int
}

// Timeouts has a time for each kind of request.
type Timeouts struct{ Read, Write, Scan, Meta, ZooKeeper, Other time.Duration }

// A Transport is a connection to one cluster.
type Transport struct {
	cfg     Config
	pool    *rpc.Pool
	finder  *locate.Finder
	locator *locate.Locator

	// Batches have a pool of their own, so that single calls do not keep their
	// large runners alive. A runner's channel must not outlive a synctest bubble,
	// so the pools are not shared between clients.
	singleRunners, batchRunners spare.Pool[runner]

	nonceGroup uint64
	nonces     atomic.Uint64
	// version is the master's version, once it is known.
	version atomic.Pointer[version]
	// releasing counts the scanners that are being closed in the background.
	releasing gauge.Gauge
	retries   observe.Retries
}

var _ driver.Transport = (*Transport)(nil)

// Connect returns a Transport once it has learned where meta is.
func Connect(ctx context.Context, cfg Config) (*Transport, error) {
	t := &Transport{cfg: cfg, pool: rpc.NewPool(cfg.RPC), nonceGroup: rand.Uint64() | 1}
	t.cfg.Retry.Ration, t.cfg.Retry.Observe = retry.NewRation(), t.retries.Observer(cfg.RPC.Hooks, cfg.RPC.Log)
	if len(cfg.Registry) > 0 {
		t.finder = locate.Registry(t.pool, cfg.Attempt.Other, cfg.Registry)
	} else {
		t.finder = locate.ZooKeeper(t.pool, cfg.Attempt.ZooKeeper, cfg.ZooKeeper, cfg.ZNode)
	}
	t.locator = locate.New(t.pool, locate.Meta(t.finder), cfg.Attempt.Meta)

	addr, err := t.find(ctx, locate.MetaServer)
	if err == nil && cfg.RPC.Negotiates() {
		err = t.checkHandshake(ctx, addr)
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// checkHandshake reports a mismatch of security or compression with one server. It leaves
// any other failure to the first call.
func (t *Transport) checkHandshake(ctx context.Context, addr string) error {
	limit := retry.Within(ctx, min(t.cfg.RPC.ConnectTimeout, t.cfg.Retry.Timeout))
	if err := t.pool.Server(addr).Connect(limit, rpc.Meta); err != nil && !retry.Classify(err).Retry {
		return retry.Named("connect", "", err)
	}
	return nil
}

// State implements driver.Transport.
func (t *Transport) State() telemetry.State {
	state := t.pool.State()
	state.Retries, state.Tables = t.retries.Count(), t.locator.Tables()
	return state
}

func (t *Transport) find(ctx context.Context, role locate.Role) (found string, _ error) {
	b := t.start(ctx)
	err := b.Do(func(limit retry.Limit) (err error) {
		found, err = t.finder.Find(limit, role)
		return err
	})
	return found, retry.Named("connect", "", err)
}

// ServerOf implements driver.Transport.
func (t *Transport) ServerOf(name, key string) string {
	if table, err := t.locator.Table(name); err == nil {
		if l := table.Known(locate.Probe{Key: key}); l != nil && l.Region != nil {
			return l.Region.Server.Addr
		}
	}
	return ""
}

// ClusterID implements driver.Transport.
func (t *Transport) ClusterID(ctx context.Context) (string, error) {
	return t.find(ctx, locate.ClusterID)
}

// closeGrace is how long Close waits for scanners to be released, which spares
// the servers holding them until their leases end.
const closeGrace = 500 * time.Millisecond

// Close implements driver.Transport.
func (t *Transport) Close() {
	t.releasing.Drain(closeGrace)
	t.pool.Close()
}

// start begins the budget of a call that is not a read, a write or a scan.
func (t *Transport) start(ctx context.Context) retry.Budget {
	return t.cfg.Retry.Start(ctx, t.cfg.Attempt.Other)
}

// admit counts one call or scan against the client's limit.
func admit(g *gauge.Gauge) error {
	if err := g.Take(1); err != nil {
		return retry.At(hbase.StepQueue, "", err)
	}
	return nil
}

// WithDeadline implements driver.Transport.
func (t *Transport) WithDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	return t.cfg.Retry.WithDeadline(ctx)
}

// newNonces returns the first of n nonces that have never been used.
func (t *Transport) newNonces(n int) wire.Nonce {
	return wire.Nonce{Group: t.nonceGroup, Number: t.nonces.Add(uint64(n)) - uint64(n) + 1}
}

// at says that an error arose in a request to a region.
func at(l *locate.Location, err error) error {
	return retry.At(hbase.StepRequest, l.Region.Server.Addr, err)
}
