// Package locate finds the server for a row: meta and the master through
// ZooKeeper or the RPC registry, and regions through meta and a cache. It makes
// one attempt at each search, and shares it among the callers who need it.
package locate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/rpc"
	"github.com/remora-hbase/remora/internal/wire"
	"github.com/remora-hbase/remora/telemetry"
)

const (
	// maxLookups caps the meta scans that one client has in progress.
	maxLookups = 4
	// lookupGap is the least time between two lookups of one region, however
	// many callers are waiting for it to move.
	lookupGap = 25 * time.Millisecond
	// metaPatience is how long a slow meta can delay a call whose region may
	// well be where it was.
	metaPatience = 250 * time.Millisecond
)

// A Locator is a client's region cache.
type Locator struct {
	pool    *rpc.Pool
	catalog Catalog
	timeout time.Duration
	turns   chan struct{}
	tables  sync.Map // canonical name to *Table
}

// New returns an empty cache whose lookups each take at most timeout.
func New(pool *rpc.Pool, catalog Catalog, timeout time.Duration) *Locator {
	return &Locator{pool: pool, catalog: catalog, timeout: timeout, turns: make(chan struct{}, maxLookups)}
}

// Table returns the cache of one table. It fails only for an illegal name.
func (l *Locator) Table(name string) (*Table, error) {
	t, ok := l.tables.Load(name)
	if !ok {
		canonical, err := wire.CanonicalTable(name)
		if err != nil {
			return nil, err
		}
		if t, ok = l.tables.Load(canonical); !ok {
			fresh := &Table{locator: l, name: strings.Clone(canonical), lookups: map[gap]*shared[*Location]{}, watches: map[opening]*Watch{}}
			fresh.regions.Store(new(regions))
			t, _ = l.tables.LoadOrStore(fresh.name, fresh)
		}
	}
	return t.(*Table), nil
}

// Forget drops all that is known of a table.
func (l *Locator) Forget(canonical string) { l.tables.Delete(canonical) }

// Tables describes the cache.
func (l *Locator) Tables() (tables []telemetry.Table) {
	for _, t := range l.tables.Range {
		t := t.(*Table)
		state := telemetry.Table{Name: t.name}
		for _, region := range *t.regions.Load() {
			if state.Regions++; region.Region == nil || region.trust.Load() != trusted {
				state.Stale++
			}
		}
		if state.Regions > 0 {
			tables = append(tables, state)
		}
	}
	slices.SortFunc(tables, func(a, b telemetry.Table) int { return strings.Compare(a.Name, b.Name) })
	return tables
}

// A Table is the part of the cache for one table.
type Table struct {
	locator *Locator
	name    string
	regions atomic.Pointer[regions]

	mu      sync.Mutex
	lookups map[gap]*shared[*Location]
	watches map[opening]*Watch
	polling bool
}

// A gap is a range that the cache cannot answer for, named by the region that
// is stale or that precedes it. Misses in one gap share a lookup.
type gap struct {
	nearest *Location
	inside  bool
}

// Cached returns a region's location if that needs no lookup, or else nil.
func (t *Table) Cached(p Probe) *Location {
	if l := t.Known(p); l != nil && l.Region != nil && l.trust.Load() == trusted {
		return l
	}
	return nil
}

// An UnassignedError means that one region has no server just now. Unlike other
// errors of Locate it says nothing about the rest of the table.
type UnassignedError struct{ Region string }

func (e *UnassignedError) Error() string {
	return fmt.Sprintf("region %.200q is not assigned to a server", e.Region)
}

// Locate returns the location for a probe, from the cache if it can.
func (t *Table) Locate(limit retry.Limit, p Probe) (*Location, error) {
	for {
		if l := t.Cached(p); l != nil {
			return l, nil
		}
		old := t.Known(p)
		// While a watch polls for a region, calls make do with what it has found.
		polled := old != nil && time.Since(old.learned) < 2*pollEvery && t.watched(old)
		if polled && old.Region != nil {
			return old, nil
		} else if old != nil && old.trust.Load() == doubted {
			if l, err := t.recheck(limit, p, old); l != nil || err != nil {
				return l, err
			}
		}
		// Waiting for this apart lets a timeout name the step that was slow.
		server, err := t.locator.catalog.Server(limit)
		if err != nil {
			return nil, err
		}
		l := t.regions.Load().nearest(p)
		if recent := l.covers(p) && l.Region == nil && (polled || time.Since(l.learned) < lookupGap); !recent {
			lookup, mine := t.join(p, false)
			if !limit.Wait(lookup.done) {
				return nil, retry.At(hbase.StepMeta, server, retry.ErrNoAnswer)
			}
			if l, err = lookup.found, lookup.err; err == nil && mine && !l.covers(p) {
				err = fmt.Errorf("no region covers key %.200q: the table is changing, or meta has a hole", p.Key)
			}
		}
		if err == nil && l.covers(p) && l.Region == nil {
			err = &UnassignedError{l.Name}
		}
		if err != nil {
			if retry.AsOpError(err).Step == "" {
				err = retry.At(hbase.StepMeta, server, err)
			}
			return nil, err
		}
		if l.covers(p) {
			return l, nil
		}
	}
}

// recheck gives meta a moment to correct a doubted location. If that is gone, and
// has no successor yet, it returns nil.
func (t *Table) recheck(limit retry.Limit, p Probe, old *Location) (*Location, error) {
	lookup, _ := t.join(p, false)
	switch {
	case !limit.Before(lookup.started.Add(metaPatience)).Wait(lookup.done):
		return old, nil
	case lookup.err == nil:
		old.Invalidate()
		return t.Cached(p), nil
	case retry.Classify(lookup.err).Retry:
		return old, nil
	}
	return nil, lookup.err
}

// join returns the lookup for a probe's gap, and whether it was started for
// this probe. With refresh, it asks meta even about a region that is trusted.
func (t *Table) join(p Probe, refresh bool) (lookup *shared[*Location], mine bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	nearest := t.regions.Load().nearest(p)
	g := gap{nearest, nearest.covers(p)}
	// A table's first lookup can go on after it has begun to fill the cache.
	if lookup = cmp.Or(t.lookups[g], t.lookups[gap{}]); lookup != nil {
		return lookup, false
	}
	t.lookups[g] = share(t.locator.pool, func() (*Location, error) {
		defer func() {
			t.mu.Lock()
			defer t.mu.Unlock()
			delete(t.lookups, g)
		}()
		return t.lookUp(p, g, refresh)
	})
	return t.lookups[g], true
}

// Known returns what the cache holds for a probe, however stale, or nil.
func (t *Table) Known(p Probe) *Location {
	if l := t.regions.Load().nearest(p); l.covers(p) {
		return l
	}
	return nil
}
