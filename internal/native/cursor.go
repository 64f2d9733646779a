package native

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/gauge"
	"github.com/remora-hbase/remora/internal/locate"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
)

const (
	// A scan with no limit asks for few rows at first and more each time, so
	// that one left early has read little.
	firstPageRows = 256
	pageGrowth    = 8
	// shortScan is the highest limit that is read without streams.
	shortScan = 1000

	// maxSetbacks bounds how often a scan may hear from a server and then lose
	// it without getting any further. Each reply renews the timeout, so that
	// alone would not.
	maxSetbacks = 20
)

// A cursor reads a span, one region at a time and one page ahead.
//
// Its span always begins just after the last whole row that it has taken in. So
// after any failure it drops the pieces of an unfinished row and opens a new
// scanner there, and no row is missed or repeated.
type cursor struct {
	t     *Transport
	name  string
	table *locate.Table
	spec  wire.ScanSpec
	// seeking, unless it is nil, is a faster spec that old releases get wrong.
	seeking  wire.ScanSpec
	keysOnly bool
	priority int
	progress func(hbase.ScanProgress)

	span span
	// left is the rows still wanted, and pageRows the most to ask for next.
	left, pageRows int
	limited, done  bool
	scanner        *scanner
	// ahead is a scanner that readAhead has opened at aheadFrom.
	ahead     *scanner
	aheadFrom wire.Bound
	// smallRegions says that the last region was small, and outgrown that this one is not.
	smallRegions, outgrown bool
	// lease is the servers' lease on a scanner, once one has given it.
	lease time.Duration

	// ready are whole rows, which point into reply, and taken counts those
	// returned. held is the start of a row that is not yet whole.
	reply wire.Reply
	page  wire.Page
	ready []wire.RawRow
	taken int
	held  wire.RawRow
	lists *lists
	// lends is set if rows are not copied, and lent is then the last one's cells.
	lends bool
	lent  []hbase.Cell
}

// lists is the memory of a page's pieces and rows, which passes from cursor to cursor.
type lists struct {
	pieces []wire.Piece
	ready  []wire.RawRow
}

var spareLists sync.Pool

// Scan implements driver.Transport.
func (t *Transport) Scan(table string, s hbase.Scan) (_ driver.Cursor, err error) {
	defer func() { err = retry.Named("scan", table, err) }()
	c := &cursor{t: t, name: table, keysOnly: s.KeysOnly, priority: s.Priority, progress: s.Progress, left: math.MaxInt, pageRows: firstPageRows}
	if s.Limit > 0 {
		c.limited, c.left, c.pageRows = true, s.Limit, math.MaxInt32
	}
	if c.table, err = t.locator.Table(table); err != nil {
		return nil, err
	}
	if c.spec, err = wire.NewScanSpec(&s, t.cfg.ScanPageSize); err != nil {
		return nil, err
	}
	if plain, differs := wire.WithoutReverseSeeks(s); differs {
		c.seeking = c.spec
		if c.spec, err = wire.NewScanSpec(&plain, t.cfg.ScanPageSize); err != nil {
			return nil, err
		}
	}
	if c.span, err = newSpan(table, &s); err != nil {
		return nil, err
	}
	if err := admit(&t.pool.Scanners); err != nil {
		return nil, err
	}
	counted := &counted{c, &t.pool.Scanners}
	if c.done = c.span.Empty(); s.Parallel > 1 {
		counted.Cursor = newParallel(c, s.Parallel)
	}
	return counted, nil
}

// A counted is a cursor that holds a place in a gauge until it is closed.
type counted struct {
	driver.Cursor
	scans *gauge.Gauge
}

func (c *counted) Lend() { driver.Borrow(c.Cursor) }

func (c *counted) Close() {
	if c.Cursor.Close(); c.scans != nil {
		c.scans.Add(-1)
		c.scans = nil
	}
}

