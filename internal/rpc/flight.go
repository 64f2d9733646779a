package rpc

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/spare"
	"github.com/remora-hbase/remora/internal/wire"
)

// A flight is one request of a lane.
type flight struct {
	lane *lane
	conn *conn
	id   uint32
	// calls[i] is action i, or nil once its caller has left.
	calls []*Call
	shape wire.Shape
	// regions[i] holds the actions before ends[i].
	regions  []*standing
	ends     []int
	outcomes []wire.Outcome
	groups   []*Group

	start, late, due, deadline time.Time
	// A flight counts against the lane's slots, or as a region's own.
	slot, apart bool
	overdue     bool
	// asleep counts the callers that the reply has yet to wake.
	asleep atomic.Int32
}

var flightPool spare.Pool[flight]

func (l *lane) newFlight(c *conn, now time.Time) *flight {
	f := flightPool.Get()
	f.lane, f.conn, f.start, f.deadline = l, c, now, now
	return f
}

// launch queues on a connection one request that holds up to n calls from q.
func (l *lane) launch(c *conn, q *queue, n int, now time.Time) {
	f := l.newFlight(c, now)
	n, size := l.board(f, q, n)
	if n == 0 {
		f.recycle()
		return
	}
	l.encode(f, n)
	expected := now.Add(l.pace.allowance(n, size))
	f.late, f.due = expected.Add(lateAfter), expected.Add(overdueAfter)
	if counter := f.calls[0].group.Requests; counter != nil {
		counter.Add(1)
	}
	if err := l.takeOff(f); err != nil {
		for _, call := range f.calls {
			call.flight, call.Sent, call.Err = nil, false, err
			call.group.finished()
		}
		f.recycle()
		return
	}
	if q == &l.shared {
		f.slot, l.pace.lastRequest = true, now
		l.slotsUsed++
	} else {
		f.apart = true
		l.apartFlights++
	}
	if s := f.solo(); s != nil {
		s.flights++
	}
}

// takeOff queues l.request as f.
func (l *lane) takeOff(f *flight) (err error) {
	if f.id, err = f.conn.queue(&l.request, f.start, f.deadline, f); err == nil {
		l.flights = append(l.flights, f)
	}
	clear(l.request.Cells) // callers' buffers
	l.request.Trace = nil
	return err
}

// board takes up to most calls from the head of a queue, and leaves each with its region
// for encode. It returns their number and size.
func (l *lane) board(f *flight, q *queue, most int) (n, size int) {
	var first *Call
	for c := range q.all {
		if !c.deadline.After(f.start) {
			l.giveUp(c)
			continue
		}
		if first == nil {
			first = c
		} else if n == most || size+c.Action.Size() > l.maxBytes || !c.joins(first, l.merges) {
			break
		}
		q.remove(c)
		if c.standing.boarding.len == 0 {
			f.regions = append(f.regions, c.standing)
		}
		c.standing.boarding.push(c)
		n, size = n+1, size+c.Action.Size()
		// The header holds one timeout, so it is the most patient caller's.
		if c.deadline.After(f.deadline) {
			f.deadline = c.deadline
		}
	}
	return n, size
}

// encode seats the n calls that have boarded, and builds l.request from them.
func (l *lane) encode(f *flight, n int) {
	if first := f.regions[0].boarding.head; n > 1 {
		l.request.StartMulti(first.Action.Priority, first.Action.NonceGroup)
	} else {
		f.shape = first.Action.Shape
		l.request.Single(first.Region.Specifier, &first.Action)
	}
	for _, s := range f.regions {
		region := s.boarding.head.Region
		for c := s.boarding.head; c != nil; c = c.next {
			if c.group.trace != nil {
				l.request.Trace = c.group.trace
			}
			c.queue, c.flight, c.seat, c.Sent, c.Merged = nil, f, len(f.calls), true, n > 1
			f.calls, l.actions = append(f.calls, c), append(l.actions, &c.Action)
		}
		if n > 1 {
			l.request.AddRegion(region.Specifier, len(f.calls)-len(l.actions), l.actions)
		}
		clear(l.actions)
		s.boarding, f.ends, l.actions = queue{}, append(f.ends, len(f.calls)), l.actions[:0]
	}
}

// solo returns the flight's region, if it has exactly one.
func (f *flight) solo() *standing {
	if len(f.regions) != 1 {
		return nil
	}
	return f.regions[0]
}

func (f *flight) receive(reply wire.Reply) {
	now := time.Now()
	_, lost := reply.Err.(*hbase.OpError) //nolint:errorlint // only a failed connection gives one
	f.decode(&reply)

	l := f.lane
	l.mu.Lock()
	l.retire(f)
	if !lost {
		l.answered(f, now)
	}
	asleep := int32(0)
	for i, c := range f.calls {
		if c == nil {
			continue
		}
		c.flight, c.Outcome = nil, f.outcomes[i]
		if c.Merged && !c.group.batch {
			c.landed = f
			asleep++
		}
		f.groups = append(f.groups, c.group)
	}
	// This goroutine holds a count of its own, since it still reads f.
	f.asleep.Store(asleep + 1)
	l.landing++
	l.mu.Unlock()

	for _, g := range f.groups {
		g.finished()
	}
	f.disembark()
}

// decode fills f.outcomes. It needs no lock, since it touches no call.
func (f *flight) decode(reply *wire.Reply) {
	defer reply.Release()
	addr := f.lane.link.server.Addr
	f.outcomes = slices.Grow(f.outcomes, len(f.calls))[:len(f.calls)]
	err := reply.Err
	switch {
	case err != nil:
	case len(f.calls) == 1:
		f.outcomes[0], err = wire.DecodeSingle(reply, addr, f.shape)
	default:
		err = wire.DecodeMulti(reply, addr, f.ends, f.outcomes)
	}
	for i := range f.outcomes {
		o := &f.outcomes[i]
		if err != nil {
			*o = wire.Outcome{Err: err}
		}
		if o.Err != nil {
			o.Err = retry.At(hbase.StepRequest, addr, o.Err)
		}
	}
}

// disembark notes that one of the flight's callers is awake. The last frees the
// slot, and sends what those before it have queued meanwhile.
func (f *flight) disembark() {
	if f.asleep.Add(-1) > 0 {
		return
	}
	l := f.lane
	l.mu.Lock()
	l.landing--
	l.freeSlot(f)
	f.recycle()
	l.dispatchAndUnlock()
}

func (l *lane) freeSlot(f *flight) {
	if f.slot {
		f.slot = false
		l.slotsUsed--
	}
}

// retire takes a flight out of the air.
func (l *lane) retire(f *flight) {
	i := slices.Index(l.flights, f)
	l.flights = slices.Delete(l.flights, i, i+1)
	if f.apart {
		l.apartFlights--
	}
	if s := f.solo(); s != nil {
		s.flights--
		if f.overdue {
			s.overdue--
		}
	}
}

func (f *flight) recycle() {
	clear(f.calls)
	clear(f.regions)
	clear(f.outcomes)
	clear(f.groups)
	*f = flight{calls: f.calls[:0], regions: f.regions[:0], ends: f.ends[:0], outcomes: f.outcomes[:0], groups: f.groups[:0]}
	flightPool.Put(f)
}
