package thrift

import (
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/telemetry"
)

// A host is one of the servers.
type host struct {
	addr string
	// met is set once it has answered.
	met atomic.Bool

	// The rest is under the pool's lock. A host that is down gets calls only if all are.
	down bool
	// idleLimit, until its expiry, is safely below the server's own.
	idleLimit time.Duration
	expiry    time.Time
}

const (
	// A restart looks like an idle limit too, so a lesson is forgotten in time, and a
	// socket that closed soon after a reply teaches none.
	lessonLife = 10 * time.Minute
	leastIdle  = 200 * time.Millisecond

	firstProbe, slowestProbe = 100 * time.Millisecond, 5 * time.Second
)

// learn notes that the server has closed a socket, which was last used at the given time.
func (h *host) learn(used time.Time) {
	now := time.Now()
	if idle := now.Sub(used); idle > leastIdle && (now.After(h.expiry) || idle/2 < h.idleLimit) {
		h.idleLimit, h.expiry = idle/2, now.Add(lessonLife)
	}
}

// nextHost takes the hosts that are up in turn. If none is, it takes the last that was.
func (p *pool) nextHost() *host {
	for range p.hosts {
		if p.turn = (p.turn + 1) % len(p.hosts); !p.hosts[p.turn].down {
			return p.hosts[p.turn]
		}
	}
	return p.lastUp
}

// shun keeps calls from a host until it has answered again, so that none of them waits to
// find out. If it is not nil, first is told how the first probe went.
func (p *pool) shun(h *host, first chan<- bool) {
	if h.down || len(p.hosts) == 1 || p.life.Err() != nil {
		return
	}
	h.down, p.lastUp = true, h
	p.background.Go(func() {
		for pause := firstProbe; p.life.Err() == nil; pause = min(2*pause, slowestProbe) {
			s, err := p.dialler.open(retry.Within(p.life, p.dialler.timeout), h)
			if err == nil {
				s.net.Close()
			}
			p.mu.Lock()
			h.down = err != nil
			p.mu.Unlock()
			if first != nil && pause == firstProbe {
				first <- err == nil
			}
			if err == nil {
				return
			}
			retry.Within(p.life, pause).Wait(nil)
		}
	})
}

// survey waits until one of several hosts has answered, or all have failed.
func (p *pool) survey(limit retry.Limit) {
	first := make(chan bool, len(p.hosts))
	p.mu.Lock()
	for _, h := range p.hosts {
		p.shun(h, first)
	}
	p.mu.Unlock()
	timer := time.NewTimer(time.Until(limit.Deadline))
	defer timer.Stop()
	for i := 0; i < len(p.hosts) && len(p.hosts) > 1; i++ {
		select {
		case up := <-first:
			if !up {
				continue
			}
		case <-timer.C:
		case <-limit.Ctx.Done():
		}
		return
	}
}

func (p *pool) state() (servers []telemetry.Server) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, h := range p.hosts {
		server := telemetry.Server{Addr: h.addr, CutOff: h.down}
		for _, s := range p.sockets {
			if s.host != h {
				continue
			}
			if server.Sockets, server.Scanners = server.Sockets+1, server.Scanners+s.scanners; s.busy {
				server.Calls, server.Requests = server.Calls+1, server.Requests+1
			}
		}
		servers = append(servers, server)
	}
	slices.SortFunc(servers, func(a, b telemetry.Server) int { return strings.Compare(a.Addr, b.Addr) })
	return servers
}
