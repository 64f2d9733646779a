package hbase

import (
	"cmp"
	"slices"
	"strings"
)

// A Cell is one version of one column.
type Cell struct {
	Family    string
	Qualifier string
	// Timestamp is in milliseconds since the Unix epoch, unless the writer
	// chose its own.
	Timestamp int64
	Value     []byte
}

// Column returns "family:qualifier".
func (c Cell) Column() string { return c.Family + ":" + c.Qualifier }

// Compare orders two cells by family and then by qualifier, as a Row does.
func (c Cell) Compare(other Cell) int {
	return cmp.Or(strings.Compare(c.Family, other.Family), strings.Compare(c.Qualifier, other.Qualifier))
}

// A Row is the result of a read. It belongs to the caller, and keeping it
// keeps no other row in memory.
type Row struct {
	Key string
	// Cells are sorted by family, then qualifier, then newest first.
	Cells []Cell
}

// Value returns the newest value of a column. The second result tells an empty
// value from an absent one.
func (r Row) Value(column string) ([]byte, bool) {
	if cells := r.Versions(column); len(cells) > 0 {
		return cells[0].Value, true
	}
	return nil, false
}

// Versions returns the cells of a column, newest first.
func (r Row) Versions(column string) []Cell {
	family, qualifier, _ := strings.Cut(column, ":")
	first, _ := slices.BinarySearchFunc(r.Cells, Cell{Family: family, Qualifier: qualifier}, Cell.Compare)
	end := first
	for end < len(r.Cells) && r.Cells[end].Qualifier == qualifier && r.Cells[end].Family == family {
		end++
	}
	return r.Cells[first:end:end]
}

// Values returns the newest value of every column.
func (r Row) Values() Values {
	values := make(Values, len(r.Cells))
	for _, c := range slices.Backward(r.Cells) {
		values[c.Column()] = c.Value
	}
	return values
}

// Values maps "family:qualifier" to a value.
type Values map[string][]byte
