package remora

import (
	"bytes"
	"context"
	"iter"
	"strings"
	"unsafe"

	"github.com/remora-hbase/remora/hbase"
)

// ScanBorrowed is Scan without the copy of each row, for a loop that keeps little of
// what it reads. A view, and every slice that it returns, is valid only until that
// turn of the loop ends, and must not be changed.
func (t *Table) ScanBorrowed(ctx context.Context, scan hbase.Scan) iter.Seq2[RowView, error] {
	return func(yield func(RowView, error) bool) {
		t.scan(ctx, scan, true, func(row hbase.Row, err error) bool { return yield(RowView{row}, err) })
	}
}

// A RowView is a row in memory that the client will reuse. It offers no string, since
// one would change under its holder.
type RowView struct{ row hbase.Row }

// A CellView is an [hbase.Cell] of a RowView.
type CellView struct {
	Family, Qualifier []byte
	Timestamp         int64
	Value             []byte
}

// Key returns the row's key.
func (v RowView) Key() []byte { return bytesOf(v.row.Key) }

// Len returns the number of cells.
func (v RowView) Len() int { return len(v.row.Cells) }

// Cell returns cell i, in the order of [hbase.Row].
func (v RowView) Cell(i int) CellView {
	c := &v.row.Cells[i]
	return CellView{bytesOf(c.Family), bytesOf(c.Qualifier), c.Timestamp, c.Value}
}

// Value is [hbase.Row.Value].
func (v RowView) Value(column string) ([]byte, bool) { return v.row.Value(column) }

// Clone returns a copy that belongs to the caller.
func (v RowView) Clone() hbase.Row {
	row := hbase.Row{Key: strings.Clone(v.row.Key)}
	for _, c := range v.row.Cells {
		c.Family, c.Qualifier, c.Value = strings.Clone(c.Family), strings.Clone(c.Qualifier), bytes.Clone(c.Value)
		row.Cells = append(row.Cells, c)
	}
	return row
}

func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
