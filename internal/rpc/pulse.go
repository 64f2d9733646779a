package rpc

import (
	"errors"
	"net"
	"sync/atomic"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
)

// A pulse is what the monitor knows of one socket.
type pulse struct {
	heard atomic.Bool
	// These count beats with nothing heard: with a reply owed, and without.
	silent, idle int
	overtaken    int
}

// hear notes that bytes have come.
func (c *conn) hear() {
	s := c.link.server
	if !c.pulse.heard.Load() {
		c.pulse.heard.Store(true)
	}
	if c.link == &s.links[probes] {
		s.health.probed.Store(true)
	}
	s.health.hear()
}

// check takes one beat, and returns for how many the socket has owed a reply in
// silence. probed says whether the server has just answered on another.
func (c *conn) check(probed bool) int {
	p, s := &c.pulse, c.link.server
	probe := c.link == &s.links[probes]
	if c.atKDC.Load() {
		return 0
	}
	dialling := c.state.Load() == dialling
	c.mu.Lock()
	owed, backlog := len(c.awaiting) > 0 || c.forgotten > 0 || dialling, c.queued-c.consumed
	unused := len(c.awaiting) == 0
	c.mu.Unlock()
	switch {
	case p.heard.Swap(false):
		p.silent, p.idle, p.overtaken = 0, 0, 0
	case !owed || probe:
		p.idle++
	default:
		p.silent++
	}

	pingable := c.link.service == wire.ClientService && !probe
	switch {
	case dialling:
	case unused && (p.idle >= idleBeats && !pingable || p.idle >= idleBeats+suspectBeats || p.silent >= idleBeats):
		c.retire()
	case !pingable || backlog > maxPingBacklog:
	case p.idle == idleBeats:
		c.ping()
	case p.silent > 0 && p.silent%pingBeats == 0 && !s.Suspect():
		c.ping()
	}
	if probed && pingable && p.silent > pingBeats && backlog <= maxPingBacklog {
		if p.overtaken++; p.overtaken == maxOvertaken {
			c.fail(hbase.StepRequest, errHalfOpen)
		}
	}
	return p.silent
}

// ping sends an empty Multi, which every release answers. Nothing awaits it, since
// any bytes are proof of life.
func (c *conn) ping() {
	var req wire.Request
	req.StartMulti(0, 0)
	c.mu.Lock()
	if c.err == nil {
		c.append(&req, c.link.pool.cfg.RPCTimeout)
	}
	c.mu.Unlock()
	c.flush()
}

// retire closes a socket, unless a request has just taken it.
func (c *conn) retire() {
	c.mu.Lock()
	unused := len(c.awaiting) == 0 && c.err == nil
	if unused {
		c.err = retry.At(hbase.StepConnect, c.link.server.Addr, errors.New("the idle connection was closed"))
		c.state.Store(failed)
	}
	c.mu.Unlock()
	if unused {
		c.socket.Close()
	}
}

// A heeded socket tells the pool's monitor that bytes have come.
type heeded struct {
	net.Conn
	conn *conn
}

func (h *heeded) Read(b []byte) (int, error) {
	n, err := h.Conn.Read(b)
	if n > 0 {
		h.conn.hear()
	}
	return n, err
}
