package order

import (
	"errors"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/remora-hbase/remora/hbase"
)

// tick is the resolution of a server's timestamps. A request sent this long
// after a reply is stamped later than the write that was acknowledged.
const tick = time.Millisecond

// A spot is a part of a row. Its scope is a column, a family, wholeRow or deleted.
type spot struct{ table, key, scope string }

const (
	wholeRow = ""
	// deleted marks the row's last delete. No column begins with a colon.
	deleted = ":"
)

// leads says until when a spot may hold a timestamp that the server's clock has
// not passed. It uses only this machine's monotonic clock.
type leads struct {
	epoch time.Time
	// latest is the end of the last lead, or zero if that has passed. It spares
	// the lock to a client that has not just deleted or counted something.
	latest atomic.Int64

	mu    sync.Mutex
	until map[spot]time.Duration
	// sweepAt is the size at which leads that have ended are removed.
	sweepAt int
}

func newLeads() *leads { return &leads{epoch: time.Now(), until: map[spot]time.Duration{}} }

func rowOf(table string, m *hbase.Mutation) spot {
	return spot{table: strings.TrimPrefix(table, "default:"), key: m.Key}
}

func (s spot) in(scope string) spot { return spot{s.table, s.key, scope} }

// note records a write that has ended, unless it is known not to have been applied.
func (l *leads) note(table string, m *hbase.Mutation, err error) {
	if m == nil || m.Kind == hbase.KindPut || err != nil && !errors.Is(err, hbase.ErrOutcomeUnknown) {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	now, row := time.Since(l.epoch), rowOf(table, m)
	if len(l.until) >= l.sweepAt {
		// A new map, since deleting from the old would keep its memory.
		maps.DeleteFunc(l.until, func(_ spot, end time.Duration) bool { return end <= now })
		l.until, l.sweepAt = maps.Collect(maps.All(l.until)), 2*len(l.until)+256
	}
	extend := func(scope string, end time.Duration) {
		l.until[row.in(scope)] = max(l.until[row.in(scope)], end)
		l.latest.Store(max(l.latest.Load(), int64(end)))
	}
	if m.Kind == hbase.KindDelete {
		extend(deleted, now+tick)
		return
	}
	for _, e := range m.Edits {
		end := max(l.until[row.in(e.Column)], now) + tick
		family, _, _ := strings.Cut(e.Column, ":")
		extend(e.Column, end)
		extend(family, end)
		extend(wholeRow, end)
	}
}

// wait returns how long a write must wait to outrank this client's earlier ones.
func (l *leads) wait(table string, m *hbase.Mutation) time.Duration {
	if l.latest.Load() == 0 || m == nil {
		return 0
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	now, row := time.Since(l.epoch), rowOf(table, m)
	if int64(now) >= l.latest.Load() {
		l.latest.Store(0)
		return 0
	}
	var end time.Duration
	switch {
	case m.Kind != hbase.KindDelete:
		end = l.until[row.in(deleted)]
	case len(m.Edits) == 0 && !m.Timestamp.Set:
		end = l.until[row.in(wholeRow)]
	}
	for _, e := range m.Edits {
		// The other kinds of edit do not depend on the server's clock.
		if !m.Kind.Accumulates() && !m.TimestampOf(e).Set && !e.OneVersion {
			end = max(end, l.until[row.in(e.Column)])
		}
	}
	return max(end-now, 0)
}
