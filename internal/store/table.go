// Package store keeps a table's cells in memory, and reads them as a region
// server does: through tombstones, versions, expiry and filters.
//
// It follows HBase 2.6 in what can be observed, quirks included. The differential
// test in package integration holds it to that.
package store

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/btree"
)

// A Type says what a cell does. Within one timestamp, higher types sort first.
type Type byte

// The types, numbered as on the wire.
const (
	Put                 Type = 4
	DeleteVersion       Type = 8
	DeleteFamilyVersion Type = 10
	DeleteColumn        Type = 12
	DeleteFamily        Type = 14

	// These make positions to seek to.
	first  Type = math.MaxUint8
	last   Type = 0
	rowEnd Type = 1
)

// A Cell is a value or a tombstone.
type Cell struct {
	Row, Family, Qualifier string
	Timestamp              int64
	Type                   Type
	Value                  string
	// TTL is in milliseconds, and zero if the cell has none of its own.
	TTL int64
}

func rowStart(row string) Cell { return Cell{Row: row, Timestamp: math.MaxInt64, Type: first} }

// at returns the position of a timestamp in a column of c's row and family.
func (c *Cell) at(qualifier string, timestamp int64) Cell {
	return Cell{Row: c.Row, Family: c.Family, Qualifier: qualifier, Timestamp: timestamp, Type: first}
}

func (c *Cell) columnEnd() Cell {
	return Cell{Row: c.Row, Family: c.Family, Qualifier: c.Qualifier, Timestamp: math.MinInt64, Type: last}
}

func compareInFamily(a, b *Cell) int {
	if a.Type == rowEnd {
		return 1
	} else if b.Type == rowEnd {
		return -1
	}
	return cmp.Or(strings.Compare(a.Qualifier, b.Qualifier), cmp.Compare(b.Timestamp, a.Timestamp), cmp.Compare(b.Type, a.Type))
}

// Compare is the order of cells in a user's table.
func Compare(a, b Cell) int {
	return cmp.Or(strings.Compare(a.Row, b.Row), strings.Compare(a.Family, b.Family), compareInFamily(&a, &b))
}

// Retention is which of a family's cells a read can see.
type Retention struct {
	MaxVersions, MinVersions int
	// TTL is in milliseconds, and zero for none.
	TTL int64
}

type family struct {
	Retention
	cells *btree.BTreeG[Cell]
}

// A Table is not safe for concurrent use, but a Clone is independent of it.
type Table struct {
	compareRows func(a, b string) int
	families    map[string]family
	// written counts the cells added since the last compaction, which kept kept.
	written, kept int
}

// New returns a table with no families, whose rows are in the given order.
func New(compareRows func(a, b string) int) *Table {
	return &Table{compareRows: compareRows, families: map[string]family{}}
}

func (t *Table) newTree() *btree.BTreeG[Cell] {
	compareRows := t.compareRows
	return btree.NewBTreeGOptions(func(a, b Cell) bool {
		if a.Row != b.Row {
			return compareRows(a.Row, b.Row) < 0
		}
		return compareInFamily(&a, &b) < 0
	}, btree.Options{NoLocks: true, Degree: 16})
}

// SetFamilies adds, changes and drops families so that they are the given ones.
func (t *Table) SetFamilies(families map[string]Retention) {
	maps.DeleteFunc(t.families, func(name string, _ family) bool { return families[name] == Retention{} })
	for name, retention := range families {
		t.families[name] = family{retention, cmp.Or(t.families[name].cells, t.newTree())}
	}
}

// Families returns the families' names in order.
func (t *Table) Families() []string { return slices.Sorted(maps.Keys(t.families)) }

// Has reports whether a family exists.
func (t *Table) Has(family string) bool { return t.families[family].cells != nil }

// Clone returns a copy, which shares the cells that neither has changed.
func (t *Table) Clone() *Table {
	clone := *t
	clone.families = make(map[string]family, len(t.families))
	for name, f := range t.families {
		clone.families[name] = family{f.Retention, f.cells.Copy()}
	}
	return &clone
}

// compactAfter is the fewest writes that cause a compaction.
const compactAfter = 250_000

// Add stores cells, whose families must exist. Old versions and tombstones stay
// until a compaction, which comes by itself once they could be half the table.
func (t *Table) Add(cells []Cell, now int64) {
	for _, c := range cells {
		t.families[c.Family].cells.Set(c)
	}
	if t.written += len(cells); t.written > max(t.kept, compactAfter) {
		t.Compact("", "", now)
	}
}

// Purge removes a row's cells outright.
func (t *Table) Purge(row string) {
	for _, f := range t.families {
		for c, ok := ceiling(f.cells, rowStart(row)); ok && c.Row == row; c, ok = ceiling(f.cells, c) {
			f.cells.Delete(c)
		}
	}
}

// Compact keeps, of the rows from start up to stop, only what a read can see.
func (t *Table) Compact(start, stop string, now int64) {
	t.written, t.kept = 0, 0
	rows := t.Clone().Scan(Query{Start: start, Stop: stop, IncludeStart: true, Versions: math.MaxInt, Now: now})
	for more := true; more; {
		var visible []Cell
		if visible, more = rows.Next(); rows.Row() != "" {
			t.Purge(rows.Row())
		}
		for _, c := range visible {
			t.families[c.Family].cells.Set(c)
		}
	}
	for _, f := range t.families {
		t.kept += f.cells.Len()
	}
}

// ceiling returns the first cell at or after a position.
func ceiling(cells *btree.BTreeG[Cell], position Cell) (found Cell, ok bool) {
	cells.Ascend(position, func(c Cell) bool {
		found, ok = c, true
		return false
	})
	return found, ok
}
