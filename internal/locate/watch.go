package locate

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/remora-hbase/remora/internal/retry"
)

// pollEvery is how often meta is asked about the regions that calls are waiting
// for, however many calls that is.
const pollEvery = 200 * time.Millisecond

// An opening is one period for which a region is open on a server, or closed. The
// zero opening stands for keys whose region is not known.
type opening struct {
	name      string
	server    string
	startCode uint64
	sequence  int64
}

func (l *Location) opening() opening {
	if l == nil {
		return opening{}
	}
	o := opening{name: l.Name, startCode: l.StartCode, sequence: l.sequence}
	if l.Region != nil {
		o.server = l.Region.Server.Addr
	}
	return o
}

// A Watch is a wait, shared by any number of calls, for a region to open anew.
type Watch struct {
	// Moved is closed once it has.
	Moved chan struct{}

	table   *Table
	opening opening
	probe   Probe
	users   int
}

// Watch has meta polled until the region for a probe has left the place where a
// call failed, which is nil if its lookup did. The caller must Stop it.
func (t *Table) Watch(p Probe, failed *Location) *Watch {
	t.mu.Lock()
	defer t.mu.Unlock()
	current := t.Known(p)
	if failed == nil && t.Cached(p) == nil {
		failed = current
	}
	o := failed.opening()
	w := t.watches[o]
	if w == nil {
		w = &Watch{Moved: make(chan struct{}), table: t, opening: o, probe: Probe{strings.Clone(p.Key), p.Before}}
		if t.watches[o] = w; w.over(current) {
			t.end(w)
		} else if !t.polling {
			t.polling = t.locator.pool.Go(t.poll) == nil
		}
	}
	w.users++
	return w
}

// over reports whether the region's present place is worth another attempt.
func (w *Watch) over(current *Location) bool {
	return current != nil && current.Region != nil && current.opening() != w.opening
}

// Stop ends one call's part in the watch.
func (w *Watch) Stop() {
	t := w.table
	t.mu.Lock()
	defer t.mu.Unlock()
	if w.users--; w.users == 0 && t.watches[w.opening] == w {
		delete(t.watches, w.opening)
	}
}

func (t *Table) end(w *Watch) {
	delete(t.watches, w.opening)
	close(w.Moved)
}

func (t *Table) watched(l *Location) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.watches[l.opening()] != nil
}

// poll looks up the watched regions, one at a time, until there are none.
func (t *Table) poll() {
	ctx := t.locator.pool.Context()
	for start := time.Now(); ; {
		retry.Limit{Ctx: ctx, Deadline: start.Add(pollEvery)}.Wait(nil)
		start = time.Now()
		t.mu.Lock()
		watches := slices.Collect(maps.Values(t.watches))
		t.polling = len(watches) > 0
		t.mu.Unlock()
		if len(watches) == 0 {
			return
		}
		// In key order, each lookup brings along the next few.
		slices.SortFunc(watches, func(a, b *Watch) int { return strings.Compare(a.probe.Key, b.probe.Key) })
		for _, w := range watches {
			if l := t.Known(w.probe); l != nil && l.learned.After(start) {
				continue
			}
			lookup, _ := t.join(w.probe, true)
			if <-lookup.done; lookup.err != nil {
				t.endAllIfFinal(lookup.err)
				break
			}
		}
	}
}

// endAllIfFinal wakes every call if the table or the client is gone.
func (t *Table) endAllIfFinal(err error) {
	if retry.Classify(err).Retry {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, w := range t.watches {
		if l := t.Known(w.probe); l != nil {
			l.Invalidate()
		}
		t.end(w)
	}
}
