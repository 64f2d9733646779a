package rpc

import "time"

const (
	// A region kept apart may have maxRegionFlights requests out, and more than
	// one only while all such regions have under maxExtraFlights. Each may be
	// holding one of the server's 30 handlers.
	maxRegionFlights = 8
	maxExtraFlights  = 12
	// maxApartReads keeps a slow region's Multi short enough to finish.
	maxApartReads = 16

	minProbeGap = 25 * time.Millisecond
	maxProbeGap = time.Second

	// Rescues are repeated work, so they are rationed: a lane earns one for
	// each rescuePrice actions answered, and saves up to maxRescues.
	rescuePrice = 20
	maxRescues  = 1024 * rescuePrice
)

// A standing is how far a lane trusts a region.
//
// One reply answers a whole Multi, so a blocked region would hold up every call
// that shared a request with it. A region that was in an overdue request is
// therefore kept apart, in requests of its own outside the slots, until it
// answers promptly.
type standing struct {
	suspect bool
	// provenIn is the lane's last busy period in which the region was prompt.
	provenIn uint32

	queue  queue
	listed bool
	// boarding is its calls for the request that is being built.
	boarding queue

	// flights counts the requests out for this region alone, and overdue those
	// of them that are.
	flights, overdue int
	// lost counts such requests that expired since the last reply. They may
	// still be holding handlers, so they go on counting against the region,
	// which then gets one request at each nextProbe.
	lost      int
	nextProbe time.Time
}

// keepsApart reports whether a call must stay out of the shared queue.
//
// A write cannot be rescued from a stuck Multi: the first copy could land after
// the second, and after its caller's next write. So before writes from
// different callers share a request, their region has to be seen working.
func (l *lane) keepsApart(c *Call) bool {
	s := c.standing
	return s.suspect && !l.whole || l.index == writeLane && !c.group.batch && s.provenIn != l.watch.period
}

func (l *lane) mayFlyApart(s *standing, now time.Time) bool {
	switch {
	case l.apartFlights >= maxFlights/2:
		return false
	case s.flights == 0:
		return s.lost < maxRegionFlights || now.After(s.nextProbe)
	}
	return s.flights+s.lost < maxRegionFlights && l.apartFlights < maxExtraFlights
}

// apartShare returns how many of a region's queued calls go in its next request.
func (l *lane) apartShare(s *standing) int {
	if l.index == readLane {
		ways := max(maxRegionFlights-s.flights, 1)
		return min((s.queue.len+ways-1)/ways, maxApartReads)
	}
	return l.maxActions // one region's writes share one sync of the log
}

// answered learns from a reply.
func (l *lane) answered(f *flight, now time.Time) {
	rtt := now.Sub(f.start)
	l.pace.observeTrip(rtt)
	if len(f.calls) > 0 && !f.apart {
		l.pace.observeWork(rtt, len(f.calls), l.slotsUsed)
	}
	l.watch.rescues = min(l.watch.rescues+len(f.calls), maxRescues)
	for _, s := range f.regions {
		s.lost = 0
		if f.overdue || s.overdue > 0 {
			continue
		}
		s.suspect, s.provenIn = false, l.watch.period
		for c := range s.queue.all {
			s.queue.remove(c)
			l.shared.push(c)
		}
	}
}

// markOverdue frees a flight's slot and sets its regions apart. Reads are safe
// to repeat, so they are rescued: sent again, each with its own region.
func (l *lane) markOverdue(f *flight) {
	f.overdue = true
	l.freeSlot(f)
	for _, s := range f.regions {
		s.suspect = true
	}
	if s := f.solo(); s != nil {
		s.overdue++
	} else if price := len(f.calls) * rescuePrice; l.index == readLane && price <= l.watch.rescues {
		l.watch.rescues -= price
		for i, c := range f.calls {
			if c != nil {
				f.calls[i], c.flight = nil, nil
				l.enqueue(c)
			}
		}
	}
	for c := range l.shared.all {
		if c.standing.suspect && l.keepsApart(c) {
			l.shared.remove(c)
			l.enqueue(c)
		}
	}
}

func (s *standing) markLost(now time.Time) {
	s.lost++
	s.nextProbe = now.Add(min(minProbeGap<<min(max(s.lost-maxRegionFlights, 0), 10), maxProbeGap))
}