func (c *cursor) start(ctx context.Context) retry.Budget {
	return c.t.cfg.Retry.Start(ctx, c.t.cfg.Attempt.Scan)
}

func (c *cursor) Next(ctx context.Context) (hbase.Row, error) {
	if c.taken == len(c.ready) {
		if err := c.fill(ctx); err != nil {
			return hbase.Row{}, retry.Named("scan", c.name, err)
		}
		if len(c.ready) == 0 {
			return hbase.Row{}, io.EOF
		}
	} else if err := ctx.Err(); err != nil {
		return hbase.Row{}, &hbase.OpError{Op: "scan", Table: c.name, Interrupt: err}
	}
	raw := c.ready[c.taken]
	c.taken++
	switch {
	case c.keysOnly:
		return hbase.Row{Key: string(raw.Key())}, nil
	case c.lends:
		row := raw.View(c.lent)
		c.lent = row.Cells
		return row, nil
	}
	return raw.Row(), nil
}

func (c *cursor) Lend() { c.lends = true }

// fill fetches pages until one yields a row or the scan is over.
func (c *cursor) fill(ctx context.Context) error {
	if c.lists == nil && !c.done {
		if c.lists, _ = spareLists.Get().(*lists); c.lists == nil {
			c.lists = new(lists)
		}
		c.page.Pieces, c.ready = c.lists.pieces, c.lists.ready
	}
	c.ready, c.taken = c.ready[:0], 0
	var (
		budget   = c.start(ctx)
		lost     losses
		history  retry.History
		heard    bool
		setbacks int
	)
	for !c.done && len(c.ready) == 0 {
		limit, ok := budget.Attempt()
		if !ok {
			return budget.Failure(&history)
		}
		from := c.span.From
		err := c.fetch(&budget, limit)
		switch {
		case err != nil:
			rule := budget.Record(&history, err)
			var at *locate.Location
			if c.scanner != nil {
				at = c.scanner.location
			}
			lost.add(&budget, err, c.span.probe(), at)
			c.abandon()
			if heard {
				heard, setbacks = false, setbacks+1
			}
			if !rule.Retry || setbacks > maxSetbacks || !lost.backoff(&budget, c.table) {
				return budget.Failure(&history)
			}
		case c.span.From != from:
			budget, history, heard, setbacks = c.start(ctx), retry.History{}, false, 0
		default: // a heartbeat, or part of a row
			budget.Renew()
			heard = true
		}
	}
	if c.done {
		c.abandon()
	} else if limit, ok := budget.Attempt(); ok {
		c.prefetch(limit)
	}
	return nil
}

// fetch takes in one page.
func (c *cursor) fetch(b *retry.Budget, limit retry.Limit) error {
	c.reply.Release()
	if size := c.t.cfg.RPC.MaxReplySize; len(c.held.Block) > size {
		return fmt.Errorf("%w: row %.100q is past the limit of %d bytes (max_reply_size)", hbase.ErrTooLarge, c.held.Key(), size)
	}
	if c.scanner == nil || c.scanner.pending == nil {
		if err := c.request(b, limit); err != nil {
			return err
		}
	}
	s := c.scanner
	s.stopRenewing()
	var answered bool
	if c.reply, answered = s.pending.Poll(limit.Before(s.deadline)); !answered {
		return c.reply.Err
	}
	if err := s.accept(&c.reply, &c.page); err != nil {
		return err
	}
	c.lease = cmp.Or(c.page.Lease, c.lease)
	c.stitch()
	c.advance()
	if c.progress != nil {
		p := hbase.ScanProgress{Region: s.location.Name, Server: s.location.Region.Server.Addr, Rows: len(c.ready), Key: c.page.Cursor}
		if p.Rows > 0 && p.Key == "" {
			p.Key = string(c.ready[p.Rows-1].Key())
		}
		c.progress(p)
	}
	return nil
}

