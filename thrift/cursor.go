package thrift

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/locate"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/thriftwire"
	"github.com/remora-hbase/remora/internal/wire"
)

// A server caps a page only by rows. So a scan asks for few at first, and then for as many
// as would fill Config.ScanPageSize.
const firstPageRows, pageGrowth, maxPageRows = 128, 8, 10_000

// A cursor reads a span a page at a time. The span begins after the last row that it has
// taken in, so after any failure it opens a new scanner there.
//
// A scanner's id means something only to the process that gave it, and after a restart or
// behind a balancer it could be another client's. So it is used only on the socket that
// opened it, which other calls can borrow between pages.
type cursor struct {
	*caller
	api       api
	table     string
	selection hbase.Get
	keysOnly  bool
	progress  func(hbase.ScanProgress)

	span           wire.Span
	left, pageRows int
	done, closed   bool
	ready          []hbase.Row

	socket *socket
	id     int32
}

// Scan implements driver.Transport. A parallel scan may yield its rows in any order, and
// here does so in key order.
func (t *transport) Scan(table string, s hbase.Scan) (driver.Cursor, error) {
	c, err := newCursor(t.caller, t.api, table, &s)
	if err != nil {
		return nil, retry.Named("scan", table, err)
	}
	return c, nil
}

func newCursor(caller *caller, api api, table string, s *hbase.Scan) (c *cursor, err error) {
	c = &cursor{
		caller: caller, api: api, table: table, selection: wire.Selection(s), keysOnly: s.KeysOnly, progress: s.Progress,
		left: cmp.Or(s.Limit, math.MaxInt), pageRows: firstPageRows,
	}
	if _, err := wire.CanonicalTable(table); err != nil {
		return nil, err
	}
	if _, err := wire.NewScanSpec(s, 0); err != nil {
		return nil, err
	}
	if s.Prefix == "" {
		s.Prefix = requiredPrefix(s.Filter)
	}
	if c.span, err = wire.NewSpan(s, locate.KeyOrder(table)); err != nil {
		return nil, err
	}
	c.done = c.span.Empty()
	return c, c.scanners.Take(1)
}

// requiredPrefix returns what a filter needs every key to begin with. In the filter
// language, no sound filter would end the scan after those keys.
func requiredPrefix(f filter.Filter) (prefix string) {
	switch f := f.(type) {
	case filter.PrefixFilter:
		return f.Prefix[:min(len(f.Prefix), wire.MaxKeySize)]
	case filter.List:
		for i := 0; i < len(f.Filters) && !f.Any; i++ {
			prefix = cmp.Or(prefix, requiredPrefix(f.Filters[i]))
		}
	}
	return prefix
}

// A keyRange is the bounds that Thrift has: start is read, and stop is not.
type keyRange struct {
	start, stop string
	reverse     bool
}

func (c *cursor) Next(ctx context.Context) (hbase.Row, error) {
	if err := ctx.Err(); err != nil {
		return hbase.Row{}, &hbase.OpError{Op: "scan", Table: c.table, Interrupt: err}
	}
	for len(c.ready) == 0 {
		if c.done {
			return hbase.Row{}, io.EOF
		}
		b := c.policy.Start(ctx, cmp.Or(c.cfg.ScanTimeout, noLimit)) // no heartbeat tells a slow page from a lost one
		call := call{class: wire.Read, table: c.table}
		if err := b.Do(func(limit retry.Limit) error { return c.fill(limit, &call) }); err != nil {
			return hbase.Row{}, retry.Named("scan", c.table, err)
		}
	}
	row := c.ready[0]
	if c.ready[0], c.ready = (hbase.Row{}), c.ready[1:]; c.keysOnly {
		row.Cells = nil
	}
	return row, nil
}

// Lend implements driver.Cursor. Thrift's rows are already copies.
func (*cursor) Lend() {}

// fill takes in one page. A scanner whose socket closed between pages costs no attempt.
func (c *cursor) fill(limit retry.Limit, call *call) error {
	for {
		resumed := c.socket != nil
		page, server, err := c.fetch(limit, call)
		if err == nil {
			c.accept(page, server)
			return nil
		}
		if c.release(); errors.Is(err, hbase.ErrTooLarge) && c.pageRows > 1 {
			c.pageRows = max(c.pageRows/pageGrowth, 1)
		} else if !resumed || !errors.Is(err, errSocketGone) {
			return err
		}
	}
}

func (c *cursor) fetch(limit retry.Limit, call *call) (page []hbase.Row, server string, err error) {
	rows := int32(min(c.pageRows, c.left))
	if c.socket == nil {
		s, err := c.pool.take(limit, nil, false)
		if err != nil {
			return nil, "", err
		}
		var id thriftwire.IntReply
		call.request = func(old bool) (r request, err error) {
			from, to := c.span.Portable()
			r, err = c.api.openScanner(c.table, &c.selection, keyRange{from.Key, to.Key, c.span.Reverse}, int32(min(c.left, maxRows-1)+1), old)
			r.result = &id
			return r, err
		}
		if err := c.attempt(limit, s, call, func() { c.pool.countScanner(s, 1) }); err != nil {
			return nil, "", err
		}
		c.socket, c.id = s, id.Value
	}
	s, err := c.pool.take(limit, c.socket, false)
	if err != nil {
		return nil, "", err
	}
	r, read := c.api.fetch(c.id, rows)
	call.request = fixed(r)
	if err := c.attempt(limit, s, call, nil); err != nil {
		return nil, "", err
	}
	return read(), s.host.addr, nil
}

// accept keeps the rows of a page that are in the span, and moves the span past them.
func (c *cursor) accept(page []hbase.Row, server string) {
	c.ready, c.done = page[:0], len(page) == 0
	size := 1
	for _, row := range page {
		size += thriftwire.Size(row)
		at := wire.Bound{Key: row.Key, Inclusive: true}
		before, after := c.span, c.span
		before.To, after.From = at, at
		if c.done = c.done || after.Empty(); !c.done && !before.Empty() && row.Key != "" {
			c.ready, c.span.From = append(c.ready, row), wire.Bound{Key: row.Key}
			c.left--
			c.done = c.left == 0
		}
	}
	c.pageRows = max(min(c.pageRows*pageGrowth, len(page)*c.cfg.ScanPageSize/size, maxPageRows), 1)
	if c.done = c.done || c.span.Empty(); c.done {
		c.release()
	}
	if c.progress != nil {
		c.progress(hbase.ScanProgress{Server: server, Rows: len(c.ready), Key: c.span.From.Key})
	}
}

// release closes the scanner, without waiting.
func (c *cursor) release() {
	s, id := c.socket, c.id
	if c.socket = nil; s == nil {
		return
	}
	c.releasing.Add(1)
	if !c.pool.spawn(func() {
		defer c.releasing.Add(-1)
		defer c.pool.countScanner(s, -1)
		limit := retry.Within(c.pool.life, c.cfg.RPCTimeout)
		if _, err := c.pool.take(limit, s, false); err == nil {
			// If this fails, the server forgets the scanner in time.
			_, _, _ = s.exchange(limit, request{method: closeScanner[c.cfg.Thrift.API], args: &thriftwire.ScannerCall{ID: id}})
			c.pool.put(s)
		}
	}) {
		c.releasing.Add(-1)
	}
}

func (c *cursor) Close() {
	if c.release(); !c.closed {
		c.scanners.Add(-1)
	}
	c.ready, c.done, c.closed = nil, true, true
}
