package thrift

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/thriftwire"
	"github.com/remora-hbase/remora/internal/wire"
	"github.com/remora-hbase/remora/telemetry"
)

// A transport is a driver.Transport over a pool, in the words of one API.
type transport struct {
	api
	*caller
}

// An api is what differs between Thrift 1 and Thrift 2. It is given checked arguments.
type api interface {
	driver.Admin
	getMany(ctx context.Context, table string, gets []hbase.Get) ([]hbase.Row, error)
	exists(ctx context.Context, table string, get *hbase.Get) (bool, error)
	// together reports whether two gets can share a call.
	together(a, b *hbase.Get) bool

	mutate(ctx context.Context, table string, m *hbase.Mutation) (hbase.Row, error)
	// batches reports whether two mutations can share a call of mutateMany.
	batches(a, b *hbase.Mutation) bool
	mutateMany(ctx context.Context, table string, ms []*hbase.Mutation) error
	atomic(ctx context.Context, table string, c *hbase.Condition, ms []*hbase.Mutation, class wire.Class) (applied bool, err error)

	openScanner(table string, selection *hbase.Get, keys keyRange, rowsPerFetch int32, old bool) (request, error)
	// fetch returns the request for a page, and what reads the rows of its reply.
	fetch(scanner, rows int32) (request, func() []hbase.Row)
}

func open(ctx context.Context, cfg remora.Config) (driver.Transport, error) {
	if cfg.Kerberos.Enabled {
		return nil, fmt.Errorf("configuration: %w", unsupported("Kerberos is set, and the Thrift transport has no login; connect to the cluster itself, or set kerberos=false"))
	}
	secure, err := cfg.TLS.Handshaker(cfg.Logger)
	if err != nil {
		return nil, fmt.Errorf("configuration: %w", err)
	}
	c := &caller{cfg: cfg, policy: retry.Policy{
		Timeout: cfg.Timeout, Pause: cfg.Pause, OverloadPause: cfg.OverloadPause, Attempts: cfg.Attempts, Ration: retry.NewRation(),
	}}
	c.policy.Observe = c.retries.Observer(cfg.Hooks, cfg.Logger)
	c.calls.Init(cfg.MaxCalls, "calls in progress", "max_calls")
	c.scanners.Init(cfg.MaxScanners, "open scans", "max_scanners")
	d := dialler{
		dial: cfg.Dial, secure: secure, hook: cfg.Hooks.Dial, api: cfg.Thrift.API, timeout: cfg.ConnectTimeout, maxReply: cfg.MaxReplySize,
		dialect: thriftwire.Dialect{Framed: cfg.Thrift.Framed, Compact: cfg.Thrift.Compact},
	}
	if d.dial == nil {
		d.dial = new(net.Dialer).DialContext
	}
	c.pool = newPool(cfg.Thrift, d)
	t := &transport{api1{caller: c}, c}
	if cfg.Thrift.API == 2 {
		t.api = api2{caller: c}
	}

	ctx, cancel := t.WithDeadline(ctx)
	defer cancel()
	c.pool.survey(retry.Within(ctx, cfg.ConnectTimeout))
	b := c.policy.Start(ctx, cfg.ConnectTimeout)
	if err := b.Do(func(limit retry.Limit) error {
		s, err := c.pool.take(limit, nil, false)
		if err == nil {
			c.pool.put(s)
		}
		return err
	}); err != nil {
		t.Close()
		return nil, retry.Named("connect", "", err)
	}
	return t, nil
}

// ServerOf implements driver.Transport. Only the Thrift server knows.
func (*transport) ServerOf(_, _ string) string { return "" }

// ClusterID implements driver.Transport. Behind a server that is too old to say, the
// cluster is known by its Thrift servers.
func (t *transport) ClusterID(ctx context.Context) (string, error) {
	var id thriftwire.TextReply
	err := t.ask(ctx, "", request{"getClusterId", new(thriftwire.Empty), &id})
	if errors.Is(err, errors.ErrUnsupported) {
		return "Thrift at " + strings.Join(slices.Sorted(slices.Values(t.cfg.Thrift.Servers)), ","), nil
	}
	return id.Value, retry.Named("connect", "", err)
}

// Warm implements driver.Transport. It has one server look the regions up.
func (t *transport) Warm(ctx context.Context, tables []string) error {
	ctx, cancel := t.WithDeadline(ctx)
	defer cancel()
	for _, table := range tables {
		if _, err := t.Regions(ctx, table); err != nil {
			return retry.Named("warm", table, err)
		}
	}
	return nil
}

// State implements driver.Transport.
func (t *transport) State() telemetry.State {
	return telemetry.State{Calls: t.calls.Used(), Scanners: t.scanners.Used(), Retries: t.retries.Count(), Servers: t.pool.state()}
}

// closeGrace is how long Close waits for scanners to be released. Some servers would keep
// them for ever.
const closeGrace = 500 * time.Millisecond

// Close implements driver.Transport.
func (t *transport) Close() {
	t.releasing.Drain(closeGrace)
	t.pool.close()
}

func unsupported(what string) error { return fmt.Errorf("%w: %s", errors.ErrUnsupported, what) }
