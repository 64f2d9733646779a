package rpc

import (
	"math"
	"time"
)

const (
	// maxParallel leaves half of a server's default 30 handlers to others.
	maxParallel = 16
	// A fast server gets one request at a time, which makes each Multi as full
	// as it can be. An action slower than this is waiting for a disk or a log,
	// and each multiple of it is worth another handler.
	parallelStep = 200 * time.Microsecond

	// Each networkStep of round trip earns two slots. One is free for any use.
	// The other opens only a step after the last request, so that a burst cannot
	// take every slot and leave the calls behind it a whole round trip to wait.
	networkStep     = time.Millisecond
	maxNetworkSteps = 64

	// Spare slots are for a backlog that would gain little by waiting: one that
	// is large for its lane, or of at least worthwhile calls. At low load that
	// is any call, so a few callers never wait for each other.
	spareSlots = 3
	worthwhile = 128
	// Short of that, each enoughReads open one. They repay a request of their own, which
	// keeps the server at work while a reply travels. Writes lose as much in syncs of the log.
	enoughReads = 8
	// Once requests hold largeRequest actions, one spare slot does that, and more would only
	// slow the largest. The others then open for a backlog that fills a Multi.
	largeRequest = 32

	// A request has an allowance for its actions, its bytes and the network. The
	// first is capped, at a fixed time or a little for each, so that one slow region cannot
	// teach a lane to put up with it. Past its allowance a request becomes late, and then overdue.
	maxActionAllowance = 30 * time.Millisecond
	allowancePerAction = 200 * time.Microsecond
	allowancePerByte   = 20 * time.Nanosecond
	lateAfter          = 2 * time.Millisecond
	overdueAfter       = 25 * time.Millisecond

	floorPeriod = 250 * time.Millisecond
)

// A pace is what a lane has measured of its server. It splits a round trip into
// the network's floor and the server's time per action.
//
// Only time that an action spends on a disk or a log is worth more requests at once.
// Time behind our own other requests is not: a server that is short of CPU would get
// ever more and smaller ones. So the time that counts is the least of late, or else half
// the mean, discounted by the root of the requests in flight.
type pace struct {
	// floors are the quickest round trips of the last few periods, with the
	// present one first, and floor is the least. Zero is unknown.
	floors [8]time.Duration
	floor  time.Duration
	// These are moving averages: the server's time for an action, the same once
	// discounted, and the actions in a request.
	perAction, discounted time.Duration
	actions               float32
	// least is the lowest time for an action in this period and in the last.
	least [2]time.Duration

	lastRequest time.Time
}

func quicker(a, b time.Duration) time.Duration {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}

func (p *pace) observeTrip(rtt time.Duration) {
	p.floors[0], p.floor = quicker(p.floors[0], rtt), quicker(p.floor, rtt)
}

func (p *pace) observeWork(rtt time.Duration, actions, inFlight int) {
	// The cap keeps one pause for garbage collection from counting for much.
	sample := min((rtt-p.floor)/time.Duration(actions), 2*maxParallel*parallelStep)
	p.perAction += (sample - p.perAction) / 16
	p.discounted += (time.Duration(float64(sample)/math.Sqrt(float64(max(inFlight, 1)))) - p.discounted) / 16
	p.least[0] = quicker(p.least[0], max(sample, 1))
	p.actions += (float32(actions) - p.actions) / 4
}

// nextPeriod forgets the oldest floor, so that a slower network is noticed.
func (p *pace) nextPeriod() {
	if p.floors[0] == 0 {
		return
	}
	copy(p.floors[1:], p.floors[:])
	p.floors[0], p.floor, p.least = 0, 0, [2]time.Duration{0, p.least[0]}
	for _, floor := range p.floors {
		p.floor = quicker(p.floor, floor)
	}
}

// parallel returns how many requests the server should be running at once.
func (p *pace) parallel() int {
	waiting := max(p.discounted/2, min(quicker(p.least[0], p.least[1]), p.perAction))
	return min(max(int(waiting/parallelStep), 1), maxParallel)
}

func (p *pace) networkSteps() int {
	return min(int((p.floor+networkStep/2)/networkStep), maxNetworkSteps)
}

// slots returns how many requests may be in flight, given the calls that wait and the
// number that fill a Multi.
func (p *pace) slots(backlog, full int, reads bool, now time.Time) int {
	steps := p.networkSteps()
	slots := p.parallel() + steps
	if steps > 0 && now.Sub(p.lastRequest) >= p.floor/time.Duration(steps) {
		slots += steps
	}
	extra := 0
	if backlog >= min(int(2*p.actions)-1, worthwhile) {
		extra = spareSlots
	} else if reads {
		extra = min(backlog/enoughReads, spareSlots)
	}
	if p.actions >= largeRequest && backlog < full {
		extra = min(extra, 1)
	}
	return slots + extra
}

// allowance returns the longest that a request can be expected to take.
func (p *pace) allowance(actions, bytes int) time.Duration {
	work := min(4*time.Duration(actions)*p.perAction, max(maxActionAllowance, time.Duration(actions)*allowancePerAction))
	return work + 2*p.floor + time.Duration(bytes)*allowancePerByte
}
