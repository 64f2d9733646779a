package rpc

import (
	"time"
)

const (
	// Two requests keep a fast server busy: it runs one while the other's
	// reply is handled. More would only make each Multi smaller.
	minParallel = 2
	// maxParallel leaves half of a server's default 30 handlers to others.
	maxParallel = 16
	// An action slower than this is waiting for a disk or a log, and each
	// multiple of it is worth another handler.
	parallelStep = 150 * time.Microsecond

	// Each networkStep of round trip earns a slot, so that is about the longest
	// a call waits for one.
	networkStep     = 500 * time.Microsecond
	maxNetworkSlots = 64

	// A request is overdue after minPatience, plus allowances for its size and
	// the network.
	minPatience       = 25 * time.Millisecond
	patiencePerAction = 50 * time.Microsecond
	patiencePerByte   = 20 * time.Nanosecond

	floorPeriod = 250 * time.Millisecond
)

// A pace is what a lane has measured of its server. It splits a round trip into
// the network's floor and the server's time per action. Neither grows merely
// because Multis do, so a server that is short of CPU gets fuller Multis rather
// than more of them.
type pace struct {
	// floors are the quickest round trips of the last few periods, with the
	// present one first, and floor is the least. Zero is unknown.
	floors [8]time.Duration
	floor  time.Duration
	// perAction is a moving average.
	perAction time.Duration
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

func (p *pace) observeWork(rtt time.Duration, actions int) {
	// The cap keeps one pause for garbage collection from counting for much.
	sample := min((rtt-p.floor)/time.Duration(actions), 2*maxParallel*parallelStep)
	p.perAction += (sample - p.perAction) / 16
}

// nextPeriod forgets the oldest floor, so that a slower network is noticed.
func (p *pace) nextPeriod() {
	if p.floors[0] == 0 {
		return
	}
	copy(p.floors[1:], p.floors[:])
	p.floors[0], p.floor = 0, 0
	for _, floor := range p.floors {
		p.floor = quicker(p.floor, floor)
	}
}

// slots returns how many requests may be in flight, and how many of those the
// server should be running at once.
func (p *pace) slots() (slots, parallel int) {
	parallel = min(max(int(p.perAction/parallelStep), minParallel), maxParallel)
	return parallel + min(int(p.floor/networkStep), maxNetworkSlots), parallel
}

// patience returns how long a request may take before it is overdue.
func (p *pace) patience(actions, bytes int) time.Duration {
	return minPatience + 2*p.floor + time.Duration(actions)*patiencePerAction + time.Duration(bytes)*patiencePerByte
}
