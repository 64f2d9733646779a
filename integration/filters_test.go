package integration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/jbytes"
)

// checkNumbers stores each number, and compares every one with every other.
func checkNumbers[T filter.JavaNumber](t *testing.T, table *remora.Table, column string, encode func(T) []byte, numbers ...T) {
	t.Helper()
	keys := numbered(0, len(numbers), 1)
	for i, n := range numbers {
		must(t, table.Put(t.Context(), keys[i], hbase.Values{column: encode(n), "d:": nil, "e:z": nil}))
	}
	must(t, table.Put(t.Context(), "too wide", hbase.Values{column: append(encode(1), 0)}))
	for _, given := range numbers {
		for _, op := range operators {
			var want []string
			for i, n := range numbers {
				if !math.IsNaN(float64(n)) && !math.IsNaN(float64(given)) && op.Holds(cmp.Compare(n, given)) {
					want = append(want, keys[i])
				}
			}
			f := filter.Number(column, op, given)
			equal(t, f.String(), scanKeys(t, table, hbase.Scan{Filter: f}), want)
		}
	}
}

func TestNumbersCompareBySign(t *testing.T) {
	table := newTable(t)
	checkNumbers(t, table, "d:byte", func(n int8) []byte { return []byte{byte(n)} }, -128, -1, 0, 127)
	checkNumbers(t, table, "d:int", jbytes.Int32, math.MinInt32, -256, -1, 0, 1, math.MaxInt32)
	checkNumbers(t, table, "e:long", jbytes.Int64, math.MinInt64, -2, 0, 255, math.MaxInt64)
	checkNumbers(t, table, "d:float", jbytes.Float32, float32(math.Inf(-1)), -2.5, 0, 1e-45, float32(math.NaN()))
	checkNumbers(t, table, "e:double", jbytes.Float64, -1e300, -0.5, math.Copysign(0, -1), 0, 0.1, math.Inf(1), math.NaN())
}

// A keyFilter is a filter on keys, and what it should pass.
type keyFilter struct {
	filter filter.Filter
	passes func(key string) bool
}

func drawKeyFilter(t *rapid.T, key *rapid.Generator[string], depth int) keyFilter {
	switch rapid.IntRange(0, 2+2*min(depth, 1)).Draw(t, "kind") {
	case 0:
		prefix := key.Draw(t, "prefix")
		return keyFilter{filter.PrefixFilter{Prefix: prefix}, func(key string) bool { return strings.HasPrefix(key, prefix) }}
	case 1:
		ranges := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) filter.RowRange {
			bounds := rapid.SliceOfNDistinct(rapid.OneOf(rapid.Just(""), key), 2, 2, rapid.ID).Draw(t, "bounds")
			if bounds[1] != "" {
				slices.Sort(bounds)
			}
			return filter.RowRange{Start: bounds[0], Stop: bounds[1], ExcludeStart: rapid.Bool().Draw(t, "x"), IncludeStop: rapid.Bool().Draw(t, "i")}
		}), 1, 4).Draw(t, "ranges")
		return keyFilter{filter.MultiRowRangeFilter{Ranges: ranges}, func(key string) bool {
			return slices.ContainsFunc(ranges, func(r filter.RowRange) bool {
				return (key > r.Start || key == r.Start && !r.ExcludeStart) && (r.Stop == "" || key < r.Stop || key == r.Stop && r.IncludeStop)
			})
		}}
	case 2:
		patterns := rapid.SliceOfN(rapid.Map(key, func(k string) filter.FuzzyKey { return filter.Fuzzy(k, ' ') }), 1, 3).Draw(t, "patterns")
		return keyFilter{filter.FuzzyRowFilter{Keys: patterns}, func(key string) bool {
			return slices.ContainsFunc(patterns, func(p filter.FuzzyKey) bool {
				for i := range len(p.Key) {
					if i >= len(key) || p.Mask[i] == '0' && key[i] != p.Key[i] {
						return false
					}
				}
				return true
			})
		}}
	case 3:
		a, b := drawKeyFilter(t, key, depth-1), drawKeyFilter(t, key, depth-1)
		return keyFilter{filter.And(a.filter, b.filter), func(key string) bool { return a.passes(key) && b.passes(key) }}
	}
	a, b := drawKeyFilter(t, key, depth-1), drawKeyFilter(t, key, depth-1)
	return keyFilter{filter.Or(a.filter, b.filter), func(key string) bool { return a.passes(key) || b.passes(key) }}
}

// Filters that seek by key must pass exactly the keys that they describe, in
// either direction, and must never stall.
func TestKeyFiltersMatchAModel(t *testing.T) {
	table, keys := newTable(t, ",", "a\xff"), awkwardKeys()
	fill(t, table, keys)
	rapid.Check(t, func(t *rapid.T) {
		c := drawKeyFilter(t, rapid.SampledFrom(keys), 2)
		want := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !c.passes(key) })
		for _, reverse := range []bool{false, true} {
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
			rows, err := scanRows(ctx, table, hbase.Scan{Filter: c.filter, Reverse: reverse})
			cancel()
			must(t, err)
			equal(t, fmt.Sprintf("%q, reverse %t,", c.filter, reverse), keysOf(rows), want)
			slices.Reverse(want)
		}
	})
}

func TestNestedColumnPrefixesAllMatch(t *testing.T) {
	table := newTable(t)
	must(t, table.Put(t.Context(), "r", values("d:aa=1 d:ab=2 d:ac=3 d:b=4")))
	get := hbase.Get{Key: "r", Filter: &filter.MultipleColumnPrefixFilter{Prefixes: []string{"ab", "a", "a"}}}
	equal(t, "cells", readCells(t, table, get), "d:aa=1 d:ab=2 d:ac=3")
}

func TestBadFiltersFailAtOnce(t *testing.T) {
	table := newTable(t)
	fill(t, table, []string{"r"})
	for says, scan := range map[string]hbase.Scan{
		"at least one filter": {Filter: filter.Or()},
		"must select it":      {Filter: filter.ColumnEquals("d:v", "x"), Columns: []string{"e"}},
		"no.such.Filter":      {Filter: filter.CustomFilter{Class: "no.such.Filter"}},
		"Exception":           {Filter: filter.ValueFilter{Op: filter.Equal, Comparator: filter.Regex("(")}},
	} {
		_, err := scanRows(t.Context(), table, scan)
		if details(t, err).Attempts > 1 || !strings.Contains(err.Error(), says) || errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want a prompt error that says %q", err, says)
		}
	}
}
