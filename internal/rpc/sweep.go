package rpc

import (
	"slices"
	"sync"
	"time"
)

const (
	// sweepEvery is the most by which a deadline that no context enforces is late.
	sweepEvery = 10 * time.Millisecond
	// A lane's busy period ends after this many sweeps with nothing to do.
	idleSweeps = 25
)

// A sweeper is the one timer behind every lane of a pool. Its goroutine runs
// only while some lane is busy.
type sweeper struct {
	mu      sync.Mutex
	added   []*lane
	running bool
}

func (p *Pool) sweep(l *lane) {
	s := &p.sweeper
	s.mu.Lock()
	defer s.mu.Unlock()
	s.added = append(s.added, l)
	if !s.running {
		s.running = p.Go(p.runSweeper) == nil
	}
}

func (p *Pool) runSweeper() {
	s := &p.sweeper
	ticker := time.NewTicker(sweepEvery)
	defer ticker.Stop()
	var busy []*lane
	for {
		select {
		case <-ticker.C:
		case <-p.ctx.Done():
			return
		}
		s.mu.Lock()
		busy, s.added = append(busy, s.added...), nil
		running := len(busy) > 0
		s.running = running
		s.mu.Unlock()
		if !running {
			return
		}
		busy = slices.DeleteFunc(busy, func(l *lane) bool { return !l.sweep() })
	}
}

// A watch is a lane's state that moves with time.
type watch struct {
	// period numbers the lane's busy periods.
	period uint32
	busy   bool
	idle   int
	// No call expires before earliest.
	earliest time.Time
	nextPing time.Time
	// rescues is the lane's savings, of which each rescue costs rescuePrice.
	rescues int
}

// watchUntil has the sweeper look after a new call.
func (l *lane) watchUntil(deadline time.Time) {
	w := &l.watch
	w.idle = 0
	if !w.busy {
		w.busy, w.earliest, w.nextPing = true, deadline, time.Now().Add(floorPeriod)
		l.link.pool.sweep(l)
	} else if deadline.Before(w.earliest) {
		w.earliest = deadline
	}
}

// sweep does what is due, and reports whether the lane is still busy.
func (l *lane) sweep() bool {
	l.mu.Lock()
	defer l.dispatchAndUnlock()
	now, w := time.Now(), &l.watch
	if !now.Before(w.earliest) {
		l.expireCalls(now)
	}
	for _, f := range slices.Backward(l.flights) {
		if !f.overdue && now.After(f.due) {
			l.markOverdue(f)
		}
		if now.After(f.deadline) && f.conn.forget(f.id) {
			l.expire(f, now)
		}
	}
	if w.idle == 0 && now.After(w.nextPing) {
		w.nextPing = now.Add(floorPeriod)
		l.pace.nextPeriod()
		l.ping(now)
	}
	if w.idle++; len(l.flights) > 0 || l.shared.len > 0 || len(l.apart) > 0 {
		w.idle = 1
	}
	if w.busy = w.idle < idleSweeps; !w.busy {
		w.period++
	}
	return w.busy
}

func (l *lane) expireCalls(now time.Time) {
	earliest := now.Add(l.link.pool.cfg.RPCTimeout)
	check := func(c *Call) {
		if !c.deadline.After(now) {
			l.giveUp(c)
		} else if c.deadline.Before(earliest) {
			earliest = c.deadline
		}
	}
	for c := range l.queued {
		check(c)
	}
	for _, f := range l.flights {
		for _, c := range f.calls {
			if c != nil {
				check(c)
			}
		}
	}
	l.watch.earliest = earliest
}

// expire drops a flight that the server will no longer answer. Its calls have
// expired before it.
func (l *lane) expire(f *flight, now time.Time) {
	l.retire(f)
	l.freeSlot(f)
	if s := f.solo(); s != nil {
		s.markLost(now)
	}
	f.recycle()
}

// ping measures the network's floor, which a lane whose every request is a long
// Multi would never see.
func (l *lane) ping(now time.Time) {
	c := l.link.current()
	if c == nil || c.state.Load() != open || slices.ContainsFunc(l.flights, func(f *flight) bool { return len(f.calls) == 0 }) {
		return
	}
	f := l.newFlight(c, now)
	f.deadline, f.overdue = now.Add(l.link.pool.cfg.RPCTimeout), true // it has no slot to free
	l.request.StartMulti(0, 0)
	if l.takeOff(f) != nil {
		f.recycle()
		return
	}
	c.flush()
}
