package integration

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/writer"
)

// W3 and W7.
func TestWriterKeepsEachRowsOrderWhileARegionMoves(t *testing.T) {
	const callers, rowsEach = 8, 40
	name := createTable(t, numbered(80, callers*rowsEach, 80)...)
	client := connect(t, viaRegistry)
	w, err := writer.Open(t.Context(), client, name, writer.Config{Journal: t.TempDir(), BufferSize: 20_000})
	must(t, err)
	keys := numbered(0, callers*rowsEach, 1)
	want := make([]string, len(keys))
	var moved atomic.Bool
	together(t, callers+1, func(caller int) (err error) {
		if caller == callers {
			defer moved.Store(true)
			moveRegion(t, name, keys[100])
			return nil
		}
		random := rand.New(rand.NewPCG(1, uint64(caller)))
		for n := 0; (n < 3000 || !moved.Load() && n < 30_000) && err == nil; n++ {
			i := caller + callers*random.IntN(rowsEach)
			switch random.IntN(5) {
			case 0:
				want[i], err = "", w.Add(t.Context(), hbase.NewDelete(keys[i]))
			case 1:
				want[i], err = "", w.Add(t.Context(), hbase.NewDelete(keys[i], "d:q"))
			default:
				want[i] = fmt.Sprint("d:q=", n)
				err = w.Put(t.Context(), keys[i], values(want[i]))
			}
		}
		return err
	})
	must(t, w.Close(t.Context()))
	for i, key := range keys {
		equal(t, "row "+key, readCells(t, client.Table(name), hbase.Get{Key: key}), want[i])
	}
}

func TestDirectPutFollowsAFlushedDelete(t *testing.T) {
	client, name := connect(t), createTable(t)
	w, err := writer.Open(t.Context(), client, name, writer.Config{MemoryOnly: true})
	must(t, err)
	for i := range 200 {
		want := fmt.Sprint("d:q=", i)
		must(t, errors.Join(w.Add(t.Context(), hbase.NewDelete("r")), w.Flush(t.Context()), client.Table(name).Put(t.Context(), "r", values(want))))
		equal(t, "the row", readCells(t, client.Table(name), hbase.Get{Key: "r"}), want)
	}
	must(t, w.Close(t.Context()))
}

// The server fails a whole run of puts for one cell that is too large.
func TestWriterReportsEachFailureAndWritesTheRest(t *testing.T) {
	name := createFrom(t, hbase.TableSchema{Name: tableName(), Families: []hbase.Family{{Name: "d"}}})
	client := connect(t, func(cfg *remora.Config) { cfg.MaxCellSize = -1 })
	w, err := writer.Open(t.Context(), client, name, writer.Config{MemoryOnly: true, BufferSize: 64 << 20})
	must(t, err)
	keys := numbered(0, 100, 1)
	for i, put := range fillers(keys) {
		must(t, w.Add(t.Context(), put))
		if i%50 == 10 {
			must(t, w.AddTagged(t.Context(), hbase.NewPut(keys[i]).Set("missing:q", nil), int64(i)))
		}
	}
	want := map[int64]string{10: keys[10], 60: keys[60]}
	if atLeast("1.4") { // an older server takes a cell of any size
		must(t, w.AddTagged(t.Context(), hbase.NewPut("large").Set("d:v", make([]byte, 11<<20)), 100))
		want[100] = "large"
	}
	e, ok := errors.AsType[*writer.Error](w.Flush(t.Context()))
	if !ok {
		t.Fatal("Flush reported nothing")
	}
	failed := map[int64]string{}
	for _, f := range e.Failures {
		failed[f.Tag] = f.Mutation.Key
	}
	equal(t, "failures", failed, want)
	equal(t, "keys", scanKeys(t, client.Table(name), hbase.Scan{}), keys)
	must(t, w.Close(t.Context()))
}
