package hbase

import "github.com/remora-hbase/remora/filter"

// A Condition is a test of a row, made under its lock just before a write. It is
// either a comparison of Column's newest value or a Filter.
type Condition struct {
	// Column's value stands on the left of Op, and the bytes are compared as
	// unsigned. A missing column equals an empty Value, and fails every comparison
	// with any other.
	Column string
	Op     filter.Op
	Value  []byte

	// Filter holds if a get with it finds any cell. It needs HBase 2.4.
	Filter filter.Filter
	// TimeRange limits the cells that are tested. It needs HBase 2.
	TimeRange TimeRange
}

// If holds if a column's value compares with value as op says. For signed
// numbers, use IfMatches with filter.Number.
func If(column string, op filter.Op, value []byte) Condition {
	return Condition{Column: column, Op: op, Value: value}
}

// IfEqual holds if a column has exactly this value.
func IfEqual(column string, value []byte) Condition { return If(column, filter.Equal, value) }

// IfAbsent holds if a column is missing or empty.
func IfAbsent(column string) Condition { return IfEqual(column, nil) }

// IfPresent holds if a column has a value that is not empty.
func IfPresent(column string) Condition { return If(column, filter.NotEqual, nil) }

// IfMatches holds if a get with the filter finds any cell.
func IfMatches(f filter.Filter) Condition { return Condition{Filter: f} }
