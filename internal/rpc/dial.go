package rpc

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/rawsock"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
	"github.com/remora-hbase/remora/telemetry"
)

// dial opens the connection, or fails it.
func (c *conn) dial() error {
	pool, start := c.link.pool, time.Now()
	o := opening{conn: c, secure: pool.cfg.TLS}
	err := o.open()
	for n := 1; err != nil && n < pool.cfg.ConnectAttempts && pool.ctx.Err() == nil && retry.Classify(err).Retry; n++ {
		retry.Within(pool.ctx, pool.cfg.ConnectPause).Wait(nil)
		err = o.open()
	}
	if hook := pool.cfg.Hooks.Dial; hook != nil {
		hook(telemetry.Dial{Server: c.link.server.Addr, Duration: time.Since(start), Err: err})
	}
	if c.logDial(err); err != nil {
		// A refusal is an answer: calls learn more from it than from being held.
		if timeout, ok := errors.AsType[net.Error](err); (!ok || !timeout.Timeout()) && !errors.Is(err, retry.ErrNoAnswer) {
			c.link.server.health.hear()
		}
		c.fail(hbase.StepConnect, err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		o.close()
		return c.err
	}
	_, c.direct = o.socket.(*net.TCPConn)
	c.socket, c.stream, c.answered = o.socket, o.stream, o.confirmed
	if !pool.cfg.Negotiates() { // so the handshake shares a write with the first request
		c.out = append(wire.AppendHeader([]byte(wire.SimplePreamble), c.link.service, pool.cfg.User, ""), c.out...)
	}
	c.state.Store(open)
	return nil
}

// Negotiates reports whether a connection needs the server's agreement before it can be used.
func (c *Config) Negotiates() bool { return c.TLS != nil || c.Auth != nil || c.Codec != nil }

// An opening is a connection until it is ready for requests.
type opening struct {
	conn   *conn
	secure TLSFunc
	// ctx ends when the time for the handshakes has run out.
	ctx    context.Context
	socket net.Conn
	stream stream
	// unwatch stops the end of ctx from closing the socket.
	unwatch func() bool
	// preamble is yet to be written.
	preamble  string
	confirmed bool
}

func (o *opening) open() error {
	l := o.conn.link
	ctx, cancel := context.WithTimeout(l.pool.ctx, l.pool.cfg.ConnectTimeout)
	defer cancel()
	o.ctx = ctx
	if err := o.conn.checkSnubs(ctx); err != nil {
		return err
	}
	err := o.negotiate()
	if late := o.unwatch != nil && !o.unwatch(); late && !isMismatch(err) {
		err = fmt.Errorf("%w to the handshake within %v (connect_timeout)", retry.ErrNoAnswer, l.pool.cfg.ConnectTimeout)
	}
	if o.unwatch = nil; err != nil {
		o.close()
		err = diagnose(err)
		l.server.noteSnub(err)
	}
	return err
}

func (o *opening) close() {
	if o.unwatch != nil {
		o.unwatch()
	}
	if o.socket != nil {
		o.socket.Close()
	}
	o.socket, o.unwatch = nil, nil
}

// connect replaces the socket with a new one, and starts any TLS on it.
func (o *opening) connect() error {
	o.close()
	l := o.conn.link
	socket, err := l.pool.cfg.Dial(o.ctx, "tcp", l.server.Addr)
	if err != nil {
		return err
	}
	o.socket, o.unwatch = socket, context.AfterFunc(o.ctx, func() { socket.Close() })
	top := net.Conn(&heeded{rawsock.Wrap(socket), o.conn})
	if o.secure != nil {
		if top, err = o.secure(o.ctx, top, l.server.Addr); err != nil {
			return err
		}
	}
	o.stream, o.preamble = stream{top, top}, wire.SimplePreamble
	return nil
}

func (o *opening) negotiate() error {
	l := o.conn.link
	cfg := &l.pool.cfg
	session, err := o.logIn()
	if err != nil || !cfg.Negotiates() {
		return err
	}
	if layer := session.Layer; layer != nil {
		// A token hides whose reply it holds, so one past a lower limit is still read,
		// in order to fail only that call.
		limit := max(cfg.MaxReplySize, 256<<20) + 1<<10
		o.stream = stream{&unwrapper{from: bufio.NewReaderSize(o.stream.Reader, readBuffer), layer: layer, limit: limit, server: l.server.Addr}, &wrapper{to: o.stream.Writer, layer: layer}}
	}
	codec, class := l.codec(), ""
	if codec != nil {
		class = codec.Class()
	}
	err = o.write(wire.AppendHeader(nil, l.service, session.User, class))
	if codec != nil {
		o.stream.Writer = &compressor{to: o.stream.Writer, codec: codec}
	}
	if err != nil || l.service != wire.ClientService {
		return err
	}
	return o.confirm(codec)
}

// codec returns nil for a service that has no cell blocks.
func (l *link) codec() driver.Codec {
	if l.service != wire.ClientService {
		return nil
	}
	return l.pool.cfg.Codec
}

func (o *opening) logIn() (driver.Session, error) {
	l := o.conn.link
	cfg := &l.pool.cfg
	if cfg.Auth == nil {
		return driver.Session{User: cfg.User}, o.connect()
	}
	host, _, _ := net.SplitHostPort(l.server.Addr)
	peer := driver.Peer{Host: host, Master: l.service == wire.MasterService || l.service == wire.RegistryService, RegionServer: l.service != wire.MasterService}
	o.conn.atKDC.Store(true)
	session, err := cfg.Auth.Authenticate(o.ctx, peer, func() (driver.Tokens, error) {
		o.conn.atKDC.Store(false)
		err := o.connect()
		o.preamble = wire.KerberosPreamble
		return o, err
	})
	switch o.conn.atKDC.Store(false); {
	case !errors.Is(err, wire.ErrNoKerberos):
		return session, err
	case !cfg.AllowSimple:
		return session, fmt.Errorf("%w: the client is set for Kerberos, and %w: set kerberos=false, or hbase.ipc.client.fallback-to-simple-auth-allowed",
			hbase.ErrProtection, wire.ErrNoKerberos)
	}
	cfg.Log.Warn("the server has no Kerberos, so the connection has no login", "server", l.server.Addr)
	return driver.Session{User: cfg.User}, o.connect()
}

// Send implements driver.Tokens.
func (o *opening) Send(token []byte) error { return o.write(wire.AppendToken(nil, token)) }

func (o *opening) write(b []byte) error {
	_, err := o.stream.Write(append([]byte(o.preamble), b...))
	if o.preamble = ""; err != nil && o.secure != nil {
		// The server may have closed after an alert, which says why.
		if _, alert := o.stream.Read(make([]byte, 1)); errors.Is(alert, hbase.ErrTLS) {
			return alert
		}
	}
	return err
}

// confirm makes one exchange that changes nothing, so that a refusal of the certificate,
// the user or the codec comes before any write has been sent.
//
// A server that cannot run its codec accepts the header, and then drops each reply that has
// cells. But it does report a request's block that it cannot expand.
func (o *opening) confirm(codec driver.Codec) error {
	l := o.conn.link
	var req wire.Request
	if req.StartMulti(wire.SystemPriority, 0); codec != nil {
		req.Cells = [][]byte{wire.AppendCell(nil, "r", "f", "", 0, wire.CellPut, nil)}
	}
	if err := o.write(req.Append(nil, 0, l.pool.cfg.ConnectTimeout)); err != nil {
		return err
	}
	// Nothing else is owed, so this reader takes no bytes from the next.
	reply, err := wire.ReadReply(bufio.NewReader(o.stream), l.server.Addr, 1<<20)
	defer reply.Release()
	switch e, _ := errors.AsType[*hbase.ServerError](reply.Err); {
	case err != nil:
		return err
	case reply.ID == wire.RefusalID && reply.Err != nil:
		return reply.Err
	case codec != nil && e != nil && cannotDecode(e):
		return fmt.Errorf("%w: the server cannot run %s, so set compression to gzip or none: %w", errors.ErrUnsupported, codec.Class(), e)
	}
	o.confirmed = true
	l.server.served.Store(true)
	return nil
}
