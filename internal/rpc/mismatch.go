package rpc

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/retry"
)

var errHungUp = errors.New("the server closed the connection")

// isMismatch reports whether an error needs a change of configuration.
func isMismatch(err error) bool {
	return errors.Is(err, hbase.ErrLoginRequired) || errors.Is(err, hbase.ErrLoginFailed) || errors.Is(err, hbase.ErrProtection) ||
		errors.Is(err, hbase.ErrTLS) || errors.Is(err, errors.ErrUnsupported)
}

// diagnose explains the failure of a connection that has yet to be answered, and makes it
// final if it is a mismatch.
func diagnose(err error) error {
	e, _ := errors.AsType[*hbase.ServerError](err)
	switch {
	case isMismatch(err):
	case e != nil && strings.Contains(e.Message, "Authentication is required"):
		err = fmt.Errorf("%w: use the cluster's hbase-site.xml, or set kerberos=true (%w)", hbase.ErrLoginRequired, err)
	case e != nil && (strings.Contains(e.Message, "impersonate") || strings.Contains(e.Message, "for super-user")):
		err = fmt.Errorf("%w: the cluster must allow this proxy_user in its hadoop.proxyuser settings (%w)", hbase.ErrAccessDenied, err)
	default:
		return hungUp(err)
	}
	return retry.Final(err)
}

// cannotDecode reports whether a server failed before it had read a request's cells.
func cannotDecode(e *hbase.ServerError) bool {
	return strings.Contains(e.Message, "unable to read call parameter")
}

// noteSnub counts a failure if it is a server that hung up, and has never answered.
func (s *Server) noteSnub(err error) {
	op, _ := errors.AsType[*net.OpError](err)
	if reset := op != nil && (op.Op == "read" || op.Op == "write") && !errors.Is(err, net.ErrClosed); (reset || errors.Is(err, errHungUp)) && !s.served.Load() {
		s.snubs.Add(1)
	}
}

// checkSnubs looks for the reason why a server keeps hanging up. One that requires TLS does
// just that to a client without it.
func (l *link) checkSnubs(ctx context.Context) error {
	const suspicious = 2
	if n := l.server.snubs.Load(); l.pool.cfg.TLS != nil || n < suspicious || l.server.served.Load() || !l.server.snubs.CompareAndSwap(n, suspicious-1) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, l.pool.cfg.ConnectTimeout/2)
	defer cancel()
	socket, err := l.pool.cfg.Dial(ctx, "tcp", l.addr)
	if err != nil {
		return nil // the real dial will report it
	}
	defer socket.Close()
	// The handshake is given up as soon as the server has shown a certificate.
	errSpoke := errors.New("it speaks TLS")
	probe := tls.Client(socket, &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(tls.ConnectionState) error { return errSpoke }})
	if errors.Is(probe.HandshakeContext(ctx), errSpoke) {
		return retry.Final(fmt.Errorf("%w: the server requires it: use the cluster's hbase-site.xml, or set tls=true", hbase.ErrTLS))
	}
	return nil
}
