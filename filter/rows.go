package filter

import "strings"

// A RowFilter keeps the rows whose key compares as Op says.
type RowFilter struct {
	Op         Op
	Comparator Comparator
}

// A PrefixFilter keeps the rows whose key begins with Prefix. A scan's own Prefix
// is faster, since it visits only the regions that can match.
type PrefixFilter struct{ Prefix string }

// An InclusiveStopFilter ends a scan after the row Stop.
type InclusiveStopFilter struct{ Stop string }

// A PageFilter passes up to Rows rows from each region. For a limit on the whole
// scan, use the scan's Limit.
type PageFilter struct{ Rows int64 }

// A RandomRowFilter passes each row with a Chance between 0 and 1.
type RandomRowFilter struct{ Chance float32 }

// A FuzzyRowFilter keeps the rows whose key begins as any of Keys does, and seeks
// past the rest, except in a reverse scan. A key that is shorter than a pattern
// does not match it.
type FuzzyRowFilter struct{ Keys []FuzzyKey }

// A FuzzyKey is a pattern of fixed and free bytes. Mask is as long as Key, with
// '0' where the byte must match and '1' where any will do.
type FuzzyKey struct{ Key, Mask string }

// Fuzzy returns the FuzzyKey in which each wildcard byte of pattern is free.
func Fuzzy(pattern string, wildcard byte) FuzzyKey {
	mask := []byte(strings.Repeat("0", len(pattern)))
	for i := range mask {
		if pattern[i] == wildcard {
			mask[i] = '1'
		}
	}
	return FuzzyKey{Key: pattern, Mask: string(mask)}
}

// A MultiRowRangeFilter keeps the rows in any of Ranges, and seeks past the rest.
type MultiRowRangeFilter struct{ Ranges []RowRange }

// A RowRange is the keys from Start up to Stop. An empty key is unbounded.
type RowRange struct {
	Start, Stop               string
	ExcludeStart, IncludeStop bool
}

// A SingleColumnValueFilter keeps the rows whose value in Column compares as Op
// says. The read must select that column.
type SingleColumnValueFilter struct {
	Column     string
	Op         Op
	Comparator Comparator
	// FilterIfMissing drops the rows that lack the column. Otherwise they pass.
	FilterIfMissing bool
	// AnyVersion accepts a match in any stored version, and not only the newest.
	AnyVersion bool
}

// A SingleColumnValueExcludeFilter is a SingleColumnValueFilter that leaves its
// column out of the result.
type SingleColumnValueExcludeFilter SingleColumnValueFilter

func (f RowFilter) spell(a arguments) Filter {
	a.comparison(&f.Op, &f.Comparator)
	return f
}

func (f PrefixFilter) spell(a arguments) Filter {
	a.text(&f.Prefix)
	return f
}

func (f InclusiveStopFilter) spell(a arguments) Filter {
	a.text(&f.Stop)
	return f
}

func (f PageFilter) spell(a arguments) Filter {
	a.number(&f.Rows, maxLong)
	return f
}

func (f RandomRowFilter) spell(a arguments) Filter {
	a.chance(&f.Chance)
	return f
}

func (f FuzzyRowFilter) spell(a arguments) Filter {
	f.Keys = repeated(a, f.Keys, func(k *FuzzyKey) {
		a.text(&k.Key)
		a.text(&k.Mask)
		a.require(k.Key != "" && len(k.Mask) == len(k.Key) && strings.Trim(k.Mask, "01") == "",
			"a mask needs a 0 or a 1 for each byte of its key")
	})
	a.require(len(f.Keys) > 0, "it needs a key and its mask")
	return f
}

func (f MultiRowRangeFilter) spell(a arguments) Filter {
	f.Ranges = repeated(a, f.Ranges, func(r *RowRange) {
		a.text(&r.Start)
		negated(a, &r.ExcludeStart)
		a.text(&r.Stop)
		a.flag(&r.IncludeStop)
		a.require(r.Stop == "" || r.Start < r.Stop || r.Start == r.Stop && r.IncludeStop && !r.ExcludeStart,
			"a range must start below its stop")
	})
	a.require(len(f.Ranges) > 0, "it needs a range")
	return f
}

func (f SingleColumnValueFilter) spell(a arguments) Filter {
	a.column(&f.Column)
	a.comparison(&f.Op, &f.Comparator)
	if a.more(f.FilterIfMissing || f.AnyVersion) {
		a.flag(&f.FilterIfMissing)
		negated(a, &f.AnyVersion)
	}
	return f
}

func (f SingleColumnValueExcludeFilter) spell(a arguments) Filter {
	return SingleColumnValueExcludeFilter(SingleColumnValueFilter(f).spell(a).(SingleColumnValueFilter))
}

func (f RowFilter) String() string                      { return format(f) }
func (f PrefixFilter) String() string                   { return format(f) }
func (f InclusiveStopFilter) String() string            { return format(f) }
func (f PageFilter) String() string                     { return format(f) }
func (f RandomRowFilter) String() string                { return format(f) }
func (f FuzzyRowFilter) String() string                 { return format(f) }
func (f MultiRowRangeFilter) String() string            { return format(f) }
func (f SingleColumnValueFilter) String() string        { return format(f) }
func (f SingleColumnValueExcludeFilter) String() string { return format(f) }
