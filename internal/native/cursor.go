package native

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/gauge"
	"github.com/remora-hbase/remora/internal/locate"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/spare"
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

var spareLists spare.Pool[lists]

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
		c.lists = spareLists.Get()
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
