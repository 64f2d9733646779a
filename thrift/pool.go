package thrift

import (
	"container/list"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/thriftwire"
)

// A pool lends sockets, and keeps those that are idle only while they are sound.
type pool struct {
	cfg     remora.ThriftConfig
	dialler dialler

	life       context.Context
	end        context.CancelFunc
	background sync.WaitGroup

	mu     sync.Mutex
	hosts  []*host
	turn   int
	lastUp *host
	// sockets are in the order of their last use. places counts them, and those that are
	// being dialled.
	sockets []*socket
	places  int
	// waiters are the calls that will take any socket.
	waiters list.List
}

// A waiter is given a socket, or nil: which is a place to dial one or, if it waits for one
// socket, the news that that is gone.
type waiter struct {
	socket *socket
	done   chan struct{}
}

const (
	// sweepEvery is how often idle sockets are looked at.
	sweepEvery = 250 * time.Millisecond
	// A socket that has been idle for longer than this is pinged before a call that cannot
	// be resent. The server then does not close it just as the call arrives.
	pingAfter = 250 * time.Millisecond
)

var errSocketGone = errors.New("the scanner's socket has closed")

func newPool(cfg remora.ThriftConfig, d dialler) *pool {
	p := &pool{cfg: cfg, dialler: d}
	for _, addr := range cfg.Servers {
		p.hosts = append(p.hosts, &host{addr: addr})
	}
	p.life, p.end = context.WithCancel(context.Background())
	p.background.Go(func() {
		for p.life.Err() == nil {
			retry.Within(p.life, sweepEvery).Wait(nil)
			p.sweep()
		}
	})
	return p
}

// take returns a socket that was open a moment ago: the one that is wanted or, if that is
// nil, any. If the call cannot be resent, it asks for more certainty.
func (p *pool) take(limit retry.Limit, want *socket, once bool) (*socket, error) {
	for {
		s, h, err := p.reserve(limit, want)
		if err != nil {
			return nil, retry.At(hbase.StepQueue, "", err)
		}
		if s == nil {
			return p.dial(limit, h)
		}
		state := thriftwire.Peek(s.net)
		if s.spoilt = state > thriftwire.PeerSilent; !s.spoilt && (once || state == thriftwire.PeerUnknown) && time.Since(s.used) > pingAfter {
			_, _ = s.ping(limit.Before(time.Now().Add(patience))) // a failure spoils it
		}
		if !s.spoilt {
			return s, nil
		}
		if limit.Ctx.Err() != nil || time.Now().After(limit.Deadline) {
			p.put(s)
			return nil, retry.At(hbase.StepConnect, s.host.addr, retry.ErrNoAnswer)
		}
		p.mu.Lock()
		p.lose(s)
		p.mu.Unlock()
	}
}

// reserve returns a socket, or else a host to dial.
func (p *pool) reserve(limit retry.Limit, want *socket) (*socket, *host, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.life.Err() != nil {
		return nil, nil, hbase.ErrClosed
	}
	s, queue, h := want, &p.waiters, (*host)(nil)
	if want != nil {
		queue = &want.waiters
	} else {
		h = p.nextHost()
		if s = p.idle(h); s == nil && p.places < p.cfg.PoolSize {
			p.places++
			return nil, h, nil
		} else if s == nil {
			s = p.idle(nil)
		}
	}
	if s == nil || s.busy && !s.gone {
		var err error
		if s, err = p.wait(limit, queue); err != nil || s == nil && want == nil {
			return nil, p.nextHost(), err
		}
	}
	if s == nil || s.gone {
		return nil, nil, errSocketGone
	}
	s.busy = true
	return s, nil, nil
}

// idle returns the last used of the host's idle sockets that no scan will want back or,
// for a nil host, of all.
func (p *pool) idle(h *host) *socket {
	now := time.Now()
	for _, s := range slices.Backward(p.sockets) {
		if !s.busy && (h == nil || s.host == h && s.scanners == 0 && !p.expired(s, now)) {
			return s
		}
	}
	return nil
}

