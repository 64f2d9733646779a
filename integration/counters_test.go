package integration

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/faultproxy"
	"github.com/remora-hbase/remora/jbytes"
)

func counter(t testing.TB, table *remora.Table, key, column string) int64 {
	t.Helper()
	row, err := table.Get(t.Context(), key, column)
	must(t, err)
	n, err := jbytes.ToInt64(row.Cells[0].Value)
	must(t, err)
	return n
}

func TestIncrementAndAppend(t *testing.T) {
	table, ctx := newTable(t), t.Context()
	totals, err := table.IncrementMany(ctx, "r", map[string]int64{"e:a": math.MaxInt64, "d:b": -2, "d:": 0})
	must(t, err)
	equal(t, "new counters", totals, map[string]int64{"e:a": math.MaxInt64, "d:b": -2, "d:": 0})
	n, err := table.Increment(ctx, "r", "e:a", 1)
	must(t, err)
	equal(t, "a counter that wrapped", n, math.MinInt64)

	for _, want := range []string{"ab", "abab"} {
		value, err := table.Append(ctx, "r", "d:text", []byte("ab"))
		must(t, err)
		equal(t, "appended", string(value), want)
	}
	_, err = table.IncrementMany(ctx, "r", map[string]int64{"d:b": 1, "d:text": 1})
	if _, refused := errors.AsType[*hbase.ServerError](err); !refused || details(t, err).Attempts != 1 || errors.Is(err, hbase.ErrOutcomeUnknown) {
		t.Errorf("incrementing text gave %v", err)
	}
	equal(t, "the counter beside it", counter(t, table, "r", "d:b"), -2)

	wantErr(t, table.Apply(ctx, hbase.NewIncrement("r").Add("d:b", 1).Add("d:b", 1)), hbase.ErrInvalid)
	wantErr(t, table.Apply(ctx, hbase.NewIncrement("r").Add("d:b", 1).At(5)), hbase.ErrInvalid)
	wantErr(t, table.Apply(ctx, hbase.NewIncrement("r").Add("nope:b", 1)), hbase.ErrFamilyNotFound)
}

// W5.
func TestConcurrentIncrementsAreExact(t *testing.T) {
	table := newTable(t)
	seen, want := make([]int64, 2000), make([]int64, 2000)
	together(t, len(seen), func(i int) (err error) {
		want[i] = int64(i + 1)
		seen[i], err = table.Increment(t.Context(), "r", "d:n", 1)
		return err
	})
	equal(t, "the values returned", slices.Sorted(slices.Values(seen)), want)
}

func TestBatchAnswersEachIncrementInOrder(t *testing.T) {
	table := newTable(t, "m")
	must(t, table.Put(t.Context(), "text", values("d:n=abc")))
	batch, want := []*hbase.Mutation{hbase.NewIncrement("text").Add("d:n", 1)}, []string{""}
	for i := range int64(300) {
		batch = append(batch, hbase.NewIncrement("hot").Add("d:n", 2), hbase.NewIncrement(fmt.Sprint("row", i)).Add("d:n", i))
		want = append(want, "d:n="+string(jbytes.Int64(2*i+2)), "d:n="+string(jbytes.Int64(i)))
	}
	batch = append(batch, hbase.NewAppend("z").Set("d:s", []byte("a")), hbase.NewAppend("z").Set("e:t", []byte("b")).Set("d:s", []byte("c")))
	results, err := table.Batch(t.Context(), batch...)
	var got []string
	for _, result := range results {
		got = append(got, cellsOf(result.Row))
	}
	equal(t, "results", got, append(want, "d:s=a", "d:s=ac e:t=b"))
	if err == nil || !errors.Is(err, results[0].Err) || errors.Is(err, hbase.ErrOutcomeUnknown) {
		t.Errorf("the batch gave %v", err)
	}
}

