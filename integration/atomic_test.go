package integration

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/faultproxy"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/wire"
	"github.com/remora-hbase/remora/jbytes"
)

var operators = []filter.Op{filter.Less, filter.LessOrEqual, filter.Equal, filter.NotEqual, filter.GreaterOrEqual, filter.Greater}

func TestConditions(t *testing.T) {
	table := newTable(t)
	old := hbase.IfEqual("d:q", []byte("old"))
	old.TimeRange = hbase.TimeRange{To: 6}
	type test struct {
		condition hbase.Condition
		holds     bool
	}
	tests := []test{
		{hbase.IfAbsent("d:none"), true}, {hbase.IfAbsent("d:empty"), true}, {hbase.IfAbsent("d:q"), false},
		{hbase.IfPresent("d:none"), false}, {hbase.IfPresent("d:empty"), false}, {hbase.IfPresent("d:q"), true},
		{hbase.If("d:none", filter.NotEqual, []byte("x")), false}, {hbase.If("d:q", filter.Greater, nil), true},
		{hbase.IfEqual("d:q", []byte("old")), false}, {old, true},
		{hbase.IfMatches(filter.Number("e:n", filter.Less, int32(0))), true},
		{hbase.IfMatches(filter.And(filter.ColumnEquals("d:q", "m"), filter.ColumnEquals("d:none", "x"))), false},
	}
	for _, op := range operators {
		for _, given := range []string{"a", "m", "\xff"} {
			tests = append(tests, test{hbase.If("d:q", op, []byte(given)), op.Holds(strings.Compare("m", given))})
		}
	}
	for i, c := range tests {
		// Each of these takes a different form on the wire.
		for form, mutations := range []func(key string) []*hbase.Mutation{
			func(key string) []*hbase.Mutation { return []*hbase.Mutation{hbase.NewPut(key).Set("e:done", nil)} },
			func(key string) []*hbase.Mutation {
				return []*hbase.Mutation{hbase.NewDelete(key, "d"), hbase.NewPut(key).Set("e:done", nil)}
			},
			func(key string) []*hbase.Mutation { return []*hbase.Mutation{hbase.NewIncrement(key).Add("e:done", 1)} },
			func(key string) []*hbase.Mutation {
				return []*hbase.Mutation{hbase.NewPut(key).Set("d:x", nil), hbase.NewAppend(key).Set("e:done", []byte("!"))}
			},
		} {
			key, c := fmt.Sprint(i, "/", form), c
			must(t, table.Apply(t.Context(), hbase.NewPut(key).SetAt("d:q", 5, []byte("old")).SetAt("d:q", 9, []byte("m")).
				Set("d:empty", nil).Set("e:n", jbytes.Int32(-1))))
			row, applied, err := table.AtomicIf(t.Context(), c.condition, mutations(key)...)
			if !atLeast("2.4") && (form >= 2 || c.condition.Filter != nil || c.condition.TimeRange != hbase.TimeRange{}) {
				wantErr(t, err, errors.ErrUnsupported)
				c.holds, err = false, nil
			}
			must(t, err)
			done, err := table.Exists(t.Context(), key, "e:done")
			must(t, err)
			equal(t, fmt.Sprintf("%+v in form %d: applied, stored, returned", c.condition, form),
				[]bool{applied, done, len(row.Cells) == 1}, []bool{c.holds, c.holds, c.holds && form >= 2})
		}
	}
}

