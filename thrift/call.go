package thrift

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/gauge"
	"github.com/remora-hbase/remora/internal/observe"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
	"github.com/remora-hbase/remora/telemetry"
)

// A caller makes calls, and sends each again only while that is safe.
type caller struct {
	cfg    remora.Config
	policy retry.Policy
	pool   *pool

	calls, scanners gauge.Gauge
	retries         observe.Retries
	// releasing counts the scanners that are being closed.
	releasing gauge.Gauge
}

// A call is a request, which may depend on the server's age, and what has befallen it.
type call struct {
	class   wire.Class
	table   string
	request func(old bool) (request, error)

	// unknown means that an attempt may have been applied.
	unknown bool
	hangUps int
}

func fixed(r request) func(bool) (request, error) {
	return func(bool) (request, error) { return r, nil }
}

// WithDeadline implements driver.Transport.
func (c *caller) WithDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	return c.policy.WithDeadline(ctx)
}

// noLimit leaves an attempt to the call's deadline.
const noLimit = 100 * 365 * 24 * time.Hour

// ask makes a call that changes nothing.
func (c *caller) ask(ctx context.Context, table string, r request) error {
	return c.read(ctx, table, fixed(r))
}

func (c *caller) read(ctx context.Context, table string, r func(old bool) (request, error)) error {
	return c.do(ctx, cmp.Or(c.cfg.ReadTimeout, c.cfg.RPCTimeout), &call{class: wire.Read, table: table, request: r})
}

// write makes a call that changes rows. One that cannot be resent has no cause to give up
// before its deadline.
func (c *caller) write(ctx context.Context, class wire.Class, table string, r func(old bool) (request, error)) error {
	attempt := c.cfg.RPCTimeout
	if class > wire.Write {
		attempt = noLimit
	}
	return c.do(ctx, cmp.Or(c.cfg.WriteTimeout, attempt), &call{class: class, table: table, request: r})
}

// change makes a call that changes a table or a namespace.
func (c *caller) change(ctx context.Context, name string, r request) error {
	return c.do(ctx, noLimit, &call{class: wire.Once, table: name, request: fixed(r)})
}

func (c *caller) do(ctx context.Context, attempt time.Duration, call *call) error {
	if err := c.calls.Take(1); err != nil {
		return retry.At(hbase.StepQueue, "", err)
	}
	defer c.calls.Add(-1)
	b := c.policy.Start(ctx, attempt)
	err := b.Do(func(limit retry.Limit) error {
		s, err := c.pool.take(limit, nil, call.class > wire.Write)
		if err == nil {
			err = c.attempt(limit, s, call, nil)
		}
		return err
	})
	if err == nil {
		return nil
	}
	e := retry.AsOpError(err)
	e.OutcomeUnknown = call.unknown
	return e
}

// A server that cannot read a request, or in HBase 1 cannot run it, hangs up. After this
// many times, on sockets that it had just served, that is taken for its answer.
const maxHangUps = 3

// attempt sends a call on a socket that it then gives back, after running done if that is
// set and the call has succeeded.
func (c *caller) attempt(limit retry.Limit, s *socket, call *call, done func()) error {
	r, err := call.request(s.old)
	if err != nil {
		c.pool.put(s)
		return retry.Final(err)
	}
	proven := s.used.Sub(s.born) < patience && time.Since(s.used) < pingAfter
	start := time.Now()
	reply, unknown, err := s.exchange(limit, r)
	if hook := c.cfg.Hooks.Request; hook != nil {
		hook(telemetry.Request{Server: s.host.addr, Method: r.method, Duration: time.Since(start), Err: err})
	}
	silent := errors.Is(err, errHungUp) || errors.Is(err, retry.ErrNoAnswer) && limit.Ctx.Err() == nil
	if err == nil {
		unknown, err = failureOf(reply, r.method, call.table, s.host.addr)
	}
	if err == nil && done != nil {
		done()
	}
	if silent {
		c.pool.fail(s)
	} else {
		c.pool.put(s)
	}
	if err == nil {
		return nil
	}
	call.unknown = call.unknown || unknown && call.class != wire.Read
	if errors.Is(err, errHungUp) && proven {
		call.hangUps++
	}
	switch {
	case c.pool.life.Err() != nil:
		err = hbase.ErrClosed
	case call.hangUps == maxHangUps:
		err = retry.Final(fmt.Errorf("%w, each time it got this request: a framed server does so past 2 MiB "+
			"(hbase.regionserver.thrift.framed.max_frame_size_in_mb), and that of HBase 1 for a bad argument, which its log names", err))
	case unknown && call.class > wire.Write:
		err = retry.Final(err)
	}
	return retry.At(hbase.StepRequest, s.host.addr, err)
}
