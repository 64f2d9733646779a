package integration

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/jbytes"
	"github.com/remora-hbase/remora/rowkey"
	"github.com/remora-hbase/remora/typed"
)

type account struct {
	ID      string            `hbase:",key"`
	Name    string            `hbase:"d:name"`
	Balance int32             `hbase:"d:balance"`
	Opened  time.Time         `hbase:"d:opened,omitempty"`
	Note    *string           `hbase:"d:note"`
	Tags    map[string]string `hbase:"e"`
}

func TestTypedRows(t *testing.T) {
	raw, ctx := newTable(t, "b"), t.Context()
	accounts, err := typed.NewTable[account](raw)
	must(t, err)
	all := []account{
		{ID: "a", Name: "Ada", Balance: -5, Opened: time.UnixMilli(1e12).UTC(), Note: new(""), Tags: map[string]string{"": "0", "x:y": "1"}},
		{ID: "b", Name: "Bo", Balance: 7}, {ID: "c", Name: "Cy", Balance: -1},
	}
	_, err = accounts.PutMany(ctx, all)
	must(t, err)
	got, err := accounts.Get(ctx, "a")
	must(t, err)
	equal(t, "the record", got, all[0])
	_, err = accounts.Get(ctx, "none")
	wantErr(t, err, hbase.ErrRowNotFound)

	var overdrawn []account
	for a, err := range accounts.Scan(ctx, hbase.Scan{Versions: 3, Filter: filter.Number("d:balance", filter.Less, int32(0))}) {
		must(t, err)
		overdrawn = append(overdrawn, a)
	}
	equal(t, "scanned", overdrawn, []account{all[0], all[2]})
	page, next, err := accounts.ScanPage(ctx, hbase.Scan{Limit: 2}, "")
	must(t, err)
	equal(t, "the first page, and "+next, page, all[:2])
	_, _, err = accounts.ScanPage(ctx, hbase.Scan{}, "")
	wantErr(t, err, hbase.ErrInvalid)

	must(t, accounts.Put(ctx, account{ID: "a", Name: "Ada L"}))
	equal(t, "the note after Put", readCells(t, raw, hbase.Get{Key: "a", Columns: []string{"d:note"}}), "d:note=")
	must(t, accounts.Replace(ctx, account{ID: "a", Name: "Ada L"}))
	must(t, raw.Put(ctx, "b", hbase.Values{"d:balance": jbytes.Int64(7)}))
	found, err := accounts.GetMany(ctx, []string{"a", "b", "none"})
	equal(t, "found", found, map[string]account{"a": {ID: "a", Name: "Ada L", Tags: all[0].Tags}})
	wantErr(t, err, jbytes.ErrWidth)
	if e, _ := errors.AsType[*typed.FieldError](err); e.Key != "b" || e.Column != "d:balance" {
		t.Errorf("got %v", err)
	}
}

// W10.
func TestPutManyReportsItsLastFailure(t *testing.T) {
	accounts, err := typed.NewTable[account](newTable(t))
	must(t, err)
	var records []account
	for _, key := range append(numbered(0, 5000, 1), "") {
		records = append(records, account{ID: key})
	}
	results, err := accounts.PutMany(t.Context(), records)
	wantErr(t, err, hbase.ErrInvalid)
	equal(t, "the one that failed", slices.IndexFunc(results, func(r hbase.Result) bool { return r.Err != nil }), 5000)
}

func TestBorrowedSaltedScanIsInOrder(t *testing.T) {
	salt, err := rowkey.NewSalt(5)
	must(t, err)
	table, keys := newTable(t, salt.SplitKeys()...), numbered(0, 200, 1)
	for _, key := range keys {
		must(t, table.Put(t.Context(), salt.Key(key), hbase.Values{"d:v": valueOf(key)}))
	}
	for _, c := range []struct {
		scan hbase.Scan
		want []string
	}{
		{hbase.Scan{}, keys},
		{hbase.Scan{Start: keys[7], Stop: keys[90], Limit: 20}, keys[7:27]},
		{hbase.Scan{Prefix: "000001", Start: keys[12], Reverse: true}, []string{keys[12], keys[11], keys[10]}},
	} {
		var got []string
		for view, err := range table.Salted(salt).ScanBorrowed(t.Context(), c.scan) {
			row := view.Clone()
			must(t, errors.Join(err, checkFilled(row, row.Key)))
			got = append(got, row.Key)
		}
		equal(t, fmt.Sprintf("%+v", c.scan), got, c.want)
	}
}
