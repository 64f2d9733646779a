// Package thrift2 holds the messages of HBase's Thrift 2 API, and converts between them
// and package hbase. Each New function has its inverse in a Convert method.
package thrift2

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"strings"

	"github.com/apache/thrift/lib/go/thrift"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/thriftwire"
	"github.com/remora-hbase/remora/internal/wire"
)

// NeedsRelease is the error for what a server before HBase 2.2 would ignore in silence.
func NeedsRelease(what string) error {
	return fmt.Errorf("%w: %s needs the Thrift 2 server of HBase 2.2 or later", errors.ErrUnsupported, what)
}

// NewColumn describes "family" or "family:qualifier".
func NewColumn(name string) *Column {
	family, qualifier, single := strings.Cut(name, ":")
	if !single {
		return &Column{Family: family}
	}
	return &Column{Family: family, Qualifier: &qualifier}
}

// ColumnName joins a family and a qualifier.
func ColumnName(family, qualifier string) (string, error) {
	if strings.Contains(family, ":") {
		return "", wire.Invalid(fmt.Sprintf("family %.100q holds a colon", family))
	}
	return family + ":" + qualifier, nil
}

// Convert returns the column's name.
func (c *Column) Convert() (string, error) {
	name, err := ColumnName(c.Family, c.GetQualifier())
	if c.Qualifier == nil {
		return c.Family, err
	}
	return name, err
}

func newPeriod(r hbase.TimeRange) *Period {
	return &Period{First: r.From, Before: cmp.Or(r.To, math.MaxInt64)}
}

func count(n int) *int32 {
	if n == 0 {
		return nil
	}
	return new(int32(min(n, math.MaxInt32/2))) // the server adds two of them
}

// NewGet describes a get that has been checked, or what a scan selects of each row. An
// old server is one from before HBase 2.2.
func NewGet(g *hbase.Get, reverse, old bool) (*Get, error) {
	get := &Get{Key: g.Key, Versions: count(g.Versions), Attributes: Attributes(g.Attributes), CellLimit: count(g.CellLimit), CellOffset: count(g.CellOffset)}
	for _, name := range thriftwire.FamiliesLast(g.Columns) {
		get.Columns = append(get.Columns, NewColumn(name))
	}
	if g.TimeRange != (hbase.TimeRange{}) {
		get.Period = newPeriod(g.TimeRange)
	}
	if g.NoCache {
		get.Cache = new(false)
	}
	switch {
	case old && g.CellLimit+g.CellOffset > 0:
		return nil, NeedsRelease("CellLimit or CellOffset")
	case g.Filter != nil && old:
		text, err := wire.FilterText(g.Filter, reverse)
		get.FilterText = &text
		return get, err
	case g.Filter != nil:
		get.FilterMessage = wire.FilterBytes(g.Filter, reverse)
	}
	return get, nil
}

// Convert returns the get that a client means.
func (g *Get) Convert() (get hbase.Get, err error) {
	get = hbase.Get{
		Key: g.Key, NoCache: g.Cache != nil && !*g.Cache, Attributes: hbase.Attributes(g.Attributes),
		CellLimit: max(int(g.GetCellLimit()), 0), CellOffset: max(int(g.GetCellOffset()), 0),
	}
	if g.Labels != nil {
		get.Attributes = withVisibility(get.Attributes, g.Labels.Labels...)
	}
	for _, c := range g.Columns {
		name, err := c.Convert()
		if err != nil {
			return get, err
		}
		get.Columns = append(get.Columns, name)
	}
	if g.Timestamp != nil {
		get.TimeRange, err = thriftwire.Period(*g.Timestamp, min(*g.Timestamp, math.MaxInt64-1)+1)
	} else if g.Period != nil {
		get.TimeRange, err = thriftwire.Period(g.Period.First, g.Period.Before)
	}
	if err == nil && g.Versions != nil {
		get.Versions, err = thriftwire.Versions(*g.Versions)
	}
	if err == nil && g.FilterMessage != nil {
		var m pb.Filter
		if wire.Unmarshal(g.FilterMessage, &m) != nil {
			return get, wire.Invalid("filterBytes is not a Filter message")
		}
		get.Filter = filter.CustomFilter{Class: m.GetName(), Message: string(m.GetSerializedFilter())}
	} else if err == nil {
		get.Filter, err = thriftwire.Filter(g.FilterText)
	}
	return get, err
}

// withVisibility adds a read's labels, or a write's expression, as the attribute that
// HBase keeps them in. Either is a message of strings in field 1.
func withVisibility(attributes hbase.Attributes, texts ...string) hbase.Attributes {
	message := []byte{}
	for _, text := range texts {
		message = protowire.AppendString(protowire.AppendTag(message, 1, protowire.BytesType), text)
	}
	with := hbase.Attributes{}
	maps.Copy(with, attributes)
	with["VISIBILITY"] = message
	return with
}

