package rpc

import (
	"slices"
	"sync"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
)

const (
	// wholeSlots is how many whole batches a server is given at once.
	wholeSlots = 8
	// maxFlights caps a lane's unanswered requests, the overdue included.
	maxFlights = 256
	// maxUnsent stops a lane from piling requests behind a stalled write.
	maxUnsent = 4 << 20
)

// A lane carries one class of calls to one server.
//
// A call is sent at once if a slot is free. Otherwise it queues, and each slot
// that a reply frees takes a share of the queue as one Multi. Replies set the
// pace; nothing waits for a timer. A lane has no goroutine: callers and the
// connection's reader do its work.
type lane struct {
	kind
	link  link
	index int

	mu     sync.Mutex
	shared queue
	// apart lists the regions whose own queues may hold calls.
	apart   []*standing
	flights []*flight
	// slotsUsed counts flights from the shared queue that are not overdue, and
	// apartFlights all those from a region's own.
	slotsUsed, apartFlights int
	// landing counts flights whose callers are still waking.
	landing int
	pace    pace
	watch   watch

	// Scratch space for building a request.
	request wire.Request
	actions []*wire.Action
}

func (l *lane) init(p *Pool, s *Server, index int) {
	l.link = link{pool: p, server: s, service: wire.ClientService, changed: l.linkChanged}
	l.index, l.kind = index, kinds[index]
	l.merges = l.merges && !p.cfg.DisableMerging
	l.link.gathers = !l.merges && !l.whole
	l.watch = watch{period: 1, rescues: maxRescues}
}

func (l *lane) submit(calls []*Call) {
	l.mu.Lock()
	for _, c := range calls {
		s := &c.Region.standings[l.index]
		if *s == nil {
			*s = &standing{}
		}
		c.standing = *s
		l.enqueue(c)
	}
	l.watchUntil(calls[0].deadline)
	// Callers that one reply woke tend to come back together. The last of them
	// to wake dispatches, so that they leave in one Multi and not one by one.
	if l.landing > 0 && l.shared.len < l.maxActions {
		l.mu.Unlock()
		return
	}
	l.dispatchAndUnlock()
}

func (l *lane) enqueue(c *Call) {
	s := c.standing
	if !l.keepsApart(c) {
		l.shared.push(c)
		return
	}
	s.queue.push(c)
	if !s.listed {
		s.listed, l.apart = true, append(l.apart, s)
	}
}

// dispatchAndUnlock sends all that may be sent, in one write.
func (l *lane) dispatchAndUnlock() {
	c := l.dispatch()
	l.mu.Unlock()
	if c != nil {
		c.flush()
	}
}

// dispatch returns the connection to flush, if it queued anything.
func (l *lane) dispatch() *conn {
	if len(l.apart) == 0 && l.shared.len == 0 {
		return nil
	}
	now := time.Now()
	if len(l.apart) == 0 && l.freeSlots(now) <= 0 {
		return nil
	}
	c, err := l.link.get()
	if err != nil {
		l.failQueued(err)
		return nil
	}
	if c.state.Load() == dialling {
		return nil // linkChanged comes back for the queue
	}
	room := func() bool { return len(l.flights) < maxFlights && c.unsent() < maxUnsent }
	// The backlog is spread over as many requests as the server can usefully
	// run at once. The other slots are there to cover the network.
	for parts := l.pace.parallel(); l.freeSlots(now) > 0 && room(); parts-- {
		ways := max(min(parts, l.freeSlots(now)), 1)
		if l.whole {
			ways = 1
		}
		l.launch(c, &l.shared, min((l.shared.len+ways-1)/ways, l.maxActions), now)
	}
	l.apart = slices.DeleteFunc(l.apart, func(s *standing) bool {
		for s.queue.len > 0 && l.mayFlyApart(s, now) && room() {
			l.launch(c, &s.queue, l.apartShare(s), now)
		}
		s.listed = s.queue.len > 0
		return !s.listed
	})
	return c
}

// freeSlots returns how many more requests the shared queue may have in flight.
func (l *lane) freeSlots(now time.Time) int {
	switch {
	case l.shared.len == 0:
		return 0
	case l.index == loneLane:
		return loneSlots*(1+l.pace.networkSteps()) - l.slotsUsed
	case l.whole:
		return wholeSlots - l.slotsUsed
	case !l.merges:
		return maxFlights - l.slotsUsed
	case l.index == writeLane && slices.ContainsFunc(l.flights, func(f *flight) bool { return f.slot && now.After(f.late) }):
		// If that request is stuck on a region, the next could be too, and
		// writes cannot be rescued. They wait until it is answered or overdue.
		return 0
	}
	return l.pace.slots(l.shared.len, l.maxActions, l.index == readLane, now) - l.slotsUsed
}

func (l *lane) linkChanged(dialErr error) {
	l.mu.Lock()
	if dialErr != nil {
		l.failQueued(dialErr)
	}
	l.dispatchAndUnlock()
}

// queued yields every queued call, which the loop may remove.
func (l *lane) queued(yield func(*Call) bool) {
	l.shared.all(yield)
	for _, s := range l.apart {
		s.queue.all(yield)
	}
}

func (l *lane) failQueued(err error) {
	for c := range l.queued {
		c.queue.remove(c)
		c.Err = err
		c.group.finished()
	}
	for _, s := range l.apart {
		s.listed = false
	}
	l.apart = nil
}

// abandon ends a call whose caller has stopped waiting.
func (l *lane) abandon(c *Call) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.giveUp(c)
}

// giveUp ends a call, unless it is over. Its flight goes on without it.
func (l *lane) giveUp(c *Call) {
	switch {
	case c.flight != nil:
		c.Err = c.flight.conn.noAnswer()
		c.flight.calls[c.seat], c.flight = nil, nil
	case c.queue != nil:
		c.queue.remove(c)
		step := hbase.StepQueue
		if conn := l.link.current(); conn != nil && conn.state.Load() == dialling {
			step = hbase.StepConnect
		}
		c.Err = retry.At(step, l.link.server.Addr, retry.ErrNoAnswer)
	default:
		return
	}
	c.group.finished()
}
