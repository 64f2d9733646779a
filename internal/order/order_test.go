package order

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/hbase"
	_ "github.com/remora-hbase/remora/internal/seeded"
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

func (s *store) Mutate(_ context.Context, _ string, m *hbase.Mutation) error {
	if slices.ContainsFunc(m.Edits, func(e hbase.Edit) bool { return e.Column == "bad:a" }) {
		return &hbase.OpError{Err: &hbase.ServerError{Class: "NoSuchColumnFamilyException"}}
	}
	edits := m.Edits
	if len(edits) == 0 {
		edits = hbase.NewDelete("", columns...).Edits
	}
	for _, e := range edits {
		if cell := m.Key + e.Column; m.Kind == hbase.KindDelete {
			s.hidden[cell] = time.Now().UnixMilli()
		} else {
			s.values[cell], s.written[cell] = string(e.Value), time.Now().UnixMilli()
		}
	}
	return nil
}

func (s *store) MutateMany(ctx context.Context, table string, ms []*hbase.Mutation) []hbase.Result {
	s.requests++
	results := make([]hbase.Result, len(ms))
	for i, m := range slices.Backward(ms) {
		results[i].Err = s.Mutate(ctx, table, m)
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
		return rapid.SampledFrom([]*hbase.Mutation{
			hbase.NewPut(key).Set(column, fmt.Append(nil, rapid.Int().Draw(t, "value"))), hbase.NewDelete(key, column), hbase.NewDelete(key),
		}).Draw(t, "mutation")
	})
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			batches := rapid.SliceOf(rapid.SliceOfN(mutation, 1, 20)).Draw(t, "batches")
			got, want := newStore(), newStore()
			var results []hbase.Result
			k := Keep(got, time.Minute)
			for _, ms := range batches {
				time.Sleep(time.Duration(rapid.IntRange(0, 1100).Draw(t, "gap")) * time.Microsecond)
				if len(ms) == 1 {
					results = append(results, hbase.Result{Err: k.Mutate(t.Context(), "t", ms[0])})
				} else {
					results = append(results, k.MutateMany(t.Context(), "t", ms)...)
				}
			}
			for i, m := range slices.Concat(batches...) {
				time.Sleep(time.Second)
				if err := want.Mutate(t.Context(), "t", m); (err == nil) != (results[i].Err == nil) {
					t.Fatalf("mutation %d gave %v, want %v", i, results[i].Err, err)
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
		k := Keep(s, time.Minute)
		if err := k.Mutate(t.Context(), "t", hbase.NewDelete("other")); err != nil {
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
