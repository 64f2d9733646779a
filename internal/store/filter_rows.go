package store

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/remora-hbase/remora/internal/pb"
)

// ofRows builds the filters that keep or drop whole rows.
func (b *builder) ofRows(f *Filter, class string, data []byte) bool {
	switch class {
	case "RowFilter":
		passes := b.compare(decode(b, data, new(pb.RowFilter)).GetCompareFilter())
		byKey(f, func(row string) bool { return !passes(row) })
	case "RandomRowFilter":
		chance := decode(b, data, new(pb.RandomRowFilter)).GetChance()
		f.judgesRows = true
		byKey(f, func(string) bool { return rand.Float32() >= chance })
	case "PrefixFilter":
		b.prefix(f, decode(b, data, new(pb.PrefixFilter)).GetPrefix())
	case "InclusiveStopFilter":
		stop, past := decode(b, data, new(pb.PrefixFilter)).GetPrefix(), false
		f.done = func() bool { return past }
		f.cell = func(*Cell) verdict { return includeIf(!past, nextRow) }
		f.skipsKey = func(row string) bool {
			past = past || b.beyond(row, stop)
			return past
		}
	case "PageFilter":
		left := decode(b, data, new(pb.PageFilter)).GetPageSize()
		f.judgesRows, f.done = true, func() bool { return left <= 0 }
		f.dropsRow = func() bool { left--; return left < 0 }
	case "FuzzyRowFilter":
		b.fuzzy(f, decode(b, data, new(pb.FuzzyRowFilter)))
	case "MultiRowRangeFilter":
		b.ranges(f, decode(b, data, new(pb.MultiRowRangeFilter)).GetRowRangeList())
	case "SingleColumnValueFilter":
		b.singleColumn(f, decode(b, data, new(pb.SingleColumnValueFilter)))
	case "SingleColumnValueExcludeFilter":
		m := decode(b, data, new(pb.SingleColumnValueExcludeFilter)).GetSingleColumnValueFilter()
		b.singleColumn(f, m)
		f.trim = func(cells []Cell) []Cell {
			return slices.DeleteFunc(cells, func(c Cell) bool { return inColumn(&c, m) })
		}
	default:
		return false
	}
	return true
}

// beyond reports whether the scan reaches a after b.
func (b *builder) beyond(a, other string) bool { return a != other && (a > other) != b.reverse }

func byKey(f *Filter, drops func(row string) bool) {
	dropped := false
	f.skipsKey = func(row string) bool { dropped = drops(row); return dropped }
	f.cell = func(*Cell) verdict { return includeIf(!dropped, nextRow) }
	f.dropsRow = func() bool { return dropped }
	f.reset = func() { dropped = false }
}

// entering returns the hint for the first of the rows that have a prefix. In
// reverse it is the nearest key above them, if there is one.
func (b *builder) entering(prefix string) *Cell {
	if !b.reverse {
		return new(rowStart(prefix))
	}
	for end := []byte(prefix); len(end) > 0; end = end[:len(end)-1] {
		if end[len(end)-1]++; end[len(end)-1] != 0 {
			return new(rowStart(string(end)))
		}
	}
	return nil
}

func (b *builder) prefix(f *Filter, prefix string) {
	var matches, early, past bool
	f.skipsKey = func(row string) bool {
		if !past {
			matches = strings.HasPrefix(row, prefix)
			past = !matches && b.beyond(row, prefix)
			early = !matches && !past
		}
		return past
	}
	f.cell = func(*Cell) verdict {
		if early {
			return verdict{step: toHint}
		}
		return includeIf(matches, nextRow)
	}
	f.seeks, f.hint = true, func(*Cell) *Cell { return b.entering(prefix) }
	f.dropsRow = func() bool { return !matches }
	f.done = func() bool { return past }
	f.reset = func() { matches = false }
}

// A pattern is a fuzzy key. free has a non-zero byte at each wildcard.
type pattern struct{ key, free string }

func (p pattern) mismatch(row string) int {
	for i := range min(len(row), len(p.key)) {
		if p.free[i] == 0 && row[i] != p.key[i] {
			return i
		}
	}
	return -1
}

