package filter

// A KeyOnlyFilter returns cells with an empty value or, if LengthAsValue is set,
// with the value's length as a Java int.
type KeyOnlyFilter struct{ LengthAsValue bool }

// A FirstKeyOnlyFilter passes the first cell of each row.
type FirstKeyOnlyFilter struct{}

// A FirstKeyValueMatchingQualifiersFilter passes each row's cells up to the first
// that has one of Qualifiers. HBase 3 lacks it.
type FirstKeyValueMatchingQualifiersFilter struct{ Qualifiers []string }

// A FamilyFilter passes the cells whose family compares as Op says.
type FamilyFilter RowFilter

// A QualifierFilter passes the cells whose qualifier compares as Op says.
type QualifierFilter RowFilter

// A ValueFilter passes the cells whose value compares as Op says. It can return
// an old version of a column whose newest does not match.
type ValueFilter RowFilter

// A ColumnValueFilter passes only the cells of Column whose value compares as Op
// says. It needs HBase 2.
type ColumnValueFilter struct {
	Column     string
	Op         Op
	Comparator Comparator
}

// A ColumnPrefixFilter passes the cells whose qualifier begins with Prefix.
type ColumnPrefixFilter struct{ Prefix string }

// A MultipleColumnPrefixFilter passes the cells whose qualifier begins with any
// of Prefixes, or all cells if there are none.
type MultipleColumnPrefixFilter struct{ Prefixes []string }

// A ColumnRangeFilter passes the cells whose qualifier lies from Min up to Max.
// An empty bound is open.
type ColumnRangeFilter struct {
	Min, Max               string
	ExcludeMin, IncludeMax bool
}

// A ColumnCountGetFilter passes the first Limit columns of a row. It is for gets:
// in a scan, a wider row ends the region.
type ColumnCountGetFilter struct{ Limit int }

// A ColumnPaginationFilter passes the newest version of Limit columns of each
// row, after skipping Offset columns or starting at the qualifier From.
type ColumnPaginationFilter struct {
	Limit, Offset int
	From          string
}

// A TimestampsFilter passes the cells that have one of Timestamps. Seek makes the
// server jump between them, which pays in columns with many versions.
type TimestampsFilter struct {
	Timestamps []int64
	Seek       bool
}

// A DependentColumnFilter passes the cells that share a timestamp with a cell of
// Column. If Op is set, only that column's cells which compare so count.
type DependentColumnFilter struct {
	Column string
	// DropColumn leaves Column itself out of the result.
	DropColumn bool
	Op         Op
	Comparator Comparator
}

func (f KeyOnlyFilter) spell(a arguments) Filter {
	if a.more(f.LengthAsValue) {
		a.flag(&f.LengthAsValue)
	}
	return f
}

func (f FirstKeyOnlyFilter) spell(arguments) Filter { return f }

func (f FirstKeyValueMatchingQualifiersFilter) spell(a arguments) Filter {
	f.Qualifiers = repeated(a, f.Qualifiers, a.text)
	return f
}

func (f FamilyFilter) spell(a arguments) Filter {
	a.comparison(&f.Op, &f.Comparator)
	return f
}

func (f QualifierFilter) spell(a arguments) Filter {
	a.comparison(&f.Op, &f.Comparator)
	return f
}

func (f ValueFilter) spell(a arguments) Filter {
	a.comparison(&f.Op, &f.Comparator)
	return f
}

func (f ColumnValueFilter) spell(a arguments) Filter {
	a.column(&f.Column)
	a.comparison(&f.Op, &f.Comparator)
	return f
}

func (f ColumnPrefixFilter) spell(a arguments) Filter {
	a.text(&f.Prefix)
	return f
}

func (f MultipleColumnPrefixFilter) spell(a arguments) Filter {
	f.Prefixes = repeated(a, f.Prefixes, a.text)
	return f
}

func (f ColumnRangeFilter) spell(a arguments) Filter {
	a.text(&f.Min)
	negated(a, &f.ExcludeMin)
	a.text(&f.Max)
	a.flag(&f.IncludeMax)
	return f
}

func (f ColumnCountGetFilter) spell(a arguments) Filter {
	count(a, &f.Limit)
	return f
}

func (f ColumnPaginationFilter) spell(a arguments) Filter {
	count(a, &f.Limit)
	if a.next(quoted, f.From != "") {
		a.text(&f.From)
		a.require(f.Offset == 0, "it has both Offset and From")
	} else {
		count(a, &f.Offset)
	}
	return f
}

func (f TimestampsFilter) spell(a arguments) Filter {
	if a.next(boolean, f.Seek) {
		a.flag(&f.Seek)
	}
	f.Timestamps = repeated(a, f.Timestamps, func(t *int64) { a.number(t, maxLong) })
	return f
}

func (f DependentColumnFilter) spell(a arguments) Filter {
	compares := f.Op != "" || f.Comparator != Comparator{}
	a.column(&f.Column)
	if a.more(f.DropColumn || compares) {
		a.flag(&f.DropColumn)
	}
	if a.more(compares) {
		a.comparison(&f.Op, &f.Comparator)
	}
	return f
}

func (f KeyOnlyFilter) String() string                         { return format(f) }
func (f FirstKeyOnlyFilter) String() string                    { return format(f) }
func (f FirstKeyValueMatchingQualifiersFilter) String() string { return format(f) }
func (f FamilyFilter) String() string                          { return format(f) }
func (f QualifierFilter) String() string                       { return format(f) }
func (f ValueFilter) String() string                           { return format(f) }
func (f ColumnValueFilter) String() string                     { return format(f) }
func (f ColumnPrefixFilter) String() string                    { return format(f) }
func (f MultipleColumnPrefixFilter) String() string            { return format(f) }
func (f ColumnRangeFilter) String() string                     { return format(f) }
func (f ColumnCountGetFilter) String() string                  { return format(f) }
func (f ColumnPaginationFilter) String() string                { return format(f) }
func (f TimestampsFilter) String() string                      { return format(f) }
func (f DependentColumnFilter) String() string                 { return format(f) }
