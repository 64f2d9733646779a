package writer

import (
	"maps"
	"strings"
	"time"

	"github.com/remora-hbase/remora/hbase"
)

// maxLead is how far a row's stamps can get ahead of the clock before Add slows down.
// Each put after a delete takes a millisecond.
const maxLead = 100 * time.Millisecond

// A clock stamps writes. A delete hides every put up to its own stamp, so a put that
// follows one is stamped after it, and the row's later writes no earlier than that.
type clock struct {
	// now never goes back, and ahead is the highest stamp in rows.
	now, ahead int64
	// rows holds the rows whose last delete the clock may not have passed.
	rows    map[string]mark
	sweepAt int
}

type mark struct {
	stamp   int64
	deleted bool
}

// next returns the stamp for a write, and by how much a delete has raised it.
func (c *clock) next(m *hbase.Mutation) (stamp int64, lead time.Duration) {
	if c.now = max(c.now, time.Now().UnixMilli()); c.now > c.ahead {
		return c.now, 0
	}
	last := c.rows[m.Key]
	if last.deleted && m.Kind != hbase.KindDelete && last.stamp >= c.now {
		return last.stamp + 1, time.Duration(last.stamp+1-c.now) * time.Millisecond
	}
	return max(c.now, last.stamp), 0
}

// note records the stamp of a write that was accepted.
func (c *clock) note(m *hbase.Mutation, stamp int64) {
	deleted := m.Kind == hbase.KindDelete
	if stamp < c.now || stamp == c.now && !deleted {
		return
	}
	if len(c.rows) >= c.sweepAt {
		maps.DeleteFunc(c.rows, func(_ string, m mark) bool { return m.stamp < c.now })
		c.rows, c.sweepAt = maps.Collect(maps.All(c.rows)), 2*len(c.rows)+1024
	}
	c.rows[strings.Clone(m.Key)], c.ahead = mark{stamp, deleted}, max(c.ahead, stamp)
}

// lead returns how long it will be until a new write, stamped by any clock that agrees
// with this one, comes after all that were added.
func (c *clock) lead() time.Duration { return min(time.Until(time.UnixMilli(c.ahead+1)), 2*maxLead) }
