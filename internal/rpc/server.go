package rpc

import (
	"sync/atomic"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/gauge"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
)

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
	probes
)

var services = [...]string{
	Scans:    wire.ClientService,
	Meta:     wire.ClientService,
	Master:   wire.MasterService,
	Registry: wire.RegistryService,
	Admin:    wire.AdminService,
	Resends:  wire.ClientService,
	probes:   wire.ClientService,
}

// maxScanRequests is how many pages a server is asked for at once. It is below the
// default length of the server's call queue, so a burst of scans waits here and is
// not refused there.
const maxScanRequests = 256

// A Server is one host and port. Its sockets open on first use.
type Server struct {
	Addr string
	// Calls counts the calls that wait for this server, and Scanners those that
	// it holds for us.
	Calls, Scanners gauge.Gauge

	// waiting counts the calls in Hold, and turnless the scans in TakeTurn.
	waiting, turnless atomic.Int32

	bytes     gauge.Gauge
	scanTurns chan struct{}
	health    health
	tick      tick
	// served is set once the server has answered a request, and unreachable while its
	// latest dial has failed.
	served, unreachable atomic.Bool
	// snubs counts the times that it has hung up before it has served.
	snubs atomic.Int32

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
		s = &Server{Addr: addr, scanTurns: make(chan struct{}, maxScanRequests)}
		s.Calls.Init(p.cfg.PerServer.Calls, "calls for one server", "max_server_calls")
		s.bytes.Init(p.cfg.PerServer.Bytes, "bytes for one server", "max_server_bytes")
		s.Scanners.Init(p.cfg.PerServer.Scanners, "scanners on one server", "max_server_scanners")
		for i, service := range services {
			s.links[i] = link{pool: p, server: s, service: service, gathers: Channel(i) == Scans}
		}
		for i := range s.lanes {
			s.lanes[i].init(p, s, i)
		}
		p.servers[addr] = s
	}
	return s
}

func (s *Server) allLinks() []*link {
	links := make([]*link, 0, len(s.links)+len(s.lanes))
	for i := range s.links {
		links = append(links, &s.links[i])
	}
	for i := range s.lanes {
		links = append(links, &s.lanes[i].link)
	}
	return links
}

func (s *Server) refusal(cause error) error { return retry.At(hbase.StepQueue, s.Addr, cause) }

// admit counts one caller's actions, of the given size, until leave.
func (s *Server) admit(size int) error {
	total := &s.links[Scans].pool.bytes
	err := s.Calls.Take(1)
	if err != nil {
		return s.refusal(err)
	}
	if err = s.bytes.Take(size); err == nil {
		if err = total.Take(size); err == nil {
			return nil
		}
		s.bytes.Add(-size)
	}
	s.Calls.Add(-1)
	return s.refusal(err)
}

func (s *Server) leave(size int) {
	s.Calls.Add(-1)
	s.bytes.Add(-size)
	s.links[Scans].pool.bytes.Add(-size)
}

// TakeTurn waits for the right to ask for one page, which StartPage then uses. With
// a limit that has passed, it takes only a turn that is free.
func (s *Server) TakeTurn(limit retry.Limit) error {
	select {
	case s.scanTurns <- struct{}{}:
		return nil
	default:
	}
	s.turnless.Add(1)
	defer s.turnless.Add(-1)
	timer := time.NewTimer(time.Until(limit.Deadline))
	defer timer.Stop()
	select {
	case s.scanTurns <- struct{}{}:
		return nil
	case <-limit.Ctx.Done():
	case <-timer.C:
	}
	return s.refusal(retry.ErrNoAnswer)
}

// StartPage is Start on the channel Scans, for a caller that has taken a turn.
func (s *Server) StartPage(req *wire.Request, deadline time.Time) *Pending {
	c, err := s.links[Scans].get()
	return start(c, err, req, deadline, s.scanTurns)
}

// Warm opens the sockets that gets, puts and scans use. The function that it returns
// waits for the dials.
func (s *Server) Warm() (wait func(retry.Limit)) {
	var conns []*conn
	for _, l := range []*link{&s.lanes[readLane].link, &s.lanes[writeLane].link, &s.links[Scans]} {
		if c, err := l.get(); err == nil {
			conns = append(conns, c)
		}
	}
	return func(limit retry.Limit) {
		for _, c := range conns {
			limit.Wait(c.dialDone)
		}
	}
}