// next returns the prefix of the nearest rows beyond one that does not match.
func (p pattern) next(row string, reverse bool) (string, bool) {
	lowest, highest, up := byte(0), byte(0xff), byte(1)
	if reverse {
		lowest, highest, up = highest, lowest, 0xff
	}
	i := p.mismatch(row)
	next := []byte(row[:i])
	if (row[i] < p.key[i]) == reverse {
		for i--; i >= 0 && (p.free[i] == 0 || row[i] == highest); {
			i--
		}
		if i < 0 {
			return "", false
		}
		next = append(next[:i], row[i]+up)
	}
	for i := len(next); i < len(strings.TrimRight(p.free, "\x01")); i++ {
		if next = append(next, p.key[i]); p.free[i] != 0 {
			next[i] = lowest
		}
	}
	return string(next), true
}

func (b *builder) fuzzy(f *Filter, m *pb.FuzzyRowFilter) {
	var patterns []pattern
	for _, pair := range m.GetFuzzyKeysData() {
		// The Java client sends its own form, with FF for a byte that is fixed.
		mask := []byte(pair.GetSecond())
		converted := strings.ContainsAny(pair.GetSecond(), "\x02") || slices.Contains(mask, 0xff)
		for i, c := range mask {
			if converted {
				mask[i] = min(^c, 1)
			}
		}
		b.require(len(mask) == len(pair.GetFirst()), "Fuzzy pair lengths do not match")
		patterns = append(patterns, pattern{pair.GetFirst(), string(mask)})
	}
	var failed, exhausted bool
	f.cell = func(c *Cell) verdict {
		matches := slices.ContainsFunc(patterns, func(p pattern) bool { return p.mismatch(c.Row) < 0 })
		failed = failed || !matches
		return includeIf(matches, toHint)
	}
	f.seeks, f.hint = true, func(c *Cell) (nearest *Cell) {
		exhausted = true
		for _, p := range patterns {
			var hint *Cell
			if p.mismatch(c.Row) >= 0 {
				next, ok := p.next(c.Row, b.reverse)
				if !ok {
					continue
				}
				hint = b.entering(next)
			}
			if exhausted = false; hint == nil {
				return nil
			} else if nearest == nil || b.beyond(nearest.Row, hint.Row) {
				nearest = hint
			}
		}
		return nearest
	}
	f.dropsRow = func() bool { return failed }
	f.done = func() bool { return exhausted }
	f.reset = func() { failed = false }
}

func (b *builder) ranges(f *Filter, ranges []*pb.RowRange) {
	b.require(len(ranges) > 0, "No ranges found.")
	var (
		answer  verdict
		nearest *string
		past    bool
	)
	f.skipsKey = func(row string) bool {
		if past {
			return true
		}
		nearest = nil
		for _, r := range ranges {
			start, stop := r.GetStartRow(), r.GetStopRow()
			above := row > start || row == start && r.GetStartRowInclusive()
			below := stop == "" || row < stop || row == stop && r.GetStopRowInclusive()
			entry, ahead := start, !above
			if b.reverse {
				entry, ahead = stop, !below
			}
			if above && below {
				answer = include
				return false
			} else if ahead && (nearest == nil || b.beyond(*nearest, entry)) {
				nearest = &entry
			}
		}
		if answer, past = (verdict{step: toHint}), nearest == nil; past || *nearest == row {
			answer.step = nextRow
		}
		return false
	}
	f.cell = func(*Cell) verdict { return answer }
	f.seeks, f.hint = true, func(*Cell) *Cell {
		if nearest == nil {
			return nil
		}
		return new(rowStart(*nearest))
	}
	f.done = func() bool { return past }
}

type columnMessage interface {
	GetColumnFamily() string
	GetColumnQualifier() string
}

func inColumn(c *Cell, m columnMessage) bool {
	return c.Family == m.GetColumnFamily() && c.Qualifier == m.GetColumnQualifier()
}

func (b *builder) singleColumn(f *Filter, m *pb.SingleColumnValueFilter) {
	passes := b.compare(&pb.CompareFilter{CompareOp: m.GetCompareOp().Enum(), Comparator: m.GetComparator()})
	var found, matched bool
	f.cell = func(c *Cell) verdict {
		if settled := matched || found && m.GetLatestVersionOnly(); !settled && inColumn(c, m) {
			found, matched = true, passes(c.Value)
		}
		return includeIf(matched || !found || !m.GetLatestVersionOnly(), nextRow)
	}
	f.judgesRows, f.dropsRow = true, func() bool { return !matched && (found || m.GetFilterIfMissing()) }
	f.needs = func(family string) bool { return !m.GetFilterIfMissing() || family == m.GetColumnFamily() }
	f.reset = func() { found, matched = false, false }
}
