package locate

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/retry"
)

// How many rows of meta a lookup reads: for new ground, enough to cover most
// tables whole, and fewer for a region that has changed.
const (
	neighbourRows = 256
	refreshRows   = 32
	allRows       = math.MaxInt32
)

// lookUp reads the meta rows around a probe into the cache. It returns nil if no
// region covers the probe.
func (t *Table) lookUp(p Probe, g gap, refresh bool) (*Location, error) {
	ctx := t.locator.pool.Context()
	if g.inside && t.Cached(p) == nil {
		retry.Limit{Ctx: ctx, Deadline: g.nearest.learned.Add(lookupGap)}.Wait(nil)
	}
	select {
	case t.locator.turns <- struct{}{}:
		defer func() { <-t.locator.turns }()
	case <-ctx.Done():
		return nil, hbase.ErrClosed
	}
	if l := t.Cached(p); l != nil && (!refresh || l != g.nearest) { // a neighbour's lookup brought it along
		return l, nil
	}
	limit := retry.Within(ctx, t.locator.timeout)
	if t.name == MetaTable {
		return t.lookUpMeta(limit, g.nearest)
	}

	// Meta reads faster forwards, so go that way from any likely start key.
	var (
		l   *Location
		err error
	)
	switch {
	case len(*t.regions.Load()) == 0:
		l, _, err = t.read(limit, p, tableStart(t.name), false, neighbourRows)
	case g.inside:
		l, _, err = t.read(limit, p, metaKey(t.name, g.nearest.Start, lowestID), false, refreshRows)
	case g.nearest != nil && g.nearest.End == p.Key:
		l, _, err = t.read(limit, p, metaKey(t.name, p.Key, lowestID), false, neighbourRows)
	}
	if l != nil || err != nil {
		return l, err
	}
	l, err = t.readBackwards(limit, p)
	if l != nil && l.End != "" && g.nearest != nil && !g.inside && t.regions.Load().nearest(Probe{Key: g.nearest.Start}) != g.nearest {
		// The read went back past the gap's start, so the gap was short on that side.
		// Callers on the other would each fill only the part below their own key.
		_, _, _ = t.read(limit, p, metaKey(t.name, l.End, lowestID), false, neighbourRows) // they can still ask
	}
	return l, err
}

// readBackwards finds the last region that starts at or before the probe. The
// parents of splits may lie between them, in any number.
func (t *Table) readBackwards(limit retry.Limit, p Probe) (*Location, error) {
	from := metaKey(t.name, p.Key, highestID)
	if p.Before && p.Key == "" {
		from = tableEnd(t.name)
	} else if p.Before {
		from = metaKey(t.name, p.Key, lowestID)
	}
	for {
		l, page, err := t.read(limit, p, from, true, neighbourRows)
		switch {
		case err != nil || page.regions > 0:
			return l, err
		case page.rows == 0 || page.last == from:
			l, _, err = t.read(limit, p, tableStart(t.name), false, 1)
			return l, err
		}
		from = page.last
	}
}

// A page is a summary of one read of meta.
type page struct {
	rows, regions int
	last          string
}

// read caches up to n rows of meta, and returns the one that covers the probe. With no
// rows from its start, the table does not exist.
func (t *Table) read(limit retry.Limit, p Probe, from string, reverse bool, n int) (*Location, page, error) {
	to := tableEnd(t.name)
	if reverse {
		to = tableStart(t.name)
	}
	rows, err := t.locator.catalog.Rows(limit, from, to, reverse, n)
	if err == nil && len(rows) == 0 && from == tableStart(t.name) {
		t.locator.Forget(t.name)
		err = retry.Final(hbase.ErrTableNotFound)
	}
	if err != nil || len(rows) == 0 {
		return nil, page{}, err
	}
	var entries []entry
	for _, row := range rows {
		e, ok, err := parseEntry(row)
		if err != nil {
			return nil, page{}, err
		}
		if ok {
			entries = append(entries, e)
		}
	}
	if reverse {
		slices.Reverse(entries)
	}
	// A disabled table keeps its old servers in meta, and they only ever say
	// that they do not serve the region.
	// Where meta has no states, the sign is a region that is still listed where it was refused.
	refused := t.Known(p)
	if slices.ContainsFunc(entries, func(e entry) bool {
		return e.idle || e.stateless && (n == allRows || refused != nil && refused.trust.Load() == gone && refused.Name == e.name && refused.sequence == e.sequence)
	}) {
		if err := t.checkEnabled(limit); err != nil {
			return nil, page{}, err
		}
	}
	return t.learn(entries, p), page{len(rows), len(entries), rows[len(rows)-1].Key}, nil
}

func (t *Table) checkEnabled(limit retry.Limit) error {
	off, err := t.locator.catalog.Disabled(limit, t.name)
	if off {
		return retry.Final(hbase.ErrTableDisabled)
	}
	return err
}

// lookUpMeta locates hbase:meta itself, for a user who reads it.
func (t *Table) lookUpMeta(limit retry.Limit, failed *Location) (*Location, error) {
	if failed != nil {
		t.locator.catalog.Forget(failed.Region.Server.Addr)
	}
	addr, err := t.locator.catalog.Server(limit)
	if err != nil {
		return nil, err
	}
	return t.learn([]entry{{name: metaRegion, addr: addr}}, Probe{}), nil
}

// learn caches entries, and returns the one that covers the probe, or nil.
func (t *Table) learn(entries []entry, p Probe) *Location {
	slices.SortStableFunc(entries, func(a, b entry) int { return strings.Compare(a.start, b.start) })
	t.mu.Lock()
	defer t.mu.Unlock()
	known, now := *t.regions.Load(), time.Now()
	fresh := make(regions, len(entries))
	for i, e := range entries {
		l := &Location{Name: e.name, Start: e.start, End: e.end, StartCode: uint64(e.startCode), sequence: e.sequence, learned: now}
		// A region that has not moved keeps its handle, and so its standing.
		if old := known.nearest(Probe{Key: e.start}); old != nil && old.Name == e.name && old.Region != nil && old.Region.Server.Addr == e.addr {
			l.Region = old.Region
		} else if e.addr != "" {
			l.Region = t.locator.pool.Server(e.addr).Region(e.name)
		}
		fresh[i] = l
	}
	known = known.with(fresh)
	t.regions.Store(&known)
	for _, w := range t.watches {
		if w.over(t.Known(w.probe)) {
			t.end(w)
		}
	}
	if l := t.Known(p); slices.Contains(fresh, l) {
		return l
	}
	return nil
}
