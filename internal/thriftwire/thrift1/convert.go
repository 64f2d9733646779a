// Package thrift1 holds the messages of HBase's Thrift 1 API, and converts between them
// and package hbase.
package thrift1

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/thriftwire"
	"github.com/remora-hbase/remora/internal/wire"
)

// Rows is the reply that lists rows. It leaves out those with no cells. A row's map is
// in the order of its columns, which a Python program sees.
func Rows(rows []hbase.Row, sorted bool) thriftwire.Writable {
	rows = slices.DeleteFunc(rows, func(row hbase.Row) bool { return len(row.Cells) == 0 })
	return thriftwire.WriteFunc(func(w thriftwire.Writer) {
		column := make([]byte, 0, 64)
		w.List(0, len(rows))
		for _, row := range rows {
			w.Begin()
			if w.String(1, row.Key); sorted {
				w.List(3, len(row.Cells))
			} else {
				w.Map(2, len(row.Cells))
			}
			for i := range row.Cells {
				c := &row.Cells[i]
				if column = append(append(append(column[:0], c.Family...), ':'), c.Qualifier...); !sorted {
					_ = w.P.WriteBinary(context.Background(), column) // cannot fail
					writeCell(w, c)
					continue
				}
				w.Begin()
				w.Bytes(1, column)
				w.Field(2, thrift.STRUCT)
				writeCell(w, c)
				w.End()
			}
			w.End()
		}
	})
}

// Cells is the reply that lists a row's cells without their columns.
func Cells(row hbase.Row) thriftwire.Writable {
	return thriftwire.WriteFunc(func(w thriftwire.Writer) {
		w.List(0, len(row.Cells))
		for i := range row.Cells {
			writeCell(w, &row.Cells[i])
		}
	})
}

func writeCell(w thriftwire.Writer, c *hbase.Cell) {
	w.Begin()
	w.Bytes(1, c.Value)
	w.Long(2, c.Timestamp)
	w.End()
}

// In returns the cell as one of a column.
func (c *Cell) In(column string) hbase.Cell {
	family, qualifier, _ := strings.Cut(column, ":")
	if c == nil {
		c = new(Cell)
	}
	return hbase.Cell{Family: family, Qualifier: qualifier, Timestamp: c.Timestamp, Value: c.Value}
}

// Convert returns the row with its cells in order.
func (r *Row) Convert() hbase.Row {
	row := hbase.Row{Key: r.Key, Cells: make([]hbase.Cell, 0, len(r.Cells)+len(r.Sorted))}
	for column, c := range r.Cells {
		row.Cells = append(row.Cells, c.In(column))
	}
	slices.SortFunc(row.Cells, hbase.Cell.Compare)
	for _, c := range r.Sorted {
		row.Cells = append(row.Cells, c.Cell.In(c.Column))
	}
	return row
}

// Convert returns the scan that a client means.
func (s *Scan) Convert(attributes Attributes) (scan thriftwire.Scan, err error) {
	scan.Range(s.Start, s.Stop, s.Reverse)
	scan.Columns, scan.Attributes, scan.NoCache = s.Columns, hbase.Attributes(attributes), s.Cache != nil && !*s.Cache
	scan.CellsPerRow, scan.Sorted = int(s.GetCellsPerRow()), s.Sorted
	if scan.Filter, err = thriftwire.Filter(s.Filter); err == nil && s.Before != nil {
		scan.TimeRange, err = thriftwire.Period(0, *s.Before)
	}
	return scan, err
}

// Convert returns the family that a client asks to create.
func (f *Family) Convert() (hbase.Family, error) {
	name, _, _ := strings.Cut(f.Name, ":")
	family := hbase.Family{Name: name, Attributes: map[string]string{
		"COMPRESSION": strings.ToUpper(f.Compression), "BLOOMFILTER": strings.ToUpper(f.Bloom),
		"IN_MEMORY": strconv.FormatBool(f.InMemory), "BLOCKCACHE": strconv.FormatBool(f.Cache),
	}}
	if f.TTL > 0 && f.TTL < math.MaxInt32 {
		family.TTL = time.Duration(f.TTL) * time.Second
	}
	return family, family.Set("VERSIONS", fmt.Sprint(f.Versions))
}

// NewFamily describes a family, with HBase's own defaults for what it does not set. The
// error names any settings that had to be left out.
func NewFamily(family hbase.Family) (f *Family, lost error) {
	settings := family.Settings()
	take := func(name, otherwise string) string {
		defer delete(settings, name)
		return strings.ToUpper(cmp.Or(settings[name], otherwise))
	}
	number := func(name string) int32 {
		n, _ := strconv.ParseInt(take(name, ""), 10, 32) // Settings wrote it
		return int32(n)
	}
	f = &Family{
		Name: family.Name + ":", Versions: number("VERSIONS"), TTL: number("TTL"),
		Compression: take("COMPRESSION", "NONE"), Bloom: take("BLOOMFILTER", "ROW"),
		InMemory: take("IN_MEMORY", "false") == "TRUE", Cache: take("BLOCKCACHE", "true") == "TRUE",
	}
	if settings["MIN_VERSIONS"] == "0" {
		delete(settings, "MIN_VERSIONS")
	}
	if maps.Copy(settings, family.Configuration); len(settings) > 0 {
		lost = fmt.Errorf("%w: Thrift 1 cannot set %s", errors.ErrUnsupported, strings.Join(slices.Sorted(maps.Keys(settings)), ", "))
	}
	return f, lost
}

// Families is the reply that describes a table's families, in order.
func Families(families []hbase.Family) thriftwire.Writable {
	return thriftwire.WriteFunc(func(w thriftwire.Writer) {
		w.Map(0, len(families))
		for _, family := range families {
			f, _ := NewFamily(family)
			_ = errors.Join(w.P.WriteString(context.Background(), f.Name), f.Write(context.Background(), w.P)) // cannot fail
		}
	})
}

// NewRegion describes a region.
func NewRegion(r hbase.Region) *Region {
	host, port := thriftwire.SplitServer(r.Server)
	return &Region{Start: r.Start, Stop: r.End, ID: r.ID, Name: r.Name, Version: 1, Host: host, Port: port}
}

// Convert returns the region as one of a table.
func (r *Region) Convert(table string) hbase.Region {
	return hbase.Region{
		Table: table, Name: r.Name, EncodedName: wire.EncodedName(r.Name), ID: r.ID, Start: r.Start, End: r.Stop, Server: thriftwire.JoinServer(r.Host, r.Port),
	}
}