// wait is called, and returns, with the lock held.
func (p *pool) wait(limit retry.Limit, queue *list.List) (*socket, error) {
	w, err := &waiter{done: make(chan struct{})}, fmt.Errorf("%w: all %d sockets are busy (pool_size)", retry.ErrNoAnswer, p.cfg.PoolSize)
	if end := time.Now().Add(p.cfg.PoolWait); p.cfg.PoolWait > 0 && end.Before(limit.Deadline) {
		limit.Deadline = end
		err = fmt.Errorf("%w: all %d sockets stayed busy for %v (pool_size, pool_wait)", hbase.ErrOverloaded, p.cfg.PoolSize, p.cfg.PoolWait)
	}
	place := queue.PushBack(w)
	p.mu.Unlock()
	limit.Wait(w.done)
	p.mu.Lock()
	select {
	case <-w.done:
		if p.life.Err() != nil {
			return nil, hbase.ErrClosed
		}
		return w.socket, nil
	default:
		queue.Remove(place)
		return nil, err
	}
}

// grant gives a socket, or nil, to the first in a queue, and reports whether there was one.
func grant(queue *list.List, s *socket) bool {
	if queue.Len() == 0 {
		return false
	}
	w := queue.Remove(queue.Front()).(*waiter)
	w.socket = s
	close(w.done)
	return true
}

func (p *pool) dial(limit retry.Limit, h *host) (*socket, error) {
	ctx, cancel := context.WithCancel(limit.Ctx)
	defer cancel()
	defer context.AfterFunc(p.life, cancel)()
	s, err := p.dialler.open(retry.Limit{Ctx: ctx, Deadline: limit.Deadline}, h)
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.life.Err() != nil:
		if err == nil {
			s.net.Close()
		}
		return nil, hbase.ErrClosed
	case err != nil:
		if p.vacate(); limit.Ctx.Err() == nil {
			p.shun(h, nil)
		}
		return nil, retry.At(hbase.StepConnect, h.addr, err)
	}
	s.busy, p.sockets = true, append(p.sockets, s)
	return s, nil
}

// vacate gives up a place.
func (p *pool) vacate() {
	if !grant(&p.waiters, nil) {
		p.places--
	}
}

// put takes a socket back.
func (p *pool) put(s *socket) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case s.spoilt || s.gone || p.expired(s, s.used):
		p.drop(s)
	case !grant(&s.waiters, s) && !grant(&p.waiters, s):
		s.busy, p.sockets = false, append(slices.DeleteFunc(p.sockets, func(other *socket) bool { return other == s }), s)
	}
}

// fail takes back a socket whose server has let it down.
func (p *pool) fail(s *socket) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.drop(s)
	p.shun(s.host, nil)
}

// lose drops a socket that died while it was idle, and those that have been so for longer.
func (p *pool) lose(s *socket) {
	s.host.learn(s.used)
	for _, other := range slices.Clone(p.sockets) {
		if other == s || !other.busy && other.host == s.host && other.used.Before(s.used) {
			p.drop(other)
		}
	}
}

func (p *pool) drop(s *socket) {
	if s.net.Close(); s.gone {
		return
	}
	s.gone, p.sockets = true, slices.DeleteFunc(p.sockets, func(other *socket) bool { return other == s })
	for grant(&s.waiters, nil) {
	}
	p.vacate()
}

// expired reports whether a socket is too old, or has been idle for too long. One with
// scanners is kept, since they can be read and closed through no other.
func (p *pool) expired(s *socket, now time.Time) bool {
	idle := now.Sub(s.used)
	return s.scanners == 0 && (now.Sub(s.born) > p.cfg.PoolLifetime || idle > p.cfg.PoolIdle || idle > s.host.idleLimit && now.Before(s.host.expiry))
}

// sweep drops the idle sockets that have expired or closed. So the server's idle limit is
// learned before a call meets it.
func (p *pool) sweep() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range slices.Clone(p.sockets) {
		switch {
		case s.busy || s.gone:
		case thriftwire.Peek(s.net) > thriftwire.PeerSilent:
			p.lose(s)
		case p.expired(s, time.Now()):
			p.drop(s)
		}
	}
}

// countScanner adds to the scanners of a socket.
func (p *pool) countScanner(s *socket, n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s.scanners += n
}

// spawn runs f, unless the pool is closed. close waits for it.
func (p *pool) spawn(f func()) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.life.Err() == nil {
		p.background.Go(f)
	}
	return p.life.Err() == nil
}

func (p *pool) close() {
	p.mu.Lock()
	p.end()
	for len(p.sockets) > 0 {
		p.drop(p.sockets[0])
	}
	for grant(&p.waiters, nil) {
	}
	p.mu.Unlock()
	p.background.Wait()
}
