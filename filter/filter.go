// Package filter describes HBase's server-side filters as plain data.
//
// Each type stands for the Java class of the same name and behaves as it does,
// since the server runs it. Build one as a struct, with a function such as [And]
// or [Number], or from the filter language with [Parse]. String gives that
// language back.
//
// A filter's state lives in one scanner of one region. It starts afresh in the
// next region, and when a scan resumes after a failure.
package filter

import "slices"

// A Filter is one of this package's filter types. No call keeps or alters one.
type Filter interface {
	// String returns the filter in the language that Parse reads.
	String() string

	// spell shows each argument to a, in the language's order, and returns the
	// filter as a left it. Parsing, printing and checking all go through it.
	spell(a arguments) Filter
}

// MaxDepth is how deeply lists, SKIP and WHILE can be nested.
const MaxDepth = 100

// A List passes what all of its filters pass or, if Any is set, what any does.
// They run in order, and a filter that counts sees only what those before it in
// an AND let through.
type List struct {
	Any     bool
	Filters []Filter
}

// A SkipFilter drops a whole row if its Filter drops any cell of it. It is for
// filters of cells: one that judges keys is never shown the key.
type SkipFilter struct{ Filter Filter }

// A WhileMatchFilter ends a region's scan at the first row or cell that its
// Filter drops. The scan may still go on in the next region.
type WhileMatchFilter struct{ Filter Filter }

// A CustomFilter is a class that has been deployed on the servers. Message is
// what its parseFrom method receives.
type CustomFilter struct{ Class, Message string }

// And passes what every filter passes. It leaves out nil filters, and returns nil
// if none is left.
func And(filters ...Filter) Filter {
	if !slices.ContainsFunc(filters, func(f Filter) bool { return f != nil }) {
		return nil
	}
	return join(false, filters)
}

// Or passes what any filter passes. It leaves out nil filters, and a call that
// uses it fails if none is left.
func Or(filters ...Filter) Filter { return join(true, filters) }

// join flattens, so that a filter built up in a loop stays shallow.
func join(either bool, filters []Filter) Filter {
	joined := List{Any: either}
	for _, f := range filters {
		if list, ok := f.(List); ok && list.Any == either {
			joined.Filters = append(joined.Filters, list.Filters...)
		} else if f != nil {
			joined.Filters = append(joined.Filters, f)
		}
	}
	if len(joined.Filters) == 1 {
		return joined.Filters[0]
	}
	return joined
}

// KeyOnly returns cells without their values.
func KeyOnly() Filter { return KeyOnlyFilter{} }

// Column keeps the rows whose newest value in a column compares as op says. A row
// that lacks the column is dropped, which is not SingleColumnValueFilter's own
// default.
func Column(column string, op Op, to Comparator) Filter {
	return SingleColumnValueFilter{Column: column, Op: op, Comparator: to, FilterIfMissing: true}
}

// ColumnEquals is Column for an exact value.
func ColumnEquals[T string | []byte](column string, value T) Filter {
	return Column(column, Equal, Binary(value))
}

func (f List) spell(a arguments) Filter {
	a.require(len(f.Filters) > 0, "a list needs at least one filter")
	for _, inner := range f.Filters {
		a.filter(inner)
	}
	return f
}

func (f SkipFilter) spell(a arguments) Filter {
	a.filter(f.Filter)
	return f
}

func (f WhileMatchFilter) spell(a arguments) Filter {
	a.filter(f.Filter)
	return f
}

func (f CustomFilter) spell(a arguments) Filter {
	a.text(&f.Class)
	a.require(f.Class != "", "the class is empty")
	a.text(&f.Message)
	return f
}

func (f List) String() string             { return format(f) }
func (f SkipFilter) String() string       { return format(f) }
func (f WhileMatchFilter) String() string { return format(f) }
func (f CustomFilter) String() string     { return format(f) }
