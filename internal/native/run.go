package native

import (
	"context"
	"errors"
	"time"

	"github.com/remora-hbase/remora/internal/bulk"
	"github.com/remora-hbase/remora/internal/locate"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/rpc"
	"github.com/remora-hbase/remora/internal/wire"
)

const (
	// A large batch goes out in windows. That bounds its memory, and how long
	// other callers queue behind it.
	windowActions = 4096
	windowBytes   = 16 << 20
)

// An item is an action that has no final outcome yet.
type item struct {
	index   int
	history retry.History
	alone   bool
	// pin is where an attempt with a nonce may have been applied, and pinned is when.
	pin    *locate.Location
	pinned time.Time
}

// A seat is an item's place in a window.
type seat struct {
	rpc.Call
	item
	key      string
	location *locate.Location
}

// A runner carries one call's actions through their attempts. A single get or
// put is a batch of one.
type runner struct {
	budget retry.Budget
	table  *locate.Table
	group  rpc.Group
	items  []item
	seats  []*seat
	calls  []*rpc.Call
	// resends are the seats that can go only to the process that they are pinned to.
	resends []*seat

	// held are the seats that are kept back from a suspect server.
	held []*seat

	// What the present round has found: why meta cannot be read, whether any lookup
	// failed, and the regions to wait for.
	lookupErr error
	missed    bool
	losses    losses

	failed wire.Outcome
}

// failure returns an outcome that holds an error, until its next call.
func (r *runner) failure(err error) *wire.Outcome {
	r.failed = wire.Outcome{Err: err}
	return &r.failed
}

// run performs n actions. encode prepares action i for an attempt and returns
// its row key, and finish receives its outcome, once.
//
// A waiting caller's stack should fit in 4 KiB, so the functions on the way to the wait keep
// large values out of their frames.
func (t *Transport) run(ctx context.Context, attempt time.Duration, tally *bulk.Tally, table string, n int,
	encode func(i int, a *wire.Action) (string, error), finish func(i int, o *wire.Outcome),
) {
	pool := &t.singleRunners
	if n > 1 || tally != nil {
		pool = &t.batchRunners
	}
	r := pool.Get()
	for i := range n {
		r.items = append(r.items, item{index: i})
	}

	if r.budget, r.group.Requests = t.cfg.Retry.Start(ctx, attempt), nil; tally != nil {
		r.group.Requests = &tally.Requests
	}
	var err error
	if r.table, err = t.locator.Table(table); err == nil {
		err = admit(&t.pool.Calls)
	}
	if err != nil {
		for i := range n {
			finish(i, r.failure(err))
		}
	} else {
		for r.round(encode, finish); len(r.items) > 0 && r.losses.backoff(&r.budget, r.table); {
			if tally != nil {
				tally.Retries.Add(int64(len(r.items)))
			}
			r.round(encode, finish)
		}
		t.pool.Calls.Add(-1)
		for i := range r.items {
			finish(r.items[i].index, r.failure(r.budget.Failure(&r.items[i].history)))
		}
	}

	if cap(r.items) <= 2*windowActions {
		r.reset(n)
		pool.Put(r)
	}
}

// reset drops what a runner of n items refers to.
func (r *runner) reset(n int) {
	clear(r.items[:n])
	r.items, r.table, r.lookupErr, r.losses = r.items[:0], nil, nil, nil
	r.budget, r.failed = retry.Budget{}, wire.Outcome{}
}

// round makes one attempt at every item, and keeps those that need another.
func (r *runner) round(encode func(int, *wire.Action) (string, error), finish func(int, *wire.Outcome)) {
	todo := r.items
	r.items, r.lookupErr, r.missed = r.items[:0], nil, false
	for len(todo) > 0 {
		limit, ok := r.budget.Attempt()
		if !ok {
			r.items = append(r.items, todo...)
			return
		}
		seated := 0
		for size := 0; len(todo) > 0 && seated < windowActions && size < windowBytes; todo = todo[1:] {
			if seated == len(r.seats) {
				r.seats = append(r.seats, new(seat))
			}
			s := r.seats[seated]
			var err error
			if s.key, err = encode(todo[0].index, &s.Action); err != nil {
				finish(todo[0].index, r.failure(err))
				continue
			}
			s.item = todo[0]
			r.route(limit, s)
			seated, size = seated+1, size+s.Action.Size()
		}
		if !r.missed {
			r.budget.Found()
		}
		for r.send(limit); len(r.held) > 0; r.send(limit) {
			r.release(limit)
		}
		for _, s := range r.seats[:seated] {
			if r.judge(s) {
				finish(s.index, &s.Outcome)
			} else {
				r.items = append(r.items, s.item)
			}
			s.vacate()
		}
	}
}

// route adds a seat's call to those to send, or gives it the lookup's error.
func (r *runner) route(limit retry.Limit, s *seat) {
	if s.pin != nil {
		r.routePinned(limit, s)
		return
	}
	probe := locate.Probe{Key: s.key}
	// Once a lookup has failed, the rest of the round makes do with the cache.
	if s.location = r.table.Cached(probe); s.location == nil && r.lookupErr == nil {
		s.location, s.Err = r.table.Locate(r.budget.Searching(limit), probe)
		if _, oneRegion := errors.AsType[*locate.UnassignedError](s.Err); !oneRegion {
			r.lookupErr = s.Err
		}
	} else if s.location == nil {
		s.Err = r.lookupErr
	}
	switch {
	case s.location == nil:
		r.missed = true
	case s.location.Region.Server.Suspect():
		r.held = append(r.held, s)
	default:
		s.Region, s.Alone = s.location.Region, s.alone
		r.calls = append(r.calls, &s.Call)
	}
}

// release waits for the server of the first seat that is held. Then it routes them
// all again, or fails those that wait for that server.
func (r *runner) release(limit retry.Limit) {
	held, first := r.held, r.held[0].location
	err := hold(limit, r.table, locate.Probe{Key: held[0].key}, first)
	r.held = nil
	for _, s := range held {
		if err != nil && s.location.Region.Server == first.Region.Server {
			s.Err = err
		} else {
			r.route(limit, s)
		}
	}
}

// vacate drops what a seat refers to, keeping only its buffers.
func (s *seat) vacate() {
	message, cells := s.Action.Message, s.Action.Cells
	*s = seat{}
	s.Action.Message, s.Action.Cells = wire.Reuse(message), wire.Reuse(cells)
}
