// Package gateway serves HBase's Thrift APIs through a Remora client, in place of the stock
// Thrift server. It is what the command remora gateway runs.
//
// One port takes both transports and both protocols, and a healthy client is never closed
// for being idle. Thrift has no login, so whoever can connect acts as the client's user.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/internal/gauge"
	"github.com/remora-hbase/remora/internal/retry"
)

// A Server is a gateway. It is safe for concurrent use.
type Server struct {
	cfg     Config
	client  *remora.Client
	admin   *admin.Admin
	methods map[string]method
	metrics *metrics

	buffered gauge.Gauge
	scanners *scanners
	// compacting holds a key for each compaction that is running.
	compacting sync.Map
	warnings   rate.Sometimes

	life     context.Context
	end      context.CancelFunc
	draining atomic.Bool
	work     sync.WaitGroup

	mu        sync.Mutex
	listeners []net.Listener
	sessions  map[*session]bool
}

// New returns a Server that needs Close. The client stays the caller's, to close after it.
func New(client *remora.Client, cfg Config) (*Server, error) {
	cfg, err := cfg.settled()
	if err != nil {
		return nil, err
	}
	g := &Server{
		cfg: cfg, client: client, admin: admin.New(client), sessions: map[*session]bool{},
		warnings: rate.Sometimes{First: 20, Interval: time.Second},
	}
	if g.methods = thrift1Methods(); cfg.API == 2 {
		g.methods = thrift2Methods()
	}
	g.buffered.Init(cfg.MaxBuffered/2, "bytes of calls in progress", "half of max-buffered")
	g.scanners = newScanners(g)
	g.metrics = newMetrics(g)
	g.life, g.end = context.WithCancel(context.Background())
	g.work.Go(func() {
		for g.life.Err() == nil {
			retry.Within(g.life, min(time.Second, cfg.ScannerIdle/2)).Wait(nil)
			g.scanners.sweep()
		}
	})
	return g, nil
}

// keepAlive finds a dead client in about a minute.
var keepAlive = net.KeepAliveConfig{Enable: true, Idle: 30 * time.Second, Interval: 10 * time.Second, Count: 3}

// Serve takes clients from a listener, and closes it. It returns nil once Shutdown or Close
// has begun.
func (g *Server) Serve(l net.Listener) error {
	defer l.Close()
	g.mu.Lock()
	g.listeners = append(g.listeners, l)
	g.mu.Unlock()
	for !g.draining.Load() {
		socket, err := l.Accept()
		switch {
		case err == nil:
			g.admit(socket)
		case g.draining.Load():
		case errors.Is(err, net.ErrClosed):
			return err
		default: // such as too many open files
			g.refused(l.Addr(), "accept", err)
			retry.Within(g.life, 50*time.Millisecond).Wait(nil)
		}
	}
	return nil
}

func (g *Server) admit(socket net.Conn) {
	if tcp, ok := socket.(*net.TCPConn); ok {
		_ = tcp.SetKeepAliveConfig(keepAlive) // where that fails, the system's own times hold
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if full := len(g.sessions) >= g.cfg.MaxConnections; full || g.draining.Load() {
		if socket.Close(); full {
			g.refused(socket.RemoteAddr(), "connections", fmt.Errorf("the limit of %d is reached (max-connections)", g.cfg.MaxConnections))
		}
		return
	}
	s := &session{Server: g, socket: socket}
	g.sessions[s] = true
	g.work.Go(func() {
		s.serve()
		socket.Close()
		g.scanners.orphan(s)
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.sessions, s)
	})
}

func (g *Server) refused(client net.Addr, reason string, err error) {
	g.metrics.refusals.WithLabelValues(reason).Inc()
	g.warnings.Do(func() { g.cfg.Logger.Warn("refused a client", "client", client, "reason", reason, "cause", err) })
}

func (g *Server) stopListening() {
	g.draining.Store(true)
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, l := range g.listeners {
		l.Close()
	}
}

// Shutdown takes no more clients, and closes each one once it has no call in progress and
// no open scanner. It then does Close. If the context ends first, it does Close at once and
// returns the context's error.
func (g *Server) Shutdown(ctx context.Context) error {
	defer g.Close()
	g.stopListening()
	for ctx.Err() == nil {
		g.mu.Lock()
		left := len(g.sessions)
		for s := range g.sessions {
			s.dismissIfIdle()
		}
		g.mu.Unlock()
		if left == 0 {
			return nil
		}
		retry.Within(ctx, 20*time.Millisecond).Wait(nil)
	}
	return ctx.Err()
}

// Close ends every call and closes every socket. It returns once the Server's goroutines
// are gone, and can be called more than once.
func (g *Server) Close() {
	g.stopListening()
	g.end()
	g.mu.Lock()
	for s := range g.sessions {
		s.socket.Close()
	}
	g.mu.Unlock()
	g.work.Wait()
	g.scanners.closeAll()
}
