//go:build realhbase

package integration

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/jbytes"
)

// A trial is a table of four regions, whose rows a, b, c and d each hold d:v=old at
// timestamp 5 and d:v=new at 9.
type trial struct {
	*remora.Table
	ctx context.Context
}

// read returns the keys of a scan, joined.
func (x trial) read(scan hbase.Scan) (string, error) {
	rows, err := scanRows(x.ctx, x.Table, scan)
	return strings.Join(keysOf(rows), ""), err
}

// write returns the row a after a change.
func (x trial) write(err error) (string, error) {
	row, readErr := x.Get(x.ctx, "a")
	return cellsOf(row), errors.Join(err, readErr)
}

func (x trial) unless(c hbase.Condition, m *hbase.Mutation) (string, error) {
	_, err := x.CheckAndMutate(x.ctx, c, m)
	return x.write(err)
}

// Each feature gives the right result or, before its release, is refused with nothing
// written. scripts/test-releases makes its table from what this logs.
func TestFeaturesByRelease(t *testing.T) {
	a, table := newAdmin(t), newTable(t, "b", "c", "d")
	x, put := trial{table, t.Context()}, hbase.NewPut("a").Set("d:w", []byte("1"))
	for _, key := range []string{"a", "b", "c", "d"} {
		must(t, x.Apply(x.ctx, hbase.NewPut(key).SetAt("d:v", 5, []byte("old")).SetAt("d:v", 9, []byte("new"))))
	}
	for _, f := range []struct {
		name, since, want string
		try               func() (string, error)
	}{
		{"Scan bounds, included or excluded, in both directions", "1.2", "bc cb", func() (string, error) {
			forward, err := x.read(hbase.Scan{Start: "a", ExcludeStart: true, Stop: "c", IncludeStop: true})
			back, backErr := x.read(hbase.Scan{Start: "d", ExcludeStart: true, Stop: "b", IncludeStop: true, Reverse: true})
			return forward + " " + back, errors.Join(err, backErr)
		}},
		{"Key filters in a reverse scan", "1.2", "ca", func() (string, error) {
			return x.read(hbase.Scan{Reverse: true, Filter: filter.Or(filter.PrefixFilter{Prefix: "a"}, filter.PrefixFilter{Prefix: "c"})})
		}},
		{"A time range for one family", "1.2", "d:v=old", func() (string, error) {
			row, err := x.Read(x.ctx, hbase.Get{Key: "a", FamilyTimeRanges: map[string]hbase.TimeRange{"d": {To: 6}}})
			return cellsOf(row), err
		}},
		{"`ColumnValueFilter`", "2.0", "abcd", func() (string, error) {
			return x.read(hbase.Scan{Filter: filter.ColumnValueFilter{Column: "d:v", Op: filter.Equal, Comparator: filter.Binary("new")}})
		}},
		{"The decimal comparator", "2.0", "", func() (string, error) {
			return x.read(hbase.Scan{Filter: filter.Column("d:none", filter.Equal, filter.Comparator{Type: filter.TypeDecimal, Value: "1"})})
		}},
		{"The component comparator", "2.2", "abcd", func() (string, error) {
			return x.read(hbase.Scan{Filter: filter.Column("d:v", filter.Equal, filter.Comparator{Type: filter.TypeComponent, Value: "ew", Offset: 1})})
		}},
		{"Conditional puts and deletes", "1.2", "d:v=new", func() (string, error) { return x.unless(hbase.IfAbsent("d:v"), put) }},
		{"A time range in a condition", "2.0", "d:v=new", func() (string, error) {
			c := hbase.IfEqual("d:v", []byte("new"))
			c.TimeRange.To = 6
			return x.unless(c, put)
		}},
		{"A filter as a condition", "2.4", "d:v=new", func() (string, error) { return x.unless(hbase.IfMatches(filter.ColumnEquals("d:v", "x")), put) }},
		{"Conditional increments and appends", "2.4", "d:v=new", func() (string, error) {
			return x.unless(hbase.IfAbsent("d:v"), hbase.NewIncrement("a").Add("d:n", 1))
		}},
		{"Increments and appends in an atomic change", "2.4", "d:n=" + string(jbytes.Int64(1)) + " d:v=new d:w=1", func() (string, error) {
			_, err := x.Atomic(x.ctx, put, hbase.NewIncrement("a").Add("d:n", 1))
			return x.write(err)
		}},
		{"A time range in an append", "2.0", "d:v=old!", func() (string, error) {
			m := hbase.NewAppend("b").Set("d:v", []byte("!"))
			m.TimeRange.To = 6
			err := x.Apply(x.ctx, m)
			return readCells(t, table, hbase.Get{Key: "b"}), err
		}},
		{"Merging more than two regions", "2.2", "b", func() (string, error) {
			regions, err := a.Regions(x.ctx, x.Name())
			must(t, err)
			err = a.MergeRegions(x.ctx, regions[1:]...)
			return strings.Join(startsOf(t, a, x.Name()), ""), err
		}},
		{"`NEW_VERSION_BEHAVIOR`", "2.0", "", func() (string, error) {
			return "", a.AlterTable(x.ctx, x.Name(), func(s *hbase.TableSchema) error { return s.Family("e").Set("NEW_VERSION_BEHAVIOR", "true") })
		}},
	} {
		before, err := scanRows(x.ctx, table, hbase.Scan{})
		must(t, err)
		got, err := f.try()
		if atLeast(f.since) {
			must(t, err)
			equal(t, f.name, got, f.want)
			t.Logf("feature: %s: yes", f.name)
			continue
		}
		wantErr(t, err, errors.ErrUnsupported)
		after, err := scanRows(x.ctx, table, hbase.Scan{})
		must(t, err)
		equal(t, "the rows after refusing "+f.name, after, before)
		t.Logf("feature: %s: refused", f.name)
	}
}