// W3: a busy counter's timestamps run ahead of the server's clock.
func TestWritesOutrankEarlierIncrements(t *testing.T) {
	table := newTable(t)
	for i, later := range []func(key string) *hbase.Mutation{
		func(key string) *hbase.Mutation { return hbase.NewDelete(key) },
		func(key string) *hbase.Mutation { return hbase.NewDelete(key, "d") },
		func(key string) *hbase.Mutation { return hbase.NewPut(key).Set("d:n", jbytes.Int64(0)) },
	} {
		for round := range 10 {
			key := fmt.Sprint(i, round)
			together(t, 30, func(int) error { return table.Apply(t.Context(), hbase.NewIncrement(key).Add("d:n", 1)) })
			must(t, table.Apply(t.Context(), later(key)))
			must(t, table.Apply(t.Context(), hbase.NewIncrement(key).Add("d:n", 7)))
			equal(t, "the counter", counter(t, table, key, "d:n"), 7)
		}
	}
}

func isWrite(e *faultproxy.Exchange) bool { return e.Method() == "Mutate" || isMulti(e) }

// W1 and W2.
func TestLostRepliesNeverCountTwice(t *testing.T) {
	name := createTable(t)
	client, tap := tapped(t)
	table, ctx := client.Table(name), t.Context()
	one := func(key string) *hbase.Mutation { return hbase.NewIncrement(key).Add("d:n", 1) }

	tap.onNth(1, isWrite, cut)
	_, err := table.Increment(ctx, "single", "d:n", 1)
	wantErr(t, err, hbase.ErrValueLost, hbase.ErrOutcomeUnknown)

	tap.onNth(1, isWrite, cut)
	must(t, table.Apply(ctx, hbase.NewAppend("text").Set("d:s", []byte("x"))))
	equal(t, "the resent append", readCells(t, table, hbase.Get{Key: "text"}), "d:s=x")

	tap.onNth(1, isWrite, cut)
	_, err = table.Batch(ctx, one("batch1"), one("batch2"), one("batch3"))
	wantErr(t, err, hbase.ErrValueLost)

	counted := []string{"single", "batch1", "batch2", "batch3", "moved"}
	if atLeast("2.4") {
		tap.onNth(1, isWrite, cut)
		_, err = table.Atomic(ctx, one("atomic"), hbase.NewPut("atomic").Set("e:q", nil))
		wantErr(t, err, hbase.ErrOutcomeUnknown)

		tap.onNth(1, isWrite, cut)
		_, err = table.CheckAndMutate(ctx, hbase.IfAbsent("e:q"), one("checked"))
		wantErr(t, err, hbase.ErrOutcomeUnknown)
		counted = append(counted, "atomic", "checked")
	}

	// The next server has never seen the nonce.
	applied, moved := make(chan struct{}), make(chan struct{})
	tap.onNth(1, isWrite, func(*faultproxy.Exchange) faultproxy.Verdict {
		close(applied)
		<-moved
		return faultproxy.Cut
	})
	result := make(chan error)
	go func() { result <- table.Apply(ctx, one("moved")) }()
	func() {
		defer close(moved)
		<-applied
		moveRegion(t, name, "moved")
	}()
	// If the move is slow, the silent socket is replaced first, and the nonce still holds.
	if err := <-result; err != nil {
		wantErr(t, err, hbase.ErrOutcomeUnknown)
	}

	for _, key := range counted {
		equal(t, key, counter(t, table, key, "d:n"), 1)
	}

	must(t, table.Apply(ctx, hbase.NewPut("versions").SetAt("d:q", 1, []byte("1")).SetAt("d:q", 2, []byte("2"))))
	tap.onNth(1, isWrite, cut)
	wantErr(t, table.Apply(ctx, hbase.NewDeleteNewest("versions", "d:q")), hbase.ErrOutcomeUnknown)
	equal(t, "after deleting the newest", readCells(t, table, hbase.Get{Key: "versions"}), "d:q=1")
}
