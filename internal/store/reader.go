package store

import (
	"math"
	"slices"

	"github.com/tidwall/btree"
)

// A reader is a Scanner's place in one family.
type reader struct {
	family
	query      *Query
	qualifiers []string
	from, to   int64

	// row is the next that has a cell in this family, or "" if none is left.
	row    string
	closed bool
}

// seekRow moves to the first row from key on, in the query's direction.
func (r *reader) seekRow(key string, inclusive bool) {
	take := func(c Cell) bool {
		r.row = c.Row
		return false
	}
	position := rowStart(key)
	if inclusive == r.query.Reverse {
		position.Type = rowEnd
	}
	switch r.row = ""; {
	case r.closed:
	case !r.query.Reverse:
		r.cells.Ascend(position, take)
	case key == "":
		r.cells.Reverse(take)
	default:
		r.cells.Descend(position, take)
	}
}

// A step is where a read goes after a cell. The first three are in order of
// distance.
type step int

const (
	nextCell step = iota
	nextColumn
	nextRow
	toHint
)

// A verdict is whether a cell is returned, and where to go next.
type verdict struct {
	keep bool
	step step
}

// readRow appends the present row's selected cells, and moves on.
func (r *reader) readRow(cells []Cell) []Cell {
	row, filter := r.row, r.query.Filter
	m := matcher{reader: r, wanted: r.qualifiers, oldest: math.MinInt64, deadUpTo: math.MinInt64}
	if r.TTL > 0 {
		m.oldest = r.query.Now - r.TTL
	}
	it := r.cells.Iter()
	defer it.Release()
	resume, inclusive := row, false
	for ok, kept := it.Seek(rowStart(row)), 0; ok && (filter == nil || !filter.done()); {
		c := it.Item()
		if c.Row != row {
			break
		}
		v := m.match(&c)
		if v.keep {
			if kept++; kept > r.query.Offset {
				if cells = append(cells, c); filter != nil {
					filter.transform(&cells[len(cells)-1])
				}
				if limit := r.query.Limit; limit != nil && kept >= r.query.Offset+*limit {
					break
				}
			}
		}
		var hint *Cell
		if v.step == toHint {
			hint = filter.hint(&c)
		}
		if ahead := hint != nil && (Compare(*hint, c) > 0) != r.query.Reverse; ahead && hint.Row != row {
			resume, inclusive = hint.Row, true
			break
		} else if ahead && !r.query.Reverse {
			ok = it.Seek(*hint)
		} else {
			ok = m.advance(&it, &c, v.step)
		}
	}
	// A family stays closed even if the filter's next reset revives it.
	r.closed = filter != nil && filter.done()
	r.seekRow(resume, inclusive)
	return cells
}

func (m *matcher) advance(it *btree.IterG[Cell], c *Cell, s step) bool {
	switch {
	case s == nextRow:
		return false
	case s != nextColumn || c.Qualifier == "": // a family's tombstones lie in that column
		return it.Next()
	case len(m.wanted) > 0 && m.wanted[0] > c.Qualifier:
		return it.Seek(c.at(m.wanted[0], math.MaxInt64))
	}
	return it.Seek(c.columnEnd())
}

// A matcher judges the cells of one family in one row, in order.
type matcher struct {
	*reader
	// wanted is the named qualifiers that are still to come.
	wanted []string
	oldest int64

	// Tombstones that have been passed: for the family, and for one column.
	deadUpTo     int64
	deadVersions []int64
	tombstone    *Cell

	// In the present column, seen counts live versions and kept those returned.
	qualifier  string
	seen, kept int
}

func (m *matcher) match(c *Cell) verdict {
	named := len(m.qualifiers) > 0
	switch {
	case named && len(m.wanted) == 0:
		return verdict{step: nextRow}
	case c.Timestamp < m.oldest && m.MinVersions == 0:
		return m.leaveColumn(c)
	case c.TTL > 0 && c.Timestamp < m.query.Now-c.TTL:
		return verdict{}
	case c.Type != Put:
		if c.Timestamp >= m.from {
			m.bury(*c)
		}
		return verdict{}
	}
	if dead, older := m.buried(c); older {
		return m.leaveColumn(c)
	} else if dead || c.Timestamp >= m.to {
		return verdict{}
	} else if c.Timestamp < m.from {
		return m.leaveColumn(c)
	}

	for len(m.wanted) > 0 && m.wanted[0] < c.Qualifier {
		m.wanted = m.wanted[1:]
	}
	if named && (len(m.wanted) == 0 || m.wanted[0] != c.Qualifier) {
		return m.leaveColumn(c)
	}
	v := m.countVersion(c, named)
	if !v.keep || m.query.Filter == nil {
		return v
	}
	return m.consult(c, v)
}

// leaveColumn gives up on the rest of c's column.
func (m *matcher) leaveColumn(c *Cell) verdict {
	for len(m.wanted) > 0 && m.wanted[0] <= c.Qualifier {
		m.wanted = m.wanted[1:]
	}
	if len(m.qualifiers) > 0 && len(m.wanted) == 0 {
		return verdict{step: nextRow}
	}
	return verdict{step: nextColumn}
}

func (m *matcher) bury(c Cell) {
	switch t := m.tombstone; {
	case c.Timestamp <= m.deadUpTo:
	case c.Type == DeleteFamily:
		m.deadUpTo = c.Timestamp
	case c.Type == DeleteFamilyVersion:
		m.deadVersions = append(m.deadVersions, c.Timestamp)
	case t == nil || t.Qualifier != c.Qualifier || t.Type != DeleteColumn:
		m.tombstone = &c
	}
}

// buried reports whether a tombstone hides a cell, and whether it hides the older
// versions too.
func (m *matcher) buried(c *Cell) (dead, older bool) {
	t := m.tombstone
	switch {
	case c.Timestamp <= m.deadUpTo:
		return true, true
	case slices.Contains(m.deadVersions, c.Timestamp):
		return true, false
	case t == nil || t.Qualifier != c.Qualifier:
		return false, false
	}
	return t.Timestamp == c.Timestamp, t.Type == DeleteColumn
}

// countVersion applies the limits on versions. A filter gets to see all that the
// family keeps, and the query's own limit then applies to those that it passes.
func (m *matcher) countVersion(c *Cell, named bool) verdict {
	if c.Qualifier != m.qualifier {
		m.qualifier, m.seen, m.kept = c.Qualifier, 0, 0
	}
	most, expired := m.MaxVersions, c.Timestamp < m.oldest
	if m.seen++; m.query.Filter == nil {
		most = min(most, m.query.Versions)
	}
	switch {
	case named && (m.seen >= most || expired && m.seen >= m.MinVersions):
		return verdict{true, m.leaveColumn(c).step}
	case !named && (m.seen > most || expired && m.seen > m.MinVersions):
		return verdict{step: nextColumn}
	}
	return verdict{keep: true}
}

// consult combines the verdict so far with the filter's.
func (m *matcher) consult(c *Cell, v verdict) verdict {
	filtered := m.query.Filter.cell(c)
	v = verdict{filtered.keep, max(v.step, filtered.step)}
	if v.keep {
		if m.kept++; m.kept > min(m.MaxVersions, m.query.Versions) {
			v = verdict{step: max(v.step, nextColumn)}
		}
	}
	if v.step == nextColumn {
		v.step = m.leaveColumn(c).step
	}
	return v
}
