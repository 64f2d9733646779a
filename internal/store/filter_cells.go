package store

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/remora-hbase/remora/internal/pb"
)

// ofCells builds the filters that pick cells within a row.
func (b *builder) ofCells(f *Filter, class string, data []byte) bool {
	// count is state that starts afresh with each row.
	count := 0
	f.reset = func() { count = 0 }
	comparing := func(part func(*Cell) string, otherwise step) {
		passes := b.compare(decode(b, data, new(pb.RowFilter)).GetCompareFilter())
		f.cell = func(c *Cell) verdict { return includeIf(passes(part(c)), otherwise) }
	}
	switch class {
	case "FamilyFilter":
		comparing(func(c *Cell) string { return c.Family }, nextRow)
	case "QualifierFilter":
		comparing(func(c *Cell) string { return c.Qualifier }, nextCell)
	case "ValueFilter":
		comparing(func(c *Cell) string { return c.Value }, nextCell)
	case "KeyOnlyFilter":
		asLength := decode(b, data, new(pb.KeyOnlyFilter)).GetLenAsVal()
		f.transform = func(c *Cell) {
			length := binary.BigEndian.AppendUint32(nil, uint32(len(c.Value)))
			if c.Value = ""; asLength {
				c.Value = string(length)
			}
		}
	case "FirstKeyOnlyFilter":
		f.cell = func(*Cell) verdict { count++; return includeIf(count == 1, nextRow) }
	case "FirstKeyValueMatchingQualifiersFilter":
		qualifiers := decode(b, data, new(pb.MultipleColumnPrefixFilter)).GetSortedPrefixes()
		f.cell = func(c *Cell) verdict {
			if count > 0 || slices.Contains(qualifiers, c.Qualifier) {
				count++
			}
			return includeIf(count <= 1, nextRow)
		}
	case "ColumnCountGetFilter":
		limit := int(decode(b, data, new(pb.ColumnCountGetFilter)).GetLimit())
		f.done = func() bool { return count > limit }
		f.cell = func(*Cell) verdict { count++; return verdict{count <= limit, nextColumn} }
	case "ColumnPaginationFilter":
		m := decode(b, data, new(pb.ColumnPaginationFilter))
		f.hint = func(c *Cell) *Cell { return new(c.at(m.GetColumnOffset(), math.MaxInt64)) }
		f.cell = func(c *Cell) verdict {
			offset := max(int(m.GetOffset()), 0)
			if count >= offset+int(m.GetLimit()) {
				return verdict{step: nextRow}
			} else if count == 0 && c.Qualifier < m.GetColumnOffset() {
				return verdict{step: toHint}
			}
			count++
			return verdict{count > offset, nextColumn}
		}
	case "ColumnValueFilter":
		m := decode(b, data, new(pb.SingleColumnValueFilter))
		passes := b.compare(&pb.CompareFilter{CompareOp: m.GetCompareOp().Enum(), Comparator: m.GetComparator()})
		f.needs = func(family string) bool { return family == m.GetColumnFamily() }
		f.cell = func(c *Cell) verdict {
			if inColumn(c, m) {
				count++
				return includeIf(passes(c.Value), nextCell)
			} else if count > 0 {
				return verdict{step: nextRow}
			}
			return verdict{step: nextColumn}
		}
	case "ColumnPrefixFilter":
		columnPrefixes(f, []string{decode(b, data, new(pb.PrefixFilter)).GetPrefix()})
	case "MultipleColumnPrefixFilter":
		columnPrefixes(f, decode(b, data, new(pb.MultipleColumnPrefixFilter)).GetSortedPrefixes())
	case "ColumnRangeFilter":
		columnRange(f, decode(b, data, new(pb.ColumnRangeFilter)))
	case "TimestampsFilter":
		timestamps(f, decode(b, data, new(pb.TimestampsFilter)))
	case "DependentColumnFilter":
		b.dependent(f, decode(b, data, new(pb.DependentColumnFilter)))
	default:
		return false
	}
	return true
}

func columnPrefixes(f *Filter, prefixes []string) {
	slices.Sort(prefixes)
	var next string
	f.seeks, f.hint = true, func(c *Cell) *Cell { return new(c.at(next, math.MaxInt64)) }
	f.cell = func(c *Cell) verdict {
		i, exact := slices.BinarySearch(prefixes, c.Qualifier)
		switch {
		case exact || len(prefixes) == 0 || i > 0 && strings.HasPrefix(c.Qualifier, prefixes[i-1]):
			return include
		case i == len(prefixes):
			return verdict{step: nextRow}
		}
		next = prefixes[i]
		return verdict{step: toHint}
	}
}

func columnRange(f *Filter, m *pb.ColumnRangeFilter) {
	f.seeks, f.hint = true, func(c *Cell) *Cell { return new(c.at(m.GetMinColumn(), math.MaxInt64)) }
	f.cell = func(c *Cell) verdict {
		switch q := c.Qualifier; {
		case q < m.GetMinColumn():
			return verdict{step: toHint}
		case m.MinColumn != nil && q == m.GetMinColumn() && !m.GetMinColumnInclusive():
			return verdict{step: nextColumn}
		default:
			return includeIf(m.MaxColumn == nil || q < m.GetMaxColumn() || q == m.GetMaxColumn() && m.GetMaxColumnInclusive(), nextRow)
		}
	}
}

func timestamps(f *Filter, m *pb.TimestampsFilter) {
	stamps := slices.Sorted(slices.Values(m.GetTimestamps()))
	f.seeks, f.cell = true, func(c *Cell) verdict {
		switch i, found := slices.BinarySearch(stamps, c.Timestamp); {
		case found || i == 0:
			return includeIf(found, nextColumn)
		case m.GetCanHint():
			return verdict{step: toHint}
		}
		return skip
	}
	f.hint = func(c *Cell) *Cell {
		if i, _ := slices.BinarySearch(stamps, c.Timestamp); m.GetCanHint() && i > 0 {
			return new(c.at(c.Qualifier, stamps[i-1]))
		} else if m.GetCanHint() {
			return new(c.columnEnd())
		}
		return nil
	}
}

func (b *builder) dependent(f *Filter, m *pb.DependentColumnFilter) {
	passes, stamps := func(string) bool { return true }, map[int64]bool{}
	if m.GetCompareFilter().GetComparator() != nil {
		passes = b.compare(m.GetCompareFilter())
	}
	f.cell = func(c *Cell) verdict {
		if !inColumn(c, m) {
			return include
		} else if !passes(c.Value) {
			return skip
		}
		stamps[c.Timestamp] = true
		return includeIf(!m.GetDropDependentColumn(), nextCell)
	}
	f.judgesRows, f.reset = true, func() { clear(stamps) }
	f.trim = func(cells []Cell) []Cell {
		return slices.DeleteFunc(cells, func(c Cell) bool { return !stamps[c.Timestamp] })
	}
}
