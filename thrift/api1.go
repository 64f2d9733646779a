package thrift

import (
	"cmp"
	"context"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/thriftwire"
	"github.com/remora-hbase/remora/internal/thriftwire/thrift1"
	"github.com/remora-hbase/remora/internal/wire"
)

// api1 speaks Thrift 1.
type api1 struct {
	*caller
	lacking
}

// before returns the one bound on timestamps that Thrift 1 has.
func before(g *hbase.Get) (int64, error) {
	switch r := g.TimeRange; {
	case g.CellLimit+g.CellOffset > 0 || len(g.FamilyTimeRanges) > 0:
		return 0, unsupported("Thrift 1 has no CellLimit, CellOffset or FamilyTimeRanges")
	case r.From == 0:
		return cmp.Or(r.To, math.MaxInt64), nil
	case r.From == r.To:
		return 0, nil
	}
	return 0, unsupported("Thrift 1 has no lower bound on timestamps")
}

func (api1) together(a, b *hbase.Get) bool {
	plain := func(g *hbase.Get) bool {
		return g.Filter == nil && g.Versions <= 1 && len(g.Attributes) == 0 && g.CellLimit+g.CellOffset == 0
	}
	return plain(a) && plain(b) && a.TimeRange == b.TimeRange && slices.Equal(a.Columns, b.Columns)
}

func (a api1) getMany(ctx context.Context, table string, gets []hbase.Get) ([]hbase.Row, error) {
	g := &gets[0]
	end, err := before(g)
	if err != nil {
		return nil, err
	}
	if g.Filter != nil || g.Versions > 1 {
		ctx, cancel := a.WithDeadline(ctx)
		defer cancel()
		read := a.versions
		if g.Filter != nil {
			read = a.filtered
		}
		row, err := read(ctx, table, g, end)
		return []hbase.Row{row}, err
	}

	var reply thrift1.RowsReply
	columns, attributes := thriftwire.FamiliesLast(g.Columns), thrift1.Attributes(g.Attributes)
	r := request{"getRowWithColumnsTs", &thrift1.ColumnsBeforeCall{Table: table, Key: g.Key, Columns: columns, Before: end, Attributes: attributes}, &reply}
	if len(gets) > 1 {
		args := &thrift1.RowsColumnsBeforeCall{Table: table, Keys: make([]string, len(gets)), Columns: columns, Before: end}
		for i := range gets {
			args.Keys[i] = gets[i].Key
		}
		r.method, r.args = "getRowsWithColumnsTs", args
	}
	if err := a.ask(ctx, table, r); err != nil {
		return nil, err
	}
	// The reply keeps the order, and leaves out the rows that were not found.
	rows, found := make([]hbase.Row, len(gets)), reply.Value
	for i := range gets {
		if len(found) > 0 && found[0].Key == gets[i].Key {
			rows[i], found = found[0].Convert(), found[1:]
		}
	}
	if len(found) > 0 {
		return nil, wire.Malformed("it has a row that was not asked for")
	}
	return rows, nil
}

// filtered reads a row as a scan, since a get has no filter.
func (a api1) filtered(ctx context.Context, table string, g *hbase.Get, _ int64) (hbase.Row, error) {
	c, err := newCursor(a.caller, a, table, &hbase.Scan{
		Start: g.Key, Stop: g.Key, IncludeStop: true,
		Columns: g.Columns, Versions: g.Versions, TimeRange: g.TimeRange, Filter: g.Filter, NoCache: g.NoCache, Attributes: g.Attributes,
	})
	if err != nil {
		return hbase.Row{}, err
	}
	defer c.Close()
	row, err := c.Next(ctx)
	if err == io.EOF { //nolint:errorlint // a failure can wrap it
		err = nil
	}
	return row, err
}

// versions reads a column at a time, since their cells come back without names. For more
// than one, it first reads the newest cells, and then nothing later than those.
func (a api1) versions(ctx context.Context, table string, g *hbase.Get, end int64) (row hbase.Row, _ error) {
	history := func(column string, end int64) (cells []hbase.Cell, _ error) {
		var reply thrift1.CellsReply
		err := a.ask(ctx, table, request{"getVerTs", &thrift1.VersionsBeforeCall{
			Table: table, Key: g.Key, Column: column, Before: end, Versions: int32(min(g.Versions, math.MaxInt32)), Attributes: thrift1.Attributes(g.Attributes),
		}, &reply})
		for _, c := range reply.Value {
			cells, row.Key = append(cells, c.In(column)), g.Key
		}
		return cells, err
	}
	if len(g.Columns) == 1 && strings.Contains(g.Columns[0], ":") {
		cells, err := history(g.Columns[0], end)
		return hbase.Row{Key: row.Key, Cells: cells}, err
	}
	newest := *g
	newest.Versions = 1
	rows, err := a.getMany(ctx, table, []hbase.Get{newest})
	if err != nil {
		return row, err
	}
	row.Key = rows[0].Key
	for _, c := range rows[0].Cells {
		cells, err := history(c.Column(), c.Timestamp+1)
		if err != nil {
			return hbase.Row{}, err
		}
		if len(cells) == 0 { // it has just been deleted or overwritten
			cells = []hbase.Cell{c}
		}
		row.Cells = append(row.Cells, cells...)
	}
	return row, nil
}

func (a api1) exists(ctx context.Context, table string, get *hbase.Get) (bool, error) {
	rows, err := a.getMany(ctx, table, []hbase.Get{*get})
	return err == nil && len(rows[0].Cells) > 0, err
}

func (api1) openScanner(table string, g *hbase.Get, keys keyRange, rowsPerFetch int32, _ bool) (request, error) {
	end, err := before(g)
	scan := &thrift1.Scan{
		Start: keys.start, Stop: keys.stop, Reverse: keys.reverse, Before: &end, Columns: thriftwire.FamiliesLast(g.Columns),
		RowsPerFetch: &rowsPerFetch, Sorted: true, Cache: new(!g.NoCache),
	}
	switch {
	case g.Versions > 1:
		err = unsupported("Thrift 1 has only the newest version in a scan, or under a filter")
	case err == nil && g.Filter != nil:
		scan.Filter = new("")
		*scan.Filter, err = wire.FilterText(g.Filter, keys.reverse)
	}
	return request{method: "scannerOpenWithScan", args: &thrift1.ScanCall{Table: table, Scan: scan, Attributes: thrift1.Attributes(g.Attributes)}}, err
}

func (api1) fetch(scanner, rows int32) (request, func() []hbase.Row) {
	reply := new(thrift1.RowsReply)
	return request{"scannerGetList", &thriftwire.ScannerCall{ID: scanner, Rows: &rows}, reply}, func() []hbase.Row { return convertRows(reply.Value) }
}

func convertRows[T interface{ Convert() hbase.Row }](messages []T) []hbase.Row {
	rows := make([]hbase.Row, len(messages))
	for i, m := range messages {
		rows[i] = m.Convert()
	}
	return rows
}
