package gateway_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/remora-hbase/remora/gateway"
	"github.com/remora-hbase/remora/hbase"
	t1 "github.com/remora-hbase/remora/internal/thriftwire/thrift1"
)

// W3: a batch leaves each row as if its edits had been made one by one, with or without a
// timestamp.
func TestEditsTakeEffectInOrder(t *testing.T) {
	r := start(t, gateway.Config{})
	c, columns, round := r.dial(), []string{"d:", "d:a", "d:b", "e:a"}, 0
	type version struct {
		key, column string
		at          int64
	}
	rapid.Check(t, func(t *rapid.T) {
		round++
		const serverTime = 1 << 40
		at, keys := rapid.SampledFrom([]int64{0, 2, serverTime}).Draw(t, "at"), []string{fmt.Sprint("a", round), fmt.Sprint("b", round)}
		want := map[version]string{}
		for _, key := range keys {
			for range 5 {
				v := version{key, rapid.SampledFrom(columns).Draw(t, "column"), rapid.Int64Range(0, 3).Draw(t, "stored")}
				want[v] = "old"
				must(r.t, r.table.Apply(t.Context(), hbase.NewPut(key).SetAt(v.column, v.at, []byte("old"))))
			}
		}
		var batch []*t1.RowEdits
		for i := range rapid.IntRange(1, 8).Draw(t, "edits") {
			key, e := rapid.SampledFrom(keys).Draw(t, "key"), &t1.Edit{Column: rapid.SampledFrom(append(columns, "d", "e")).Draw(t, "column"), Value: fmt.Append(nil, i)}
			if e.Deletes = len(e.Column) == 1 || rapid.Bool().Draw(t, "deletes"); e.Deletes {
				maps.DeleteFunc(want, func(v version, _ string) bool {
					return v.key == key && v.at <= at && (v.column == e.Column || v.column[:1] == e.Column)
				})
			} else {
				want[version{key, e.Column, at}] = string(e.Value)
			}
			if n := len(batch); n == 0 || batch[n-1].Key != key || rapid.Bool().Draw(t, "apart") {
				batch = append(batch, &t1.RowEdits{Key: key})
			}
			batch[len(batch)-1].Edits = append(batch[len(batch)-1].Edits, e)
		}
		if at == serverTime {
			c.call("mutateRows", &t1.BatchCall{Table: "t", Rows: batch}, nil)
		} else {
			c.call("mutateRowsTs", &t1.BatchAtCall{Table: "t", Rows: batch, At: at}, nil)
		}

		got := map[version]string{}
		rows, err := r.table.ReadMany(t.Context(), hbase.Get{Key: keys[0], Versions: 9}, hbase.Get{Key: keys[1], Versions: 9})
		must(r.t, err)
		for _, row := range rows {
			for _, cell := range slices.Backward(row.Cells) {
				got[version{row.Key, cell.Column(), min(cell.Timestamp, serverTime)}] = string(cell.Value)
			}
		}
		if !maps.Equal(got, want) {
			t.Fatalf("got\n%v, want\n%v", got, want)
		}
	})
}
