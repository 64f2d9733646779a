package wire

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/remora-hbase/remora/filter"
)

// FilterBytes encodes a filter that has passed filter.Check, as Thrift 2 carries it.
func FilterBytes(f filter.Filter, reverse bool) []byte {
	return Marshal(Filter(mend(f, reverse, false)))
}

// FilterText writes a filter that has passed filter.Check for HBase's own parser,
// which knows fewer filters than package filter does.
func FilterText(f filter.Filter, reverse bool) (string, error) {
	f, err := parsable(f, reverse, false)
	if err != nil {
		return "", err
	}
	return f.String(), nil
}

// parsable is mend for the filter language.
func parsable(f filter.Filter, reverse, wrapped bool) (_ filter.Filter, err error) {
	known := true
	switch f := byValue(f).(type) {
	case filter.List:
		f.Filters = slices.Clone(f.Filters)
		for i := 0; i < len(f.Filters) && err == nil; i++ {
			f.Filters[i], err = parsable(f.Filters[i], reverse, wrapped)
		}
		return f, err
	case filter.SkipFilter:
		f.Filter, err = parsable(f.Filter, reverse, true)
		return f, err
	case filter.WhileMatchFilter:
		f.Filter, err = parsable(f.Filter, reverse, true)
		return f, err
	case filter.PrefixFilter:
		return filter.RowFilter{Op: filter.Equal, Comparator: filter.BinaryPrefix(f.Prefix)}, nil
	case filter.MultiRowRangeFilter:
		return keyIsIn(f.Ranges), nil
	case filter.InclusiveStopFilter:
		return mend(f, reverse, wrapped), nil
	case filter.MultipleColumnPrefixFilter:
		return filter.MultipleColumnPrefixFilter{Prefixes: shortest(f.Prefixes)}, nil
	case filter.TimestampsFilter:
		return filter.TimestampsFilter{Timestamps: f.Timestamps}, nil
	case filter.ColumnPaginationFilter:
		if known = f.From == ""; known {
			return filter.ColumnPaginationFilter{Limit: min(f.Limit, 1<<31-1-f.Offset), Offset: f.Offset}, nil
		}
	case filter.FuzzyRowFilter, filter.RandomRowFilter, filter.FirstKeyValueMatchingQualifiersFilter, filter.CustomFilter:
		known = false
	default:
		if field := reflect.ValueOf(f).FieldByName("Comparator"); field.IsValid() {
			known = slices.Contains(parsableTypes, field.Interface().(filter.Comparator).Type)
		}
	}
	if !known {
		return nil, fmt.Errorf("%w: HBase's filter language cannot say %.200s", errors.ErrUnsupported, f)
	}
	return f, nil
}

var parsableTypes = []filter.ComparatorType{
	"", filter.TypeBinary, filter.TypeBinaryPrefix, filter.TypeRegex, filter.TypeRegexNoCase, filter.TypeSubstring,
}
