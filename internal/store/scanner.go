package store

import (
	"math"
	"slices"
)

// A Query is a scan of one region, or a get.
type Query struct {
	// An empty Start or Stop is unbounded. In reverse, Start is the higher.
	Start, Stop                        string
	IncludeStart, IncludeStop, Reverse bool
	// Columns maps each family to its qualifiers, or to nil for all. If it is
	// empty, every family is read.
	Columns map[string][]string
	// Times, unless nil, returns the half-open range of timestamps for a family.
	Times    func(family string) (from, to int64)
	Versions int
	// Offset and Limit count cells in each family. A nil Limit is none.
	Offset int
	Limit  *int
	// Filter can be nil. With Eager, it sees all families before it judges a row,
	// and not only those that it needs.
	Filter *Filter
	Eager  bool
	// Now is the server's clock, in milliseconds.
	Now int64
}

// A Scanner examines a query's rows one at a time.
type Scanner struct {
	table *Table
	query Query
	// The filter judges a row on the leading families. The trailing ones are read
	// only for rows that it keeps.
	leading, trailing []*reader
	row               string
}

// Scan starts a query, whose families must exist. The table must not change while
// the Scanner is in use.
func (t *Table) Scan(q Query) *Scanner {
	s := &Scanner{table: t, query: q}
	for _, name := range t.Families() {
		qualifiers, selected := q.Columns[name]
		if !selected && len(q.Columns) > 0 {
			continue
		}
		r := &reader{family: t.families[name], query: &s.query, to: math.MaxInt64}
		r.qualifiers = slices.Compact(slices.Sorted(slices.Values(qualifiers)))
		if q.Times != nil {
			r.from, r.to = q.Times(name)
		}
		if q.Filter == nil || q.Eager || q.Filter.needs(name) {
			r.seekRow(q.Start, q.IncludeStart || q.Start == "")
			s.leading = append(s.leading, r)
		} else {
			s.trailing = append(s.trailing, r)
		}
	}
	return s
}

// Row returns the key that Next last examined.
func (s *Scanner) Row() string { return s.row }

// FilterDone reports whether the filter will pass no more rows.
func (s *Scanner) FilterDone() bool { return s.query.Filter != nil && s.query.Filter.done() }

// Next returns what the query selects of the next stored row, which may be
// nothing, and whether any row follows.
func (s *Scanner) Next() (cells []Cell, more bool) {
	if s.row = s.peek(); s.row == "" {
		return nil, false
	}
	f := s.query.Filter
	if f == nil {
		return s.read(s.leading, nil), s.peek() != ""
	}

	skipped := f.done() || f.skipsKey(s.row)
	if skipped && f.done() {
		return nil, false
	}
	cells = s.read(s.leading, nil) // the filter sees even a skipped row's cells
	keep := !skipped && len(cells) > 0
	if !skipped && f.judgesRows {
		cells = f.trim(cells)
	}
	if keep && (len(cells) == 0 || !f.dropsRow()) {
		for _, r := range s.trailing {
			r.seekRow(s.row, true)
		}
		if cells = s.read(s.trailing, cells); len(s.trailing) > 0 {
			slices.SortStableFunc(cells, Compare)
		}
	} else {
		cells = nil
	}
	f.reset()
	return cells, s.peek() != "" && !f.done()
}

func (s *Scanner) read(readers []*reader, cells []Cell) []Cell {
	for _, r := range readers {
		if r.row == s.row {
			cells = r.readRow(cells)
		}
	}
	return cells
}

// peek returns the next row in any leading family, or "" at the end.
func (s *Scanner) peek() (row string) {
	before := func(a, b string) bool { return (s.table.compareRows(a, b) < 0) != s.query.Reverse }
	for _, r := range s.leading {
		if r.row != "" && r.row != row && (row == "" || before(r.row, row)) {
			row = r.row
		}
	}
	if stop := s.query.Stop; stop == "" || row == "" || row == stop && s.query.IncludeStop || row != stop && before(row, stop) {
		return row
	}
	return ""
}
