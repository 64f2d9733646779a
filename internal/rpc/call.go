package rpc

import (
	"sync/atomic"
	"time"

	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
)

// A Region is a region on the server that is believed to hold it.
type Region struct {
	Server *Server
	// Specifier names the region in requests.
	Specifier []byte

	// standings[i] belongs to Server.lanes[i], and is made on first use.
	standings [lanes]*standing
}

// Region returns a handle on a region of this server.
func (s *Server) Region(name string) *Region {
	return &Region{Server: s, Specifier: wire.RegionSpecifier(name)}
}

// A Call is one attempt at one action. It can be reused once Do has returned.
type Call struct {
	// These are set before Do.
	Region *Region
	Action wire.Action
	// Alone keeps the call out of any Multi.
	Alone bool

	// These are set by Do.
	wire.Outcome
	// Sent means that the action may have reached the server, and Merged that
	// it went in a Multi.
	Sent, Merged bool

	group    *Group
	lane     *lane
	deadline time.Time

	// The rest is guarded by lane.mu. An unfinished call is in a queue or in a
	// flight.
	standing   *standing
	queue      *queue
	prev, next *Call
	flight     *flight
	seat       int
	// landed is the flight that waits for this call's caller to wake.
	landed *flight
}

// joins reports whether c can go in the same Multi as first.
func (c *Call) joins(first *Call, strangers bool) bool {
	alone := func(c *Call) bool { return c.Alone || c.Action.Class == wire.Once || c.Action.Shape != wire.Plain }
	return !alone(c) && !alone(first) && c.Action.Priority == first.Action.Priority && (strangers || c.group == first.group)
}

// A Group is one caller's wait for its calls. The zero Group is ready for use,
// and can be reused.
type Group struct {
	// Requests, if set, makes the calls a bulk write, and counts its requests.
	Requests *atomic.Int64

	left  atomic.Int32
	done  chan struct{}
	batch bool
	trace []byte

	admitted []admission
	// shares[shareOf[l]] is a batch's calls for lane l.
	shares  [][]*Call
	shareOf map[*lane]int
}

type admission struct {
	server *Server
	size   int
}

// finished counts one call as over. Nothing may touch the call afterwards.
func (g *Group) finished() {
	if g.left.Add(-1) == 0 {
		g.done <- struct{}{}
	}
}

// Do makes one attempt at each call, in no order, and returns when all have an
// outcome. Those still waiting at the limit get retry.ErrNoAnswer.
func (g *Group) Do(limit retry.Limit, calls []*Call) {
	if len(calls) == 0 {
		return
	}
	if g.done == nil {
		g.done = make(chan struct{}, 1)
	}
	g.left.Store(int32(len(calls)))
	g.batch, g.trace = len(calls) > 1, calls[0].Region.Server.links[Scans].pool.Trace(limit.Ctx)
	for _, c := range calls {
		c.Outcome, c.Sent, c.Merged = wire.Outcome{}, false, false
		c.group, c.deadline, c.lane = g, limit.Deadline, &c.Region.Server.lanes[g.laneFor(&c.Action)]
	}
	if g.batch {
		g.submitByLane(calls)
	} else {
		g.submit(calls[0].lane, calls)
	}

	// The sweeper enforces the deadline, which spares each call a timer.
	if cancelled := limit.Ctx.Done(); cancelled == nil {
		<-g.done
	} else {
		select {
		case <-g.done:
		case <-cancelled:
			for _, c := range calls {
				c.lane.abandon(c)
			}
			<-g.done
		}
	}
	if f := calls[0].landed; f != nil {
		calls[0].landed = nil
		f.disembark()
	}
	for _, a := range g.admitted {
		a.server.leave(a.size)
	}
	clear(g.admitted)
	g.admitted = g.admitted[:0]
}

func (g *Group) submitByLane(calls []*Call) {
	if g.shareOf == nil {
		g.shareOf = map[*lane]int{}
	}
	for _, c := range calls {
		i, ok := g.shareOf[c.lane]
		if !ok {
			i = len(g.shareOf)
			g.shareOf[c.lane] = i
		}
		if i == len(g.shares) {
			g.shares = append(g.shares, nil)
		}
		g.shares[i] = append(g.shares[i], c)
	}
	for l, i := range g.shareOf {
		g.submit(l, g.shares[i])
		g.shares[i] = g.shares[i][:0]
	}
	clear(g.shareOf)
}

// submit gives calls to their lane, or fails them if that would pass a limit.
func (g *Group) submit(l *lane, calls []*Call) {
	a := admission{server: l.link.server}
	for _, c := range calls {
		a.size += c.Action.Size()
	}
	err := a.server.admit(a.size)
	if err == nil {
		g.admitted = append(g.admitted, a)
		l.submit(calls)
		return
	}
	for _, c := range calls {
		c.Err = err
		g.finished()
	}
}
