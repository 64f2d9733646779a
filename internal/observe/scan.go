package observe

import (
	"cmp"
	"context"
	"io"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/telemetry"
)

func (t *transport) Scan(table string, scan hbase.Scan) (driver.Cursor, error) {
	op := telemetry.Operation{Name: "scan", Table: table, Key: cmp.Or(scan.Start, scan.Prefix)}
	inner, err := t.Transport.Scan(table, scan)
	if err != nil {
		_, end := t.begin(context.Background(), op)
		end(outcome(false, err))
		return nil, err
	}
	return &cursor{inner: inner, t: t, op: op}, nil
}

// A cursor is one operation from its first row to its end, its Close or an error. A scan
// that goes on after an error is another.
type cursor struct {
	inner driver.Cursor
	t     *transport
	op    telemetry.Operation

	// values is the operation's context, without its deadline.
	values context.Context
	end    func(telemetry.Outcome)
	rows   int
	over   bool
}

func (c *cursor) Next(ctx context.Context) (hbase.Row, error) {
	if c.over {
		return c.inner.Next(ctx)
	}
	if c.end == nil {
		c.values, c.end = c.t.begin(context.WithoutCancel(ctx), c.op)
	}
	row, err := c.inner.Next(&during{ctx, c.values})
	switch err {
	case nil:
		c.rows++
	case io.EOF: //nolint:errorlint // only the bare value is the end
		c.over = true
		c.finish(nil)
	default:
		c.finish(err)
	}
	return row, err
}

func (c *cursor) Lend() { c.inner.Lend() }

func (c *cursor) finish(err error) {
	if c.end != nil {
		c.end(with(telemetry.Outcome{Rows: c.rows}, false, err))
		c.values, c.end, c.rows = nil, nil, 0
	}
}

func (c *cursor) Close() {
	c.inner.Close()
	c.over = true
	c.finish(nil)
}

// during is the context of one Next, with the values of the whole scan.
type during struct {
	context.Context
	values context.Context
}

func (d *during) Value(key any) any { //nolint:forbidigo // the signature is context's
	if v := d.values.Value(key); v != nil {
		return v
	}
	return d.Context.Value(key)
}