// NewScan describes a scan with no bounds.
func NewScan(selection *hbase.Get, reverse, old bool) (*Scan, error) {
	if selection.CellLimit+selection.CellOffset > 0 {
		return nil, fmt.Errorf("%w: Thrift has no CellLimit or CellOffset in a scan", errors.ErrUnsupported)
	}
	if old && len(selection.FamilyTimeRanges) > 0 {
		return nil, NeedsRelease("FamilyTimeRanges")
	}
	g, err := NewGet(selection, reverse, old)
	if err != nil {
		return nil, err
	}
	s := &Scan{
		Columns: g.Columns, Versions: g.Versions, Period: g.Period, FilterText: g.FilterText, FilterMessage: g.FilterMessage,
		Attributes: g.Attributes, Cache: g.Cache, Reverse: reverse, FamilyPeriods: map[string]*Period{},
	}
	for family, r := range selection.FamilyTimeRanges {
		s.FamilyPeriods[family] = newPeriod(r)
	}
	return s, nil
}

// Convert returns the scan that a client means.
func (s *Scan) Convert() (thriftwire.Scan, error) {
	g, err := (&Get{
		Columns: s.Columns, Versions: s.Versions, Period: s.Period, FilterText: s.FilterText, FilterMessage: s.FilterMessage,
		Attributes: s.Attributes, Cache: s.Cache, Labels: s.Labels,
	}).Convert()
	scan := thriftwire.Scan{CellsPerRow: int(s.GetCellsPerRow()), Scan: hbase.Scan{
		Columns: g.Columns, Versions: g.Versions, TimeRange: g.TimeRange, Filter: g.Filter, Attributes: g.Attributes, NoCache: g.NoCache,
		Limit: max(int(s.GetLimit()), 0), FamilyTimeRanges: map[string]hbase.TimeRange{},
	}}
	scan.Range(s.Start, s.Stop, s.Reverse)
	for family, p := range s.FamilyPeriods {
		if err == nil {
			scan.FamilyTimeRanges[family], err = thriftwire.Period(p.First, p.Before)
		}
	}
	return scan, err
}

// Convert returns the row.
func (r *Row) Convert() hbase.Row {
	if r == nil || len(r.Cells) == 0 {
		return hbase.Row{}
	}
	row := hbase.Row{Key: r.GetKey(), Cells: make([]hbase.Cell, len(r.Cells))}
	for i, c := range r.Cells {
		row.Cells[i] = hbase.Cell{Family: c.Family, Qualifier: c.Qualifier, Timestamp: c.GetTimestamp(), Value: c.Value}
	}
	return row
}

// OneRow is the reply that holds a row.
func OneRow(row hbase.Row) thriftwire.Writable {
	return thriftwire.WriteFunc(func(w thriftwire.Writer) {
		w.Field(0, thrift.STRUCT)
		writeRow(w, row, false)
	})
}

// Rows is the reply that lists whole rows.
func Rows(rows []hbase.Row) thriftwire.Writable { return list(rows, func(int) bool { return false }) }

// Page is the reply that lists a scan's results, several of which can be of one row. cut
// says that the last has more to come.
func Page(rows []hbase.Row, cut bool) thriftwire.Writable {
	return list(rows, func(i int) bool { return i+1 == len(rows) && cut || i+1 < len(rows) && rows[i+1].Key == rows[i].Key })
}

func list(rows []hbase.Row, partial func(int) bool) thriftwire.Writable {
	return thriftwire.WriteFunc(func(w thriftwire.Writer) {
		w.List(0, len(rows))
		for i, row := range rows {
			writeRow(w, row, partial(i))
		}
	})
}

func writeRow(w thriftwire.Writer, row hbase.Row, partial bool) {
	ctx := context.Background()
	if w.Begin(); len(row.Cells) > 0 {
		w.String(1, row.Key)
	}
	w.List(2, len(row.Cells))
	for i := range row.Cells {
		c := &row.Cells[i]
		w.Begin()
		w.String(1, c.Family)
		w.String(2, c.Qualifier)
		w.Bytes(3, c.Value)
		w.Long(4, c.Timestamp)
		w.Field(6, thrift.BYTE)
		_ = w.P.WriteByte(ctx, int8(wire.CellPut)) // cannot fail
		w.End()
	}
	for i, flag := range [...]bool{false, partial} { // it is never stale
		w.Field(int16(3+i), thrift.BOOL)
		_ = w.P.WriteBool(ctx, flag) // cannot fail
	}
	w.End()
}
