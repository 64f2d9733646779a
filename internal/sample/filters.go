// Package sample makes random filters and operations for tests, over so few keys,
// names and values that they often meet.
package sample

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/remora-hbase/remora/filter"
)

// A Source draws samples. The same seed gives the same ones.
type Source struct {
	*rand.Rand
	// Stock keeps filters to what HBase's own parser can read.
	Stock bool
}

// New returns a Source.
func New(seed uint64) *Source { return &Source{Rand: rand.New(rand.NewPCG(seed, 0))} }

// Families are the families of every sample. The cells of the last are all eight
// bytes long, so that numeric comparators can read them.
var Families = []string{"d", "e", "n"}

// MaxTimestamp is above every timestamp that is drawn.
const MaxTimestamp = 8

func pick[T string | filter.Op | filter.ComparatorType](s *Source, choices ...T) T {
	return choices[s.IntN(len(choices))]
}

func (s *Source) one(in int) bool { return s.IntN(in) == 0 }

// Key returns one of 18 keys, of two or three bytes.
func (s *Source) Key() string {
	return pick(s, "a", "b", "c") + pick(s, "a", "b", "c") + pick(s, "", "b")
}

func (s *Source) qualifier() string { return pick(s, "", "a", "ab", "b", "c'") }

func (s *Source) column() string { return pick(s, Families[:2]...) + ":" + s.qualifier() }

func (s *Source) counter() string { return Families[2] + ":" + pick(s, "a", "b") }

func (s *Source) value() string { return pick(s, "", "a", "ab", "B", "b, c)", "é", "\x00", "\xff") }

func (s *Source) timestamp() int64 { return s.Int64N(MaxTimestamp) }

func (s *Source) op() filter.Op {
	return pick(s, filter.Less, filter.LessOrEqual, filter.Equal, filter.NotEqual, filter.GreaterOrEqual, filter.Greater)
}

func (s *Source) comparison(like string) (filter.Op, filter.Comparator) {
	types := []filter.ComparatorType{
		filter.TypeBinary, filter.TypeBinary, filter.TypeBinaryPrefix, filter.TypeRegex, filter.TypeRegexNoCase, filter.TypeSubstring,
		filter.TypeRegexBytes, filter.TypeNull, filter.TypeBitAnd, filter.TypeBitOr, filter.TypeBitXor,
	}
	if s.Stock {
		types = types[:6]
	}
	c := filter.Comparator{Type: pick(s, types...), Value: like}
	switch c.Type {
	case filter.TypeBinary, filter.TypeBinaryPrefix:
		return s.op(), c
	case filter.TypeRegex, filter.TypeRegexNoCase, filter.TypeRegexBytes:
		c.Value = pick(s, "^a", "b$", "^.$", "[B-D]", "^(a|c).", `\xFF`)
	case filter.TypeSubstring:
		c.Value = pick(s, "a", "B", "", "É")
	case filter.TypeNull:
		c.Value = ""
	default:
	}
	return pick(s, filter.Equal, filter.NotEqual), c
}

// Filter returns a filter of any class, nested up to depth.
func (s *Source) Filter(depth int) filter.Filter {
	switch n := s.IntN(10); {
	case depth > 0 && n < 3:
		list := filter.List{Any: s.one(2)}
		for range 2 + s.IntN(2) {
			list.Filters = append(list.Filters, s.Filter(depth-1))
		}
		return list
	case depth > 0 && n == 3 && s.one(2):
		return filter.WhileMatchFilter{Filter: s.Filter(depth - 1)}
	case depth > 0 && n == 3:
		return filter.SkipFilter{Filter: s.cellFilter()}
	case n%2 == 0:
		return s.rowFilter()
	}
	return s.cellFilter()
}

func (s *Source) singleColumn() filter.SingleColumnValueFilter {
	f := filter.SingleColumnValueFilter{Column: s.column(), FilterIfMissing: s.one(2), AnyVersion: s.one(3)}
	if f.Op, f.Comparator = s.comparison(s.value()); !s.Stock && s.one(3) {
		f.Column, f.Op = s.counter(), s.op()
		f.Comparator = []filter.Comparator{
			{Type: filter.TypeLong, Value: fmt.Sprint(s.IntN(7) - 3)},
			{Type: filter.TypeDecimal, Value: pick(s, "0", "1.0", "-2", "25E-1")},
			{Type: filter.TypeComponent, Value: pick(s, "\x00", "\x01", "\xff"), Offset: 6 + s.IntN(2)},
		}[s.IntN(3)]
	}
	return f
}