// request sends the next request, waiting for whatever that needs.
func (c *cursor) request(b *retry.Budget, limit retry.Limit) error {
	if c.seeking != nil && c.t.offers(limit, reverseRanges) {
		c.spec = c.seeking
	}
	for c.seeking = nil; ; {
		if c.scanner == nil {
			location, err := c.table.Locate(b.Searching(limit), c.span.probe())
			if err != nil {
				return err
			}
			b.Found()
			if c.scanner, err = newScanner(location); err != nil {
				return err
			}
		}
		location := c.scanner.location
		if !location.Region.Server.Suspect() {
			return c.send(c.scanner, &c.span, limit, limit.Deadline)
		}
		if err := hold(limit, c.table, c.span.probe(), location); err != nil {
			return err
		}
		if location.Region.Server.Suspect() { // so the region has moved
			c.abandon()
		}
	}
}

// prefetch sends the next request if that needs no waiting, and looks after the
// scanner until the consumer comes back for the reply.
func (c *cursor) prefetch(limit retry.Limit) {
	if c.scanner == nil {
		c.scanner = c.cachedScanner(&c.span)
	}
	if c.scanner != nil {
		c.sendIfFree(c.scanner, &c.span, limit)
		c.readAhead(limit)
	}
}

// cachedScanner returns nil unless a span's first region is known and has room.
func (c *cursor) cachedScanner(keys *span) (s *scanner) {
	if location := c.table.Cached(keys.probe()); location != nil {
		s, _ = newScanner(location) // request will report a failure
	}
	return s
}

func (c *cursor) sendIfFree(s *scanner, keys *span, limit retry.Limit) {
	if s.pending == nil && !s.location.Region.Server.Suspect() {
		_ = c.send(s, keys, retry.Limit{Ctx: limit.Ctx}, limit.Deadline) // as above
	}
	if s.renewal == nil {
		c.t.renew(s, c.lease)
	}
}

// send opens the scanner at the beginning of the span, or asks for its next page.
//
// It does not ask for the read point of an earlier scanner, as the Java client
// does. Once that scanner is gone a flush can drop the versions which it could
// see, and a row overwritten since would vanish from the scan.
func (c *cursor) send(s *scanner, keys *span, turn retry.Limit, deadline time.Time) error {
	region := s.location.Region
	if err := region.Server.TakeTurn(turn); err != nil {
		return err
	}
	var req *wire.Request
	if s.id == nil {
		from, to := keys.Portable()
		s.short = c.smallRegions || c.left <= shortScan
		req = wire.OpenScanner(region.Specifier, c.spec, from, to, c.nextFetch(s))
	} else {
		req = wire.NextPage(*s.id, s.seq, c.nextFetch(s))
		s.seq++
	}
	req.Trace = c.t.pool.Trace(turn.Ctx)
	s.pending, s.deadline = region.Server.StartPage(req, deadline), deadline
	return nil
}

func (c *cursor) nextFetch(s *scanner) wire.Fetch {
	f := wire.Fetch{Results: min(c.pageRows, c.left), Limit: c.left, Short: s.short, Priority: c.priority}
	if c.pageRows < math.MaxInt32/pageGrowth {
		c.pageRows *= pageGrowth
	}
	return f
}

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

// abandon lets go of the scanners, and of any row that was left unfinished.
func (c *cursor) abandon() {
	c.t.release(c.scanner)
	c.t.release(c.ahead)
	c.scanner, c.ahead, c.held = nil, nil, wire.RawRow{}
}

func (c *cursor) Close() {
	c.abandon()
	c.reply.Release()
	if c.lists != nil {
		// Whatever lies past these lengths can keep a page alive only as long as the pool does.
		clear(c.page.Pieces)
		clear(c.ready)
		*c.lists = lists{c.page.Pieces[:0], c.ready[:0]}
		spareLists.Put(c.lists)
	}
	c.lists, c.page.Pieces, c.ready, c.taken, c.done = nil, nil, nil, 0, true
}
