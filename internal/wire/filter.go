package wire

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/jbytes"
)

const filterPackage = "org.apache.hadoop.hbase.filter."

// Filter converts a filter that has passed filter.Check.
func Filter(f filter.Filter) *pb.Filter {
	f = byValue(f)
	class := reflect.TypeOf(f).Name()
	switch f := f.(type) {
	case filter.CustomFilter:
		return &pb.Filter{Name: &f.Class, SerializedFilter: []byte(f.Message)}
	case filter.List:
		class = "FilterList"
	}
	return &pb.Filter{Name: new(filterPackage + class), SerializedFilter: append([]byte{}, Marshal(filterMessage(f))...)}
}

func byValue(f filter.Filter) filter.Filter {
	return reflect.Indirect(reflect.ValueOf(f)).Interface().(filter.Filter)
}

func filterMessage(f filter.Filter) proto.Message {
	switch f := f.(type) {
	case filter.List:
		list := &pb.FilterList{Operator: pb.FilterList_MUST_PASS_ALL.Enum()}
		if f.Any {
			list.Operator = pb.FilterList_MUST_PASS_ONE.Enum()
		}
		for _, inner := range f.Filters {
			list.Filters = append(list.Filters, Filter(inner))
		}
		return list
	case filter.SkipFilter:
		return &pb.SkipFilter{Filter: Filter(f.Filter)}
	case filter.WhileMatchFilter:
		return &pb.SkipFilter{Filter: Filter(f.Filter)}

	case filter.RowFilter:
		return &pb.RowFilter{CompareFilter: comparison(f.Op, f.Comparator)}
	case filter.FamilyFilter:
		return filterMessage(filter.RowFilter(f))
	case filter.QualifierFilter:
		return filterMessage(filter.RowFilter(f))
	case filter.ValueFilter:
		return filterMessage(filter.RowFilter(f))

	case filter.PrefixFilter:
		return &pb.PrefixFilter{Prefix: &f.Prefix}
	case filter.InclusiveStopFilter:
		return &pb.PrefixFilter{Prefix: &f.Stop}
	case filter.PageFilter:
		return &pb.PageFilter{PageSize: &f.Rows}
	case filter.RandomRowFilter:
		return &pb.RandomRowFilter{Chance: &f.Chance}
	case filter.FuzzyRowFilter:
		return fuzzyKeys(f.Keys)
	case filter.MultiRowRangeFilter:
		return rowRanges(f.Ranges)

	case filter.SingleColumnValueFilter:
		m := columnComparison(f.Column, f.Op, f.Comparator)
		m.FilterIfMissing, m.LatestVersionOnly = &f.FilterIfMissing, new(!f.AnyVersion)
		return m
	case filter.SingleColumnValueExcludeFilter:
		inner := filterMessage(filter.SingleColumnValueFilter(f))
		return &pb.SingleColumnValueExcludeFilter{SingleColumnValueFilter: inner.(*pb.SingleColumnValueFilter)}
	case filter.ColumnValueFilter:
		return columnComparison(f.Column, f.Op, f.Comparator)
	case filter.DependentColumnFilter:
		family, qualifier, _ := strings.Cut(f.Column, ":")
		return &pb.DependentColumnFilter{
			CompareFilter: comparison(f.Op, f.Comparator),
			ColumnFamily:  &family, ColumnQualifier: &qualifier, DropDependentColumn: &f.DropColumn,
		}

	case filter.KeyOnlyFilter:
		return &pb.KeyOnlyFilter{LenAsVal: &f.LengthAsValue}
	case filter.FirstKeyValueMatchingQualifiersFilter:
		return &pb.MultipleColumnPrefixFilter{SortedPrefixes: slices.Compact(slices.Sorted(slices.Values(f.Qualifiers)))}
	case filter.ColumnPrefixFilter:
		return &pb.PrefixFilter{Prefix: &f.Prefix}
	case filter.MultipleColumnPrefixFilter:
		return &pb.MultipleColumnPrefixFilter{SortedPrefixes: shortest(f.Prefixes)}
	case filter.ColumnRangeFilter:
		return &pb.ColumnRangeFilter{
			MinColumn: unlessEmpty(f.Min), MinColumnInclusive: new(!f.ExcludeMin),
			MaxColumn: unlessEmpty(f.Max), MaxColumnInclusive: &f.IncludeMax,
		}
	case filter.ColumnCountGetFilter:
		return &pb.ColumnCountGetFilter{Limit: new(int32(f.Limit))}
	case filter.ColumnPaginationFilter:
		if f.From != "" {
			return &pb.ColumnPaginationFilter{Limit: new(int32(f.Limit)), ColumnOffset: &f.From}
		}
		// The server adds the two as ints.
		return &pb.ColumnPaginationFilter{Limit: new(int32(min(f.Limit, 1<<31-1-f.Offset))), Offset: new(int32(f.Offset))}
	case filter.TimestampsFilter:
		return &pb.TimestampsFilter{Timestamps: f.Timestamps, CanHint: &f.Seek}
	}
	return nil // FirstKeyOnlyFilter has no fields
}

