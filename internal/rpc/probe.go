package rpc

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
)

// Some mismatches of security get no answer. A server that requires TLS just hangs up, and
// 3.0.0-alpha-4 loses whatever it says to a preamble. These probes find the cause, each on
// a socket of its own.

// noteSnub counts a failure if it is a server that hung up, and has never answered.
func (s *Server) noteSnub(err error) {
	op, _ := errors.AsType[*net.OpError](err)
	if reset := op != nil && (op.Op == "read" || op.Op == "write") && !errors.Is(err, net.ErrClosed); (reset || errors.Is(err, errHungUp)) && !s.served.Load() {
		s.snubs.Add(1)
	}
}

// checkSnubs looks for the reason why a server keeps hanging up.
func (c *conn) checkSnubs(ctx context.Context) error {
	const suspicious = 2
	s, cfg := c.link.server, &c.link.pool.cfg
	if n := s.snubs.Load(); n < suspicious || s.served.Load() || !s.snubs.CompareAndSwap(n, suspicious-1) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, cfg.ConnectTimeout/2)
	defer cancel()
	switch {
	case cfg.TLS == nil && c.link.speaksTLS(ctx):
		return retry.Final(fmt.Errorf("%w: the server requires it: use the cluster's hbase-site.xml, or set tls=true", hbase.ErrTLS))
	case cfg.Auth == nil && c.askLogin(ctx, cfg.TLS) == hasLogin:
		return retry.Final(errLoginRequired)
	case cfg.TLS != nil && c.askLogin(ctx, nil) != unknownLogin && !c.link.speaksTLS(ctx):
		return retry.Final(fmt.Errorf("%w: the server does not speak it: set tls=false, or turn it on there", hbase.ErrTLS))
	}
	return nil
}

func (l *link) speaksTLS(ctx context.Context) bool {
	socket, err := l.pool.cfg.Dial(ctx, "tcp", l.server.Addr)
	if err != nil {
		return false // the real dial will report it
	}
	defer socket.Close()
	// The handshake is given up as soon as the server has shown a certificate.
	errSpoke := errors.New("it speaks TLS")
	probe := tls.Client(socket, &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(tls.ConnectionState) error { return errSpoke }})
	return errors.Is(probe.HandshakeContext(ctx), errSpoke)
}

type login int

const (
	unknownLogin login = iota
	hasLogin
	noLogin
)

// askLogin sends a token that is no good, and then a ping. A server with Kerberos refuses the
// first. One without it skips that, and answers the second.
func (c *conn) askLogin(ctx context.Context, secure TLSFunc) login {
	o := opening{conn: c, ctx: ctx, secure: secure}
	defer o.close()
	if o.connect() != nil {
		return unknownLogin
	}
	o.preamble = wire.KerberosPreamble
	if o.write(wire.AppendProbe(wire.AppendToken(nil, []byte{0}), c.link.service, time.Second)) != nil {
		return unknownLogin
	}
	r := bufio.NewReader(o.stream)
	// A login's answer begins with a status of 0 or 1, and a reply with a greater length.
	if start, _ := r.Peek(4); string(start) > "\x00\x00\x00\x01" {
		if _, err := wire.ReadReply(r, c.link.server.Addr, 1<<20); err == nil {
			return noLogin
		}
		return unknownLogin
	}
	_, err := wire.ReadChallenge(r, c.link.server.Addr)
	if _, refused := errors.AsType[*hbase.ServerError](err); refused {
		return hasLogin
	} else if errors.Is(err, wire.ErrNoKerberos) {
		return noLogin
	}
	return unknownLogin
}

// loginPatience is how long a token goes unanswered before the server is asked why.
const loginPatience = 500 * time.Millisecond

// Receive implements driver.Tokens.
func (o *opening) Receive() ([]byte, error) {
	var plain atomic.Bool
	c, ctx, socket, secure := o.conn, o.ctx, o.socket, o.secure
	defer time.AfterFunc(loginPatience, func() {
		_ = c.link.pool.Go(func() { // a closed pool ends the login
			if c.askLogin(ctx, secure) == noLogin {
				plain.Store(true)
				socket.Close()
			}
		})
	}).Stop()
	token, err := wire.ReadChallenge(o.stream, c.link.server.Addr)
	if plain.Load() {
		return nil, wire.ErrNoKerberos
	}
	return token, err
}
