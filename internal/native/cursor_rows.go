package native

import (
	"bytes"
	"slices"

	"github.com/remora-hbase/remora/internal/wire"
)

// stitch turns the page's pieces into whole rows. A row ends at a piece that is
// not partial, at another key, or with its region.
func (c *cursor) stitch() {
	finish := func() {
		if c.held.Count > 0 {
			c.ready, c.held = append(c.ready, c.held), wire.RawRow{}
		}
	}
	for _, piece := range c.page.Pieces {
		if c.held.Count > 0 && !bytes.Equal(c.held.Key(), piece.Key()) {
			finish()
		}
		if c.held.Count == 0 && !piece.Partial {
			c.ready = append(c.ready, piece.RawRow)
			continue
		}
		c.held.Block, c.held.Count = append(c.held.Block, piece.Block...), c.held.Count+piece.Count
		if !piece.Partial {
			finish()
		}
	}
	if c.page.RegionDone || c.page.ScanDone {
		finish()
	}
}

// advance moves the span past the rows that are ready.
func (c *cursor) advance() {
	if len(c.ready) > 0 && !c.span.Begun(c.ready[0].Key()) {
		c.ready = slices.Delete(c.ready, 0, 1)
	}
	for n := len(c.ready); n > 0 && c.span.Ended(c.ready[n-1].Key()); n-- {
		c.ready, c.done = c.ready[:n-1], true
	}
	c.ready = c.ready[:min(len(c.ready), c.left)]
	c.left -= len(c.ready)
	c.done = c.done || c.left == 0 || c.page.ScanDone
	if c.page.RegionDone {
		c.done = c.span.pass(c.scanner.location) || c.done
		c.leaveRegion()
	} else if n := len(c.ready); n > 0 {
		c.span.From = wire.Bound{Key: string(c.ready[n-1].Key())}
		c.outgrow()
	}
	c.done = c.done || c.span.Empty()
}
