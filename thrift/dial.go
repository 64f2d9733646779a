package thrift

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/rawsock"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/thriftwire"
	"github.com/remora-hbase/remora/internal/thriftwire/thrift2"
	"github.com/remora-hbase/remora/telemetry"
)

// A dialler opens sockets that are known to be served, by the right API. A stock server
// accepts more than it has threads for.
type dialler struct {
	dial     func(ctx context.Context, network, addr string) (net.Conn, error)
	secure   func(ctx context.Context, conn net.Conn, addr string) (net.Conn, error)
	hook     func(telemetry.Dial)
	api      int
	dialect  thriftwire.Dialect
	timeout  time.Duration
	maxReply int
}

// patience is how long a server is given to answer a ping, where silence only leads to
// a closer look.
const patience = time.Second

func (d *dialler) open(limit retry.Limit, h *host) (s *socket, err error) {
	start := time.Now()
	if d.hook != nil {
		defer func() { d.hook(telemetry.Dial{Server: h.addr, Duration: time.Since(start), Err: err}) }()
	}
	limit = limit.Before(start.Add(d.timeout))
	if s, err = d.connect(limit, h, d.dialect); err != nil {
		return nil, err
	}
	if h.met.Load() {
		err = d.greet(limit, s)
	} else if err = d.greet(limit.Before(time.Now().Add(patience)), s); s.spoilt && !errors.Is(err, hbase.ErrTLS) {
		s.net.Close()
		if s, err = d.diagnose(limit, h); err != nil {
			return nil, err
		}
	}
	if err != nil {
		s.net.Close()
		return nil, err
	}
	h.met.Store(true)
	return s, nil
}

func (d *dialler) connect(limit retry.Limit, h *host, dialect thriftwire.Dialect) (*socket, error) {
	ctx, cancel := context.WithDeadline(limit.Ctx, limit.Deadline)
	defer cancel()
	raw, err := d.dial(ctx, "tcp", h.addr)
	conn := rawsock.Wrap(raw)
	if err == nil && d.secure != nil {
		if conn, err = d.secure(ctx, conn, h.addr); err != nil {
			raw.Close()
		}
	}
	switch {
	case errors.Is(err, hbase.ErrTLS):
		return nil, retry.Final(err)
	case err != nil && ctx.Err() != nil:
		return nil, retry.ErrNoAnswer
	case err != nil:
		return nil, err
	}
	// A struct can be one byte on the wire, and is far more in memory.
	s := &socket{net: raw, conn: thriftwire.NewConn(conn, thriftwire.Limits{Bytes: d.maxReply, Elements: d.maxReply / 8}), host: h, born: time.Now()}
	s.conn.Speak(dialect)
	return s, nil
}

// greet makes sure of the server's API, and learns its age.
func (d *dialler) greet(limit retry.Limit, s *socket) error {
	api, err := s.ping(limit)
	if err == nil && api == 0 {
		// No scanner has this id, and each API has its own name for closing one.
		var other bool
		api = d.api
		if other, err = s.knows(limit, request{method: closeScanner[3-d.api], args: &thriftwire.ScannerCall{ID: -1}}); other {
			api = 3 - d.api
		} else if err == nil && api == 2 {
			var recent bool
			recent, err = s.knows(limit, request{method: "tableExists", args: &thrift2.TableCall{Table: thrift2.NewTableName("hbase:meta")}})
			s.old = !recent
		}
	}
	if err == nil && api != d.api {
		return retry.Final(fmt.Errorf("the server runs Thrift %d, not Thrift %d: its URL begins %s", api, d.api, schemes[api]))
	}
	return err
}

var (
	schemes      = map[int]string{1: "hbase+thrift://", 2: "hbase+thrift2://"}
	closeScanner = map[int]string{1: "scannerClose", 2: "closeScanner"}
)

// diagnose is for a server that has never answered. One that is given the wrong dialect
// hangs up or waits for more, so all four are tried at once.
func (d *dialler) diagnose(limit retry.Limit, h *host) (*socket, error) {
	var (
		others  sync.WaitGroup
		answers = make(chan thriftwire.Dialect, len(thriftwire.Dialects))
	)
	ctx, cancel := context.WithCancel(limit.Ctx)
	for _, dialect := range thriftwire.Dialects {
		if dialect == d.dialect {
			continue
		}
		others.Go(func() {
			limit := retry.Limit{Ctx: ctx, Deadline: limit.Deadline}
			if s, err := d.connect(limit, h, dialect); err == nil {
				defer s.net.Close()
				if _, err := s.ping(limit); err == nil {
					answers <- dialect
					time.AfterFunc(patience/4, cancel) // a gateway answers in all of them
				}
			}
		})
	}
	defer others.Wait()
	defer cancel()
	s, err := d.connect(limit, h, d.dialect)
	if err != nil {
		return nil, err
	}
	if err = d.greet(retry.Limit{Ctx: ctx, Deadline: limit.Deadline}, s); err == nil && !s.spoilt {
		return s, nil
	}
	if s.net.Close(); !s.spoilt {
		return nil, err
	}
	retry.Within(ctx, patience).Wait(nil)
	if len(answers) > 0 {
		return nil, retry.Final(fmt.Errorf("the server has another transport or protocol than %v: put %v in the URL's query", d.dialect, <-answers))
	}
	err = fmt.Errorf("%w; check that this is a Thrift server's port, 9090 by default, and that the server needs no HTTP, SASL or TLS", err)
	if errors.Is(err, errHungUp) || errors.Is(err, hbase.ErrMalformedReply) {
		return nil, retry.Final(err)
	}
	return nil, err
}