// shortest drops each prefix that begins with another. The server tests only the
// nearest, so given a and ab it would drop ac.
func shortest(prefixes []string) (kept []string) {
	for _, prefix := range slices.Sorted(slices.Values(prefixes)) {
		if len(kept) == 0 || !strings.HasPrefix(prefix, kept[len(kept)-1]) {
			kept = append(kept, prefix)
		}
	}
	return kept
}

func unlessEmpty(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

var compareTypes = map[filter.Op]pb.CompareType{
	filter.Less: pb.CompareType_LESS, filter.LessOrEqual: pb.CompareType_LESS_OR_EQUAL,
	filter.Equal: pb.CompareType_EQUAL, filter.NotEqual: pb.CompareType_NOT_EQUAL,
	filter.GreaterOrEqual: pb.CompareType_GREATER_OR_EQUAL, filter.Greater: pb.CompareType_GREATER,
}

func comparison(op filter.Op, to filter.Comparator) *pb.CompareFilter {
	if op == "" {
		return &pb.CompareFilter{CompareOp: pb.CompareType_NO_OP.Enum()}
	}
	return &pb.CompareFilter{CompareOp: compareTypes[op].Enum(), Comparator: comparator(to)}
}

func columnComparison(column string, op filter.Op, to filter.Comparator) *pb.SingleColumnValueFilter {
	family, qualifier, _ := strings.Cut(column, ":")
	return &pb.SingleColumnValueFilter{
		ColumnFamily: &family, ColumnQualifier: &qualifier, CompareOp: compareTypes[op].Enum(), Comparator: comparator(to),
	}
}

func comparator(c filter.Comparator) *pb.Comparator {
	class, m := comparatorMessage(c)
	return &pb.Comparator{Name: new(filterPackage + class + "Comparator"), SerializedComparator: append([]byte{}, Marshal(m)...)}
}

func comparatorMessage(c filter.Comparator) (class string, m proto.Message) {
	holding := func(value string, op *pb.BitComparator_BitwiseOp) proto.Message {
		return &pb.BitComparator{Comparable: &pb.ByteArrayComparable{Value: &value}, BitwiseOp: op}
	}
	regex := func(flags int32, charset string) proto.Message {
		return &pb.RegexStringComparator{Pattern: &c.Value, PatternFlags: &flags, Charset: &charset, Engine: new("JAVA")}
	}
	const dotAll, ignoreCase = 32, 2
	switch c.Type {
	case filter.TypeBinaryPrefix:
		return "BinaryPrefix", holding(c.Value, nil)
	case filter.TypeComponent:
		return "BinaryComponent", &pb.BinaryComponentComparator{Value: &c.Value, Offset: new(uint32(c.Offset))}
	case filter.TypeRegex:
		return "RegexString", regex(dotAll, "UTF-8")
	case filter.TypeRegexNoCase:
		return "RegexString", regex(dotAll|ignoreCase, "UTF-8")
	case filter.TypeRegexBytes:
		return "RegexString", regex(dotAll, "ISO-8859-1")
	case filter.TypeSubstring:
		return "Substring", &pb.SubstringComparator{Substr: &c.Value}
	case filter.TypeLong:
		n, _ := strconv.ParseInt(c.Value, 10, 64) // checked
		return "Long", holding(string(jbytes.Int64(n)), nil)
	case filter.TypeDecimal:
		d, _ := jbytes.ParseDecimal(c.Value) // checked
		encoded, _ := d.MarshalBinary()
		return "BigDecimal", holding(string(encoded), nil)
	case filter.TypeNull:
		return "Null", nil
	case filter.TypeBitAnd:
		return "Bit", holding(c.Value, pb.BitComparator_AND.Enum())
	case filter.TypeBitOr:
		return "Bit", holding(c.Value, pb.BitComparator_OR.Enum())
	case filter.TypeBitXor:
		return "Bit", holding(c.Value, pb.BitComparator_XOR.Enum())
	default:
		return "Binary", holding(c.Value, nil)
	}
}
