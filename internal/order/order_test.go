package order

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/hbase"
	_ "github.com/remora-hbase/remora/internal/seeded"
	"github.com/remora-hbase/remora/jbytes"
)

// A store stamps writes as HBase does, and takes no time, which is the worst case.
type store struct {
	driver.Transport
	values          map[string]string
	written, hidden map[string]int64
	requests        int
}

func newStore() *store {
	return &store{values: map[string]string{}, written: map[string]int64{}, hidden: map[string]int64{}}
}

var columns = []string{"f:a", "f:b"}

func (s *store) WithDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, time.Minute)
}

func (s *store) Mutate(_ context.Context, _ string, m *hbase.Mutation) (row hbase.Row, _ error) {
	if slices.ContainsFunc(m.Edits, func(e hbase.Edit) bool { return e.Column == "bad:a" }) {
		return row, &hbase.OpError{Err: &hbase.ServerError{Class: "NoSuchColumnFamilyException"}}
	}
	edits, now := m.Edits, time.Now().UnixMilli()
	if len(edits) == 0 {
		edits = hbase.NewDelete("", columns...).Edits
	}
	for _, e := range edits {
		cell, stamp, value := m.Key+e.Column, now, e.Value
		if old, ok := s.values[cell], s.written[cell] > s.hidden[cell]; ok && m.Kind == hbase.KindAppend {
			stamp, value = max(now, s.written[cell]+1), append([]byte(old), value...)
		} else if ok && m.Kind == hbase.KindIncrement {
			stamp, value = max(now, s.written[cell]+1), sum([]byte(old), value, 1)
		}
		if m.Kind == hbase.KindDelete {
			s.hidden[cell] = now
		} else if stamp >= s.written[cell] {
			s.values[cell], s.written[cell] = string(value), stamp
		}
		if m.Kind.Accumulates() {
			row.Cells = append(row.Cells, hbase.Cell{Family: "f", Qualifier: e.Column[2:], Value: value})
		}
	}
	slices.SortFunc(row.Cells, hbase.Cell.Compare)
	return row, nil
}

func (s *store) MutateMany(ctx context.Context, table string, ms []*hbase.Mutation) []hbase.Result {
	s.requests++
	results := make([]hbase.Result, len(ms))
	for i, m := range slices.Backward(ms) {
		results[i].Row, results[i].Err = s.Mutate(ctx, table, m)
	}
	return results
}

func (s *store) visible() map[string]string {
	values := maps.Clone(s.values)
	maps.DeleteFunc(values, func(cell, _ string) bool { return s.hidden[cell] >= s.written[cell] })
	return values
}

func TestWritesActAsIfASecondApart(t *testing.T) {
	mutation := rapid.Custom(func(t *rapid.T) *hbase.Mutation {
		key := rapid.SampledFrom([]string{"r", "s", "t"}).Draw(t, "key")
		column := rapid.SampledFrom(append(columns, "bad:a")).Draw(t, "column")
		n := rapid.Int64().Draw(t, "value")
		return rapid.SampledFrom([]*hbase.Mutation{
			hbase.NewIncrement(key).Add(column, n), hbase.NewAppend(key).Set(column, jbytes.Int64(n)),
			hbase.NewPut(key).Set(column, jbytes.Int64(n)), hbase.NewDelete(key, column), hbase.NewDelete(key),
		}).Draw(t, "mutation")
	})
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			batches := rapid.SliceOf(rapid.SliceOfN(mutation, 1, 20)).Draw(t, "batches")
			got, want := newStore(), newStore()
			var results []hbase.Result
			k := Keep(got)
			for _, ms := range batches {
				time.Sleep(time.Duration(rapid.IntRange(0, 1100).Draw(t, "gap")) * time.Microsecond)
				if len(ms) == 1 {
					row, err := k.Mutate(t.Context(), "t", ms[0])
					results = append(results, hbase.Result{Row: row, Err: err})
				} else {
					results = append(results, k.MutateMany(t.Context(), "t", ms)...)
				}
			}
			for i, m := range slices.Concat(batches...) {
				time.Sleep(time.Second)
				if row, err := want.Mutate(t.Context(), "t", m); (err == nil) != (results[i].Err == nil) || !reflect.DeepEqual(row, results[i].Row) {
					t.Fatalf("mutation %d gave %v, want %v and %v", i, results[i], row, err)
				}
			}
			if !maps.Equal(got.visible(), want.visible()) {
				t.Fatalf("got %v, want %v", got.visible(), want.visible())
			}
		})
	})
}

func TestOtherRowsAndWideRowsPayNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, start := newStore(), time.Now()
		k := Keep(s)
		if _, err := k.Mutate(t.Context(), "t", hbase.NewDelete("other")); err != nil {
			t.Fatal(err)
		}
		var wide []*hbase.Mutation
		for i := range 10000 {
			wide = append(wide, hbase.NewPut("r").Set(fmt.Sprint("f:", i), nil))
		}
		k.MutateMany(t.Context(), "t", wide)
		if time.Since(start) != 0 || s.requests != 1 || len(s.visible()) != len(wide) || len(wide[0].Edits) != 1 {
			t.Errorf("%d cells took %v and %d requests", len(s.visible()), time.Since(start), s.requests)
		}
	})
}

func TestACounterFarAheadOfTheClockFailsOnlyItsOwnPut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, start := newStore(), time.Now()
		k := Keep(s)
		for range 61_000 {
			if _, err := k.Mutate(t.Context(), "t", hbase.NewIncrement("r").Add("f:a", 1)); err != nil {
				t.Fatal(err)
			}
		}
		_, err := k.Mutate(t.Context(), "default:t", hbase.NewDelete("r", "f"))
		results := k.MutateMany(t.Context(), "t", []*hbase.Mutation{
			hbase.NewPut("q").Set("f:a", nil), hbase.NewPut("r").Set("f:a", nil), hbase.NewDelete("r", "f:b"), hbase.NewPut("s").Set("f:a", nil),
		})
		if !errors.Is(err, context.DeadlineExceeded) || errors.Is(err, hbase.ErrOutcomeUnknown) || time.Since(start) != 0 ||
			results[0].Err != nil || results[1].Err == nil || results[2].Err != nil || results[3].Err != nil || len(s.visible()) != 3 {
			t.Errorf("after %v: %v, %v", time.Since(start), err, results)
		}
	})
}
