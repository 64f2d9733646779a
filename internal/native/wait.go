package native

import (
	"context"
	"errors"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/locate"
	"github.com/remora-hbase/remora/internal/retry"
)

// A loss is a key whose attempt failed at a place or, if that is nil, in its lookup.
type loss struct {
	probe locate.Probe
	at    *locate.Location
}

// losses are what a call waits for between attempts.
type losses []loss

// add notes a failure, and tells the cache of it.
func (ls *losses) add(b *retry.Budget, err error, p locate.Probe, at *locate.Location) {
	switch rule := retry.Classify(err); {
	case !rule.Relocate:
		return
	case at == nil:
	case rule.Refused:
		at.Invalidate()
	case at.Region.Server.Suspect():
		at.Doubt()
	case !errors.Is(b.Err(), context.Canceled) && retry.AsOpError(err).Step != hbase.StepQueue:
		at.Doubt() // those two say nothing about the region
	}
	for _, l := range *ls {
		if l.at == at {
			return
		}
	}
	// Regions of one server tend to come back together, so a sample will do.
	const most = 32
	if len(*ls) < most {
		*ls = append(*ls, loss{p, at})
	}
}

// backoff pauses before a call's next attempt, until its regions are found again at
// the latest. It reports whether there is to be one.
func (ls *losses) backoff(b *retry.Budget, table *locate.Table) bool {
	lost := *ls
	*ls = nil
	return b.Backoff(func(limit retry.Limit) bool {
		watches := make([]*locate.Watch, len(lost))
		for i, l := range lost {
			watches[i] = table.Watch(l.probe, l.at)
			defer watches[i].Stop()
			if l.at != nil { // so that calls for a dead server cannot crowd out the rest
				l.at.Region.Server.Calls.Add(1)
				defer l.at.Region.Server.Calls.Add(-1)
			}
		}
		for _, w := range watches {
			if !limit.Wait(w.Moved) {
				return false
			}
		}
		return true
	})
}

// hold keeps a call back from a suspect server, until that answers or the region
// has opened elsewhere.
func hold(limit retry.Limit, table *locate.Table, p locate.Probe, at *locate.Location) error {
	w := table.Watch(p, at)
	defer w.Stop()
	return at.Region.Server.Hold(limit, w.Moved)
}
