package rpc

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/wire"
	"github.com/remora-hbase/remora/telemetry"
)

// Trace returns the encoded headers for a call's requests, or nil.
func (p *Pool) Trace(ctx context.Context) []byte {
	if p.cfg.Hooks.Trace == nil {
		return nil
	}
	return wire.TraceInfo(p.cfg.Hooks.Trace(ctx))
}

// An observed is a receiver whose request is reported to a hook.
type observed struct {
	receiver
	hook    func(telemetry.Request)
	request telemetry.Request
	start   time.Time
}

func (o *observed) receive(reply wire.Reply) {
	o.report(len(reply.Body)+len(reply.Cells), reply.Err)
	o.receiver.receive(reply)
}

func (o *observed) report(received int, err error) {
	o.request.Duration, o.request.Received, o.request.Err = time.Since(o.start), received, err
	o.hook(o.request)
}

// logDial warns of only the first in a run of failures.
func (c *conn) logDial(err error) {
	l := c.link
	log, again := l.pool.cfg.Log, l.server.unreachable.Swap(err != nil)
	switch {
	case l.pool.ctx.Err() != nil:
	case err == nil:
		log.Debug("connected", "server", l.server.Addr, "service", l.service)
	case again:
		log.Debug("cannot connect", "server", l.server.Addr, "error", err)
	default:
		log.Warn("cannot connect", "server", l.server.Addr, "error", err)
	}
}

// logEnd reports why a connection ended, and how many requests it left unanswered.
func (c *conn) logEnd(left int) {
	log, cause := c.link.pool.cfg.Log, c.err.Error()
	if errors.Is(c.err, hbase.ErrMalformedReply) { // its text can quote the bytes
		cause = hbase.ErrMalformedReply.Error()
	}
	if left == 0 || errors.Is(c.err, hbase.ErrClosed) {
		log.Debug("connection closed", "server", c.link.server.Addr, "cause", cause)
	} else {
		log.Warn("connection lost", "server", c.link.server.Addr, "cause", cause, "requests", left)
	}
}

// State returns all of a client's state that the pool holds.
func (p *Pool) State() telemetry.State {
	p.mu.Lock()
	servers := maps.Clone(p.servers)
	p.mu.Unlock()
	state := telemetry.State{Calls: p.Calls.Used(), Bytes: p.bytes.Used(), Scanners: p.Scanners.Used()}
	for _, addr := range slices.Sorted(maps.Keys(servers)) {
		state.Servers = append(state.Servers, servers[addr].state())
	}
	return state
}

func (s *Server) state() telemetry.Server {
	state := telemetry.Server{
		Addr: s.Addr, Calls: s.Calls.Used(), Bytes: s.bytes.Used(), Scanners: s.Scanners.Used(), CutOff: s.Suspect(), Held: int(s.waiting.Load()),
	}
	for _, l := range s.allLinks() {
		if c := l.current(); c != nil && c.state.Load() == open {
			c.mu.Lock()
			state.Sockets, state.Requests = state.Sockets+1, state.Requests+len(c.awaiting)
			c.mu.Unlock()
		}
	}
	for i := range s.lanes {
		l := &s.lanes[i]
		l.mu.Lock()
		state.Queued += l.shared.len
		slow := map[*standing]bool{}
		for _, region := range l.apart {
			state.Queued, slow[region] = state.Queued+region.queue.len, true
		}
		for _, f := range l.flights {
			for _, region := range f.regions {
				slow[region] = true
			}
		}
		maps.DeleteFunc(slow, func(region *standing, _ bool) bool { return !region.suspect })
		state.SlowRegions = max(state.SlowRegions, len(slow))
		l.mu.Unlock()
	}
	return state
}
