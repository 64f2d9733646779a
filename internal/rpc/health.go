package rpc

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
)

// Health is judged in beats and not by the clock, so that a pause of this process
// is not taken for a server's.
const (
	beat = 250 * time.Millisecond

	// A socket that owes a reply is pinged, and its server probed on another, after
	// this many beats of silence and again at that interval.
	pingBeats = 2
	// A server is suspect once it has owed replies, and sent nothing, for this many.
	suspectBeats = 4
	// A socket is dead once this many probes have overtaken its pings.
	maxOvertaken = 5
	// An unused socket is tested after idleBeats, and has suspectBeats to answer.
	idleBeats = 40
	// A suspect server that no call has asked for in this long is forgotten.
	forgetBeats = 120

	// maxPingBacklog is the most bytes that a ping can be behind, and still say
	// more about the socket than about its speed.
	maxPingBacklog = 256 << 10
	// maxWaiting is how many calls can wait for a suspect server. Each holds its caller's
	// memory, about 45 KB in an HTTP service. So fewer can, down to minWaiting, while they
	// and those already sent number maxHeld.
	minWaiting, maxWaiting, maxHeld = 250, 1000, 1500
)

var (
	errHalfOpen = errors.New("connection dropped: the server answers on other sockets, but not on this one")
	errSuspect  = errors.New("the server has stopped answering")
	errCrowded  = fmt.Errorf("%w: %w, and too many calls are waiting for it", hbase.ErrOverloaded, errSuspect)
)

// A health is what is known of whether a server is alive.
type health struct {
	// heard is set by any byte from the server, and probed by one on the probe's
	// socket. wanted is set when a call finds the server suspect.
	heard, probed, wanted atomic.Bool
	// suspicion is set while the server is suspect, and closed when that ends.
	suspicion atomic.Pointer[chan struct{}]

	// The rest belongs to the pool's monitor.
	silent, unwanted int
	beats            int
	logged           bool
}

// Suspect reports whether the server has stopped answering. A call should then be
// kept back with Hold, and not sent.
func (s *Server) Suspect() bool { return s.health.suspicion.Load() != nil }

// Hold waits until the server is no longer suspect or moved is closed. It fails at
// once if too many calls are waiting.
func (s *Server) Hold(limit retry.Limit, moved <-chan struct{}) error {
	cleared := s.health.suspicion.Load()
	if cleared == nil {
		return nil
	}
	s.health.wanted.Store(true)
	defer s.waiting.Add(-1)
	if n := int(s.waiting.Add(1)); n > maxWaiting || n > minWaiting && n+s.sent() > maxHeld {
		return s.refusal(errCrowded)
	}
	timer := time.NewTimer(time.Until(limit.Deadline))
	defer timer.Stop()
	select {
	case <-*cleared:
		return nil
	case <-moved:
		return nil
	case <-limit.Ctx.Done():
	case <-timer.C:
	}
	return s.refusal(fmt.Errorf("%w: %w", retry.ErrNoAnswer, errSuspect))
}

// sent counts the calls and pages that are out, or queued to go.
func (s *Server) sent() int { return s.Calls.Used() + len(s.scanTurns) + int(s.turnless.Load()) }

func (h *health) hear() {
	if !h.heard.Load() {
		h.heard.Store(true)
	}
	if h.suspicion.Load() != nil {
		h.clear()
	}
}

func (h *health) clear() {
	if cleared := h.suspicion.Swap(nil); cleared != nil {
		close(*cleared)
	}
}

// monitor is the goroutine that checks every server that has a socket.
func (p *Pool) monitor() {
	ticker := time.NewTicker(beat)
	defer ticker.Stop()
	for running := true; running; {
		select {
		case <-ticker.C:
		case <-p.ctx.Done():
			running = false
		}
		p.mu.Lock()
		servers := slices.Collect(maps.Keys(p.monitored))
		p.mu.Unlock()
		for _, s := range servers {
			if running {
				s.check()
			} else {
				s.health.clear()
			}
		}
		p.mu.Lock()
		maps.DeleteFunc(p.monitored, func(s *Server, sockets int) bool { return sockets == 0 && !s.Suspect() })
		p.mu.Unlock()
	}
}

// count notes a socket that has begun or ended.
func (p *Pool) count(s *Server, sockets int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.monitored[s] += sockets
}

// check takes one beat.
func (s *Server) check() {
	h := &s.health
	var owed, doubtful bool
	probed := h.probed.Swap(false)
	for _, l := range s.allLinks() {
		if c := l.current(); c != nil && c.state.Load() != failed {
			silent := c.check(probed)
			if l.service == wire.ClientService {
				owed, doubtful = owed || silent > 0, doubtful || silent >= pingBeats
			}
		}
	}
	suspect := s.Suspect()
	if h.silent++; h.heard.Swap(false) || !owed {
		h.silent = 0
	}
	if h.unwanted++; h.wanted.Swap(false) || !suspect || s.waiting.Load() > 0 {
		h.unwanted = 0
	}
	switch {
	case h.unwanted >= forgetBeats:
		h.clear()
	case h.silent >= suspectBeats && !suspect:
		h.suspicion.Store(new(make(chan struct{})))
	}
	if log := s.links[probes].pool.cfg.Log; s.Suspect() != h.logged {
		if h.logged = !h.logged; h.logged {
			log.Warn("the server has stopped answering, and is cut off", "server", s.Addr)
		} else {
			log.Info("the server is no longer cut off", "server", s.Addr)
		}
	}
	if h.beats++; (doubtful || suspect) && h.beats >= pingBeats {
		h.beats = 0
		if c, err := s.links[probes].get(); err == nil {
			c.ping()
		}
	}
}