func (s *Source) rowFilter() filter.Filter {
	classes := 10
	if s.Stock {
		classes = 6
	}
	switch s.IntN(classes) {
	case 0:
		op, to := s.comparison(s.Key())
		return filter.RowFilter{Op: op, Comparator: to}
	case 1:
		return filter.PrefixFilter{Prefix: s.Key()[:s.IntN(3)]}
	case 2:
		return filter.InclusiveStopFilter{Stop: s.Key()}
	case 3:
		return filter.PageFilter{Rows: s.Int64N(4)}
	case 4:
		return s.singleColumn()
	case 5:
		return filter.SingleColumnValueExcludeFilter(s.singleColumn())
	case 6:
		return filter.RandomRowFilter{Chance: float32(s.IntN(2))}
	case 7:
		var f filter.FuzzyRowFilter
		for range 1 + s.IntN(2) {
			f.Keys = append(f.Keys, filter.Fuzzy(pick(s, "a", "b", "?")+pick(s, "", "b", "c", "?"), '?'))
		}
		return f
	case 8:
		return filter.Number(s.counter(), s.op(), s.Int64N(7)-3)
	}
	var f filter.MultiRowRangeFilter
	for range 1 + s.IntN(3) {
		r := filter.RowRange{Start: pick(s, "", s.Key(), s.Key()), Stop: s.Key(), ExcludeStart: s.one(2), IncludeStop: s.one(2)}
		if r.Stop <= r.Start {
			r.Stop = ""
		}
		f.Ranges = append(f.Ranges, r)
	}
	return f
}

func (s *Source) cellFilter() filter.Filter {
	switch s.IntN(14) {
	case 0:
		return filter.KeyOnlyFilter{LengthAsValue: s.one(2)}
	case 1:
		return filter.FirstKeyOnlyFilter{}
	case 2:
		op, to := s.comparison(pick(s, Families...))
		return filter.FamilyFilter{Op: op, Comparator: to}
	case 3:
		op, to := s.comparison(s.qualifier())
		return filter.QualifierFilter{Op: op, Comparator: to}
	case 4:
		op, to := s.comparison(s.value())
		return filter.ColumnValueFilter{Column: s.column(), Op: op, Comparator: to}
	case 5:
		return filter.ColumnPrefixFilter{Prefix: s.qualifier()}
	case 6:
		prefixes := []string{pick(s, "a", "ab"), pick(s, "b", "c", "d")}
		return filter.MultipleColumnPrefixFilter{Prefixes: prefixes[:s.IntN(3)]}
	case 7:
		return filter.ColumnRangeFilter{Min: s.qualifier(), Max: s.qualifier(), ExcludeMin: s.one(2), IncludeMax: s.one(2)}
	case 8:
		return filter.ColumnCountGetFilter{Limit: s.IntN(6)}
	case 9:
		if s.Stock || s.one(2) {
			return filter.ColumnPaginationFilter{Limit: s.IntN(4), Offset: s.IntN(3)}
		}
		return filter.ColumnPaginationFilter{Limit: s.IntN(4), From: s.qualifier()}
	case 10:
		f := filter.TimestampsFilter{Seek: !s.Stock && s.one(2)}
		for range s.IntN(4) {
			f.Timestamps = append(f.Timestamps, s.timestamp())
		}
		return f
	case 11:
		f := filter.DependentColumnFilter{Column: s.column(), DropColumn: s.one(2)}
		if s.one(2) {
			f.Op, f.Comparator = s.comparison(s.value())
		}
		return f
	case 12:
		if !s.Stock {
			return filter.FirstKeyValueMatchingQualifiersFilter{Qualifiers: slices.Compact([]string{s.qualifier(), s.qualifier()})}
		}
	}
	op, to := s.comparison(s.value())
	return filter.ValueFilter{Op: op, Comparator: to}
}

// Respell returns an expression with other spacing, which means the same.
func (s *Source) Respell(expression string) string {
	parts := strings.Split(expression, "'")
	for i := 0; i < len(parts); i += 2 { // outside strings
		parts[i] = strings.NewReplacer(
			", ", pick(s, ",", " , ", ",  "), "Filter(", pick(s, "Filter (", "Filter( ", "Filter("), " AND ", pick(s, "  AND ", " AND "),
			"true", pick(s, "TRUE", "true"), ") OR (", pick(s, ")OR(", ") OR ("),
		).Replace(parts[i])
	}
	return strings.Join(parts, "'")
}
