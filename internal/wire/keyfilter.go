package wire

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/pb"
)

// mend replaces the filters on keys that HBase gets wrong with ones that mean the
// same. A wrapped filter is one inside SKIP or WHILE, which is never told that its
// scan is reversed.
func mend(f filter.Filter, reverse, wrapped bool) filter.Filter {
	switch f := byValue(f).(type) {
	case filter.List:
		f.Filters = slices.Clone(f.Filters)
		for i, inner := range f.Filters {
			f.Filters[i] = mend(inner, reverse, wrapped)
		}
		return f
	case filter.SkipFilter:
		return filter.SkipFilter{Filter: mend(f.Filter, reverse, true)}
	case filter.WhileMatchFilter:
		return filter.WhileMatchFilter{Filter: mend(f.Filter, reverse, true)}
	case filter.InclusiveStopFilter:
		if reverse && wrapped {
			return keyIs(filter.GreaterOrEqual, f.Stop)
		}
	case filter.PrefixFilter:
		// HBase 2.6 reads past the end of a key that is shorter than the prefix,
		// and can take that for the end of the scan.
		return mend(filter.MultiRowRangeFilter{Ranges: []filter.RowRange{{Start: f.Prefix, Stop: PrefixEnd(f.Prefix)}}}, reverse, wrapped)
	case filter.MultiRowRangeFilter:
		if reverse && wrapped {
			return keyIsIn(f.Ranges)
		}
		if reverse { // it sorts an open end below every other
			f.Ranges = slices.Clone(f.Ranges)
			for i, r := range f.Ranges {
				if r.Stop == "" {
					f.Ranges[i].Stop, f.Ranges[i].IncludeStop = highestKey, true
				}
			}
			return f
		}
	case filter.FuzzyRowFilter:
		if reverse { // its seeks pass over rows that match
			return keyMatches(fuzzyPattern(f.Keys))
		}
		// A key that is shorter than a pattern would match if the scan happened
		// not to seek past it.
		byLength := map[int][]filter.FuzzyKey{}
		for _, k := range f.Keys {
			byLength[len(k.Key)] = append(byLength[len(k.Key)], k)
		}
		var choices []filter.Filter
		for _, n := range slices.Sorted(maps.Keys(byLength)) {
			choices = append(choices, filter.And(keyMatches("^"+strings.Repeat(".", n)), filter.FuzzyRowFilter{Keys: byLength[n]}))
		}
		return filter.Or(choices...)
	}
	return f
}

var highestKey = strings.Repeat("\xff", MaxKeySize)

func keyIs(op filter.Op, key string) filter.Filter {
	return filter.RowFilter{Op: op, Comparator: filter.Binary(key)}
}

func keyIsIn(ranges []filter.RowRange) filter.Filter {
	choices := make([]filter.Filter, len(ranges))
	for i, r := range ranges {
		above, below := filter.GreaterOrEqual, filter.Less
		if r.ExcludeStart {
			above = filter.Greater
		}
		if r.IncludeStop {
			below = filter.LessOrEqual
		}
		if choices[i] = keyIs(above, r.Start); r.Stop != "" {
			choices[i] = filter.And(choices[i], keyIs(below, r.Stop))
		}
	}
	return filter.Or(choices...)
}

func keyMatches(pattern string) filter.Filter {
	return filter.RowFilter{Op: filter.Equal, Comparator: filter.Comparator{Type: filter.TypeRegexBytes, Value: pattern}}
}

func fuzzyPattern(keys []filter.FuzzyKey) string {
	patterns := make([]string, len(keys))
	for i, k := range keys {
		var b strings.Builder
		for j := range len(k.Key) {
			if k.Mask[j] == '0' {
				fmt.Fprintf(&b, `\x%02X`, k.Key[j])
			} else {
				b.WriteByte('.')
			}
		}
		patterns[i] = b.String()
	}
	return "^(?:" + strings.Join(patterns, "|") + ")"
}

func fuzzyKeys(keys []filter.FuzzyKey) proto.Message {
	m := &pb.FuzzyRowFilter{IsMaskV2: new(true)}
	for _, k := range keys {
		mask := strings.NewReplacer("0", "\x00", "1", "\x01").Replace(k.Mask)
		m.FuzzyKeysData = append(m.FuzzyKeysData, &pb.BytesBytesPair{First: &k.Key, Second: &mask})
	}
	return m
}

// rowRanges sends ranges sorted, apart, and each from an included key up to an
// excluded one. The server's own merging can take in a stop that was excluded.
func rowRanges(ranges []filter.RowRange) proto.Message {
	ranges = slices.Clone(ranges)
	for i, r := range ranges {
		if r.ExcludeStart && r.Start != "" {
			ranges[i].Start += "\x00"
		}
		if r.IncludeStop && r.Stop != "" {
			ranges[i].Stop += "\x00"
		}
	}
	// HBase refuses an empty range, and a filter with none. No key is below 00.
	if ranges = slices.DeleteFunc(ranges, func(r filter.RowRange) bool { return r.Stop != "" && r.Start >= r.Stop }); len(ranges) == 0 {
		ranges = []filter.RowRange{{Stop: "\x00"}}
	}
	slices.SortFunc(ranges, func(a, b filter.RowRange) int { return strings.Compare(a.Start, b.Start) })
	var merged []*pb.RowRange
	for _, r := range ranges {
		if n := len(merged); n == 0 || merged[n-1].GetStopRow() != "" && merged[n-1].GetStopRow() < r.Start {
			merged = append(merged, &pb.RowRange{StartRow: &r.Start, StartRowInclusive: new(true), StopRow: &r.Stop, StopRowInclusive: new(false)})
		} else if last := merged[n-1]; last.GetStopRow() != "" && (r.Stop == "" || r.Stop > last.GetStopRow()) {
			last.StopRow = &r.Stop
		}
	}
	return &pb.MultiRowRangeFilter{RowRangeList: merged}
}

// WithoutReverseSeeks returns a checked scan with filters that test each key in place of
// those that would seek backwards, and whether it has any.
func WithoutReverseSeeks(s hbase.Scan) (_ hbase.Scan, differs bool) {
	if !s.Reverse || s.Filter == nil {
		return s, false
	}
	seeking := mend(s.Filter, true, false)
	s.Filter = mend(s.Filter, true, true)
	return s, !reflect.DeepEqual(seeking, s.Filter)
}
