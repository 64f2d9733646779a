// Package rpc talks to servers: it owns the sockets, matches replies to
// requests, and merges gets and mutations into Multis under backlog. It makes
// one attempt at everything; retrying and routing belong to its callers.
package rpc

import (
	"context"
	"net"
	"sync"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/wire"
)

// A DialFunc opens a connection, as net.Dialer.DialContext does.
type DialFunc func(ctx context.Context, network, addr string) (net.Conn, error)

// Config is what a Pool needs. No field has a default.
type Config struct {
	Dial           DialFunc
	User           string
	ConnectTimeout time.Duration
	// RPCTimeout is the longest that a healthy socket can owe a reply in silence.
	RPCTimeout     time.Duration
	MaxReplySize   int
	DisableMerging bool
}

// A Pool is a client's connections to every server.
type Pool struct {
	cfg     Config
	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup
	sweeper sweeper

	mu      sync.Mutex
	servers map[string]*Server
}

// NewPool returns a pool that has no sockets yet.
func NewPool(cfg Config) *Pool {
	p := &Pool{cfg: cfg, servers: map[string]*Server{}}
	p.ctx, p.cancel = context.WithCancel(context.Background())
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

// A Channel is a class of traffic with a socket of its own, so that a scan's
// large pages delay neither a get nor a lookup.
type Channel int

// The channels for requests that are never merged.
const (
	Scans Channel = iota
	Meta
	Master
	Registry
	Admin
	// Resends carries writes that only their nonces make safe to repeat.
	Resends
)

var services = [...]string{
	Scans:    wire.ClientService,
	Meta:     wire.ClientService,
	Master:   wire.MasterService,
	Registry: wire.RegistryService,
	Admin:    wire.AdminService,
	Resends:  wire.ClientService,
}

// A Server is one host and port. Its sockets open on first use.
type Server struct {
	Addr string

	links [len(services)]link
	// Reads and writes are merged apart: one mutation makes the server queue
	// a whole Multi as a write, and a mixed Multi that overflows can store
	// one put's cells under another.
	lanes [lanes]lane
}

// Server returns the server at an address.
func (p *Pool) Server(addr string) *Server {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.servers[addr]
	if s == nil {
		s = &Server{Addr: addr}
		for i, service := range services {
			s.links[i] = link{pool: p, addr: addr, service: service}
		}
		for i := range s.lanes {
			s.lanes[i].init(p, addr, i)
		}
		p.servers[addr] = s
	}
	return s
}