func TestAtomicIsAllOrNone(t *testing.T) {
	table, ctx := newTable(t), t.Context()
	must(t, table.Put(ctx, "r", values("d:a=1 d:b=2")))
	put := func(column string) *hbase.Mutation { return hbase.NewPut("r").Set(column, []byte("x")) }
	_, err := table.Atomic(ctx, hbase.NewDelete("r", "d:a"), put("nope:q"))
	wantErr(t, err, hbase.ErrFamilyNotFound)

	for _, refused := range [][]*hbase.Mutation{
		nil, {put("d:a"), nil}, {put("d:a"), hbase.NewDelete("other")},
		{hbase.NewDelete("r"), put("d:a")}, {hbase.NewDelete("r", "d"), put("d:a")}, {hbase.NewDelete("r", "d:a"), put("d:a")},
		{hbase.NewDelete("r").At(9), put("d:a").At(9)}, {hbase.NewDeleteNewest("r", "d:a"), put("d:a")},
		{hbase.NewIncrement("r").Add("d:n", 1), hbase.NewIncrement("r").Add("d:n", 1)}, {put("d:a"), hbase.NewAppend("r").Set("d:a", nil)},
	} {
		if _, err := table.Atomic(ctx, refused...); atLeast("2.4") || !errors.Is(err, errors.ErrUnsupported) {
			wantErr(t, err, hbase.ErrInvalid)
		}
	}
	equal(t, "the row after failures", readCells(t, table, hbase.Get{Key: "r"}), "d:a=1 d:b=2")

	row, err := table.Atomic(ctx, hbase.NewAppend("r").Set("e:s", []byte("s")), hbase.NewDelete("r", "d:a"),
		hbase.NewDelete("r", "d:c").At(1), put("d:c"), hbase.NewAppend("r").Set("d:b", []byte("+")))
	if !atLeast("2.4") {
		wantErr(t, err, errors.ErrUnsupported)
		equal(t, "the row after a refusal", readCells(t, table, hbase.Get{Key: "r"}), "d:a=1 d:b=2")
		return
	}
	must(t, err)
	equal(t, "new values", cellsOf(row), "d:b=2+ e:s=s")
	equal(t, "the row", readCells(t, table, hbase.Get{Key: "r"}), "d:b=2+ d:c=x e:s=s")
}

func TestUpdatesLoseNothing(t *testing.T) {
	table, ctx := newTable(t), t.Context()
	next := func(old []byte) []byte {
		n, _ := strconv.Atoi(string(old))
		return fmt.Append(nil, n+1)
	}
	together(t, 40, func(int) error {
		_, err := table.Update(ctx, "column", "d:n", func(old []byte) ([]byte, error) { return next(old), nil })
		return errors.Join(err, table.UpdateRow(ctx, "row", "e:version", func(row hbase.Row) ([]*hbase.Mutation, error) {
			v := row.Values()
			return []*hbase.Mutation{hbase.NewPut(row.Key).Set("d:a", next(v["d:b"])).Set("d:b", next(v["d:a"]))}, nil
		}))
	})
	equal(t, "the column", readCells(t, table, hbase.Get{Key: "column"}), "d:n=40")
	equal(t, "the row", readCells(t, table, hbase.Get{Key: "row", Columns: []string{"d"}}), "d:a=40 d:b=40")

	refusal := errors.New("no")
	_, err := table.Update(ctx, "column", "d:n", func([]byte) ([]byte, error) { return []byte("x"), refusal })
	wantErr(t, err, refusal)
	must(t, table.UpdateRow(ctx, "row", "e:version", func(hbase.Row) ([]*hbase.Mutation, error) {
		return []*hbase.Mutation{hbase.NewDelete("row")}, nil
	}))
	equal(t, "rows", scanKeys(t, table, hbase.Scan{Filter: filter.ColumnEquals("d:n", "40")}), []string{"column"})
	equal(t, "the deleted row", readCells(t, table, hbase.Get{Key: "row"}), "")
}

// An old server would ignore each of these conditions, and write all the same.
func TestOldClusterIsRefusedBeforeAnyWrite(t *testing.T) {
	name := createTable(t)
	client, tap := tapped(t, viaRegistry)
	tap.SetHook(func(e *faultproxy.Exchange) faultproxy.Verdict {
		if e.Method() == "GetClusterStatus" {
			e.Result = wire.Marshal(&pb.GetClusterStatusResponse{ClusterStatus: &pb.ClusterStatus{HbaseVersion: &pb.HBaseVersionFileContent{Version: new("1.4.13")}}})
		}
		return faultproxy.Forward
	})
	table, put, timed := client.Table(name), hbase.NewPut("r").Set("d:q", nil), hbase.IfAbsent("d:q")
	timed.TimeRange.To = 5
	for condition, m := range map[*hbase.Condition]*hbase.Mutation{
		&timed: put, new(hbase.IfMatches(filter.KeyOnly())): put, new(hbase.IfAbsent("d:q")): hbase.NewIncrement("r").Add("d:n", 1),
	} {
		_, err := table.CheckAndMutate(t.Context(), *condition, m)
		wantErr(t, err, errors.ErrUnsupported)
	}
	equal(t, "cells", readCells(t, table, hbase.Get{Key: "r"}), "")
}
