package gateway

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/rawsock"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/thriftwire"
)

// A session is one client's connection. It serves one call at a time.
type session struct {
	*Server
	socket net.Conn
	conn   *thriftwire.Conn
	state  atomic.Int32
	// held is the memory of the call in progress.
	held int
	// own is the scanners that it used last. It is under their lock.
	own map[*scanner]bool
}

// The states of a session.
const (
	idle = iota
	busy
	dismissed
)

func (s *session) dismissIfIdle() {
	if !s.scanners.anyOf(s) && s.state.CompareAndSwap(idle, dismissed) {
		s.socket.Close()
	}
}

// uncharged is the memory that each call has outside the shared limit, so that a client which
// fills that does not stop the small calls of others.
const uncharged = 64 << 10

// charge counts memory against the call, or refuses it.
func (s *session) charge(n int) error {
	if over := min(n, s.held+n-uncharged); over > 0 {
		if err := s.buffered.Take(over); err != nil {
			return err
		}
	}
	s.held += n
	return nil
}

func (s *session) discharge() {
	if s.held > uncharged {
		s.buffered.Add(uncharged - s.held)
	}
	s.held = 0
}

func (s *session) serve() {
	defer s.discharge()
	defer func() {
		if fault := recover(); fault != nil {
			s.cfg.Logger.Error("a call panicked", "client", s.socket.RemoteAddr(), "panic", fault, "stack", string(debug.Stack()))
		}
	}()
	stream := rawsock.Wrap(s.socket)
	if s.cfg.TLS != nil {
		ctx, cancel := context.WithTimeout(s.life, s.cfg.Stall)
		secure := tls.Server(stream, s.cfg.TLS)
		err := secure.HandshakeContext(ctx)
		if cancel(); err != nil {
			if !errors.Is(err, io.EOF) { // a balancer's check
				s.refused(s.socket.RemoteAddr(), "tls", err)
				s.linger()
			}
			return
		}
		stream = secure
	}
	s.conn = thriftwire.NewConn(stream, thriftwire.Limits{Bytes: s.cfg.MaxRequestSize, Elements: s.cfg.MaxElements, Stall: s.cfg.Stall, Charge: s.charge})
	for first := true; s.conn.Await() == nil && s.state.CompareAndSwap(idle, busy); first = false {
		header, run, err := s.read(first)
		if err != nil {
			s.discharge()
			s.refuse(stream, header, err)
			return
		}
		err = run()
		if s.discharge(); err != nil {
			if errors.Is(err, os.ErrDeadlineExceeded) {
				s.refused(s.socket.RemoteAddr(), "stalled", errors.New("it stopped taking its reply"))
			}
			return
		}
		if s.draining.Load() && !s.scanners.anyOf(s) {
			return
		}
		s.state.Store(idle)
	}
}

// read reads a request, and returns the function that answers it.
func (s *session) read(first bool) (h thriftwire.Header, run func() error, err error) {
	if first {
		err = s.conn.Listen()
	}
	if err == nil {
		h, err = s.conn.ReadHeader()
	}
	if err == nil && h.Kind != thrift.CALL {
		err = fmt.Errorf("%w: it is not a call", thriftwire.ErrGarbled)
	}
	if err != nil {
		return h, nil, err
	}
	m, known := s.methods[h.Method]
	if !known {
		return h, func() error {
			return s.except(h, thrift.UNKNOWN_METHOD, fmt.Sprintf("Invalid method name: '%s'. This port serves HBase's Thrift %d API.", h.Method, s.cfg.API))
		}, s.conn.ReadBody(new(thriftwire.Empty))
	}
	args, handle := m.bind()
	return h, func() error {
		start := time.Now()
		reply, err := thriftwire.Writable(nil), errReadOnly
		if m.flags&writes == 0 || !s.cfg.ReadOnly {
			reply, err = handle(s)
		}
		if s.metrics.observe(h.Method, time.Since(start), err); err != nil {
			reply = failed(err, m.flags)
		} else if reply == nil {
			reply = new(thriftwire.Empty)
		}
		h.Kind = thrift.REPLY
		return s.conn.Send(h, reply)
	}, s.conn.ReadBody(args)
}

func (s *session) except(h thriftwire.Header, kind int32, message string) error {
	h.Kind = thrift.EXCEPTION
	return s.conn.Send(h, thrift.NewTApplicationException(kind, message))
}

// refuse tells a client why its request could not be read, before its socket is closed.
func (s *session) refuse(stream io.Writer, h thriftwire.Header, err error) {
	var reason string
	switch {
	case errors.Is(err, thriftwire.ErrGarbled):
		reason = "garbage"
	case errors.Is(err, hbase.ErrTooLarge):
		reason = "size"
	case errors.Is(err, hbase.ErrOverloaded):
		reason = "memory"
	case errors.Is(err, os.ErrDeadlineExceeded):
		reason, err = "stalled", fmt.Errorf("the rest of it did not come within %v", s.cfg.Stall)
	default:
		return // the client has gone
	}
	s.refused(s.socket.RemoteAddr(), reason, err)
	if _ = s.socket.SetWriteDeadline(time.Now().Add(s.cfg.Stall)); errors.Is(err, thriftwire.ErrHTTP) {
		_, err = io.WriteString(stream, "HTTP/1.0 400 Bad Request\r\nContent-Type: text/plain\r\n\r\nThis port serves Thrift on a plain socket, not over HTTP.\n")
	} else {
		err = s.except(h, thrift.PROTOCOL_ERROR, "the gateway refused the request, and did none of it: "+err.Error())
	}
	if err == nil {
		s.linger()
	}
}

// linger discards what a refused client is still sending, for a moment. Closing on unread
// bytes would reset the socket, and lose the reason.
func (s *session) linger() {
	if tcp, ok := s.socket.(*net.TCPConn); ok && errors.Join(tcp.CloseWrite(), tcp.SetReadDeadline(time.Now().Add(2*time.Second))) == nil {
		_, _ = io.Copy(io.Discard, tcp) // it ends by the deadline, if not sooner
	}
}

// whileConnected returns a context for a call that has no bound on its length. It ends
// soon after the client hangs up.
func (s *session) whileConnected() (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(s.life)
	timer := time.AfterFunc(time.Second, func() {
		for ctx.Err() == nil && thriftwire.Peek(s.socket) != thriftwire.PeerGone {
			retry.Within(ctx, time.Second).Wait(nil)
		}
		cancel()
	})
	return ctx, func() {
		timer.Stop()
		cancel()
	}
}
