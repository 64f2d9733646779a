package locate

import (
	"slices"
	"sort"
	"sync/atomic"
	"time"

	"github.com/remora-hbase/remora/internal/rpc"
)

// A Location is a region's range and the server that is believed to hold it.
type Location struct {
	Name string
	// Start is the first key of the region, and End the first after it. An
	// empty End is unbounded.
	Start, End string
	// Region is nil in the cache while the region is unassigned. Callers never
	// see such a Location.
	Region *rpc.Region
	// StartCode tells the process that held the region from a later one at its address.
	StartCode uint64

	// sequence differs each time that the region opens.
	sequence int64
	learned  time.Time
	trust    atomic.Int32
}

// The values of Location.trust.
const (
	trusted = iota
	doubted
	gone
)

// Invalidate makes the next use of the region look it up. It has no effect on a
// newer Location that has already replaced this one.
func (l *Location) Invalidate() { l.trust.Store(gone) }

// Doubt is Invalidate for a server that failed without disowning the region. If meta
// cannot say better, the Location is used again.
func (l *Location) Doubt() { l.trust.CompareAndSwap(trusted, doubted) }

// A Probe asks for the region that holds Key or, if Before is set, the keys just
// below it. Before an empty Key is the last region.
type Probe struct {
	Key    string
	Before bool
}

func (p Probe) after(start string) bool {
	if p.Before {
		return p.Key == "" || start < p.Key
	}
	return start <= p.Key
}

func (l *Location) covers(p Probe) bool {
	return l != nil && p.after(l.Start) && (l.End == "" || !p.after(l.End))
}

// regions is a table's known regions, sorted and never overlapping. It is
// replaced rather than changed, so readers take no lock.
type regions []*Location

// nearest returns the last region that starts at or before a probe, or nil.
func (rs regions) nearest(p Probe) *Location {
	if i := sort.Search(len(rs), func(i int) bool { return !p.after(rs[i].Start) }); i > 0 {
		return rs[i-1]
	}
	return nil
}

// with returns rs with fresh in place of whatever they overlap. That removes the
// parent of a split and every part of a merge.
func (rs regions) with(fresh regions) regions {
	out := make(regions, 0, len(rs)+len(fresh))
	for _, l := range fresh {
		before := sort.Search(len(rs), func(i int) bool { return rs[i].End == "" || rs[i].End > l.Start })
		out, rs = append(out, rs[:before]...), rs[before:]
		rs = rs[sort.Search(len(rs), func(i int) bool { return l.End != "" && rs[i].Start >= l.End }):]
		// Meta has no snapshot across rows, so fresh can overlap itself.
		for len(out) > 0 && (out[len(out)-1].End == "" || out[len(out)-1].End > l.Start) {
			out = out[:len(out)-1]
		}
		out = append(out, l)
	}
	return slices.Clip(append(out, rs...))
}
