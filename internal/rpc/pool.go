// Package rpc talks to servers: it owns the sockets, matches replies to
// requests, and merges gets and mutations into Multis under backlog. It makes
// one attempt at everything; retrying and routing belong to its callers.
package rpc

import (
	"context"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/gauge"
	"github.com/remora-hbase/remora/telemetry"
)

// A DialFunc opens a connection, as net.Dialer.DialContext does.
type DialFunc func(ctx context.Context, network, addr string) (net.Conn, error)

// A TLSFunc starts TLS on a connection to a server.
type TLSFunc func(ctx context.Context, conn net.Conn, addr string) (net.Conn, error)

// Config is what a Pool needs.
type Config struct {
	Dial DialFunc
	User string
	// TLS, Auth and Codec are nil if they are off. AllowSimple lets a server decline Auth.
	TLS         TLSFunc
	Auth        driver.Authenticator
	AllowSimple bool
	Codec       driver.Codec
	Hooks       telemetry.Hooks
	// Log is silent if it is nil.
	Log *slog.Logger
	// A connection is given up after ConnectAttempts dials, ConnectPause apart.
	ConnectTimeout, ConnectPause time.Duration
	ConnectAttempts              int
	// RPCTimeout is the longest that a healthy socket can owe a reply in silence.
	RPCTimeout     time.Duration
	MaxReplySize   int
	DisableMerging bool

	PerClient, PerServer Limits
}

// Limits cap what is in progress.
type Limits struct{ Calls, Bytes, Scanners int }

// A Pool is a client's connections to every server.
type Pool struct {
	cfg     Config
	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup
	sweeper sweeper

	// Calls and Scanners count a whole client's. Its user takes from them.
	Calls, Scanners gauge.Gauge
	bytes           gauge.Gauge

	mu      sync.Mutex
	servers map[string]*Server
	// monitored counts each server's sockets.
	monitored map[*Server]int
}

// NewPool returns a pool that has no sockets yet.
func NewPool(cfg Config) *Pool {
	p := &Pool{cfg: cfg, servers: map[string]*Server{}, monitored: map[*Server]int{}}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	p.Calls.Init(cfg.PerClient.Calls, "calls in progress", "max_calls")
	p.bytes.Init(cfg.PerClient.Bytes, "bytes in progress", "max_bytes")
	p.Scanners.Init(cfg.PerClient.Scanners, "scans in progress", "max_scanners")
	if cfg.Log == nil {
		p.cfg.Log = slog.New(slog.DiscardHandler)
	}
	if cfg.Auth != nil {
		p.workers.Go(func() { cfg.Auth.Maintain(p.ctx) })
	}
	p.workers.Go(p.monitor)
	return p
}

// Context returns a context that ends when the pool is closed.
func (p *Pool) Context() context.Context { return p.ctx }

// Go runs f in a goroutine that Close waits for, so f must end with Context.
// On a closed pool it returns hbase.ErrClosed instead.
func (p *Pool) Go(f func()) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() != nil {
		return hbase.ErrClosed
	}
	p.workers.Go(f)
	return nil
}

// Dial opens a bare connection under the connect timeout.
func (p *Pool) Dial(ctx context.Context, addr string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, p.cfg.ConnectTimeout)
	defer cancel()
	return p.cfg.Dial(ctx, "tcp", addr)
}

// Close fails every call with hbase.ErrClosed, and waits until all sockets and
// goroutines are gone.
func (p *Pool) Close() {
	p.mu.Lock()
	p.cancel()
	p.mu.Unlock()
	p.workers.Wait()
}
