package native

import (
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
)

// smallRegion is the most pages of a region after which the next is opened early.
const smallRegion = 8

// readAhead opens a scanner on the region after the present one, so that two servers work
// at once. It does so only while regions turn out to be small: a large one gains nothing,
// and would leave that scanner waiting. A scan with a limit may never need it.
func (c *cursor) readAhead(limit retry.Limit) {
	if !c.smallRegions || c.limited || c.ahead != nil {
		return
	}
	next := c.span
	if next.pass(c.scanner.location) || next.Empty() {
		return
	}
	if s := c.cachedScanner(&next); s != nil {
		c.ahead, c.aheadFrom = s, next.From
		c.sendIfFree(s, &next, limit)
	}
}

// leaveRegion ends the scanner of a region that is done, and takes up the one that was
// opened early if the span now begins where that does.
func (c *cursor) leaveRegion() {
	c.smallRegions = c.scanner.seq < smallRegion && !c.outgrown
	c.outgrown = false
	var next *scanner
	if !c.done && c.aheadFrom == c.span.From {
		next, c.ahead = c.ahead, nil
	}
	c.abandon()
	c.scanner, c.aheadFrom = next, wire.Bound{}
}

// outgrow drops a scanner whose region is not small after all, so that the next can stream.
func (c *cursor) outgrow() {
	if c.smallRegions && c.scanner.short && c.scanner.seq >= smallRegion {
		c.smallRegions, c.outgrown = false, true
		c.abandon()
	}
}
