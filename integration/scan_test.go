package integration

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/faultproxy"
	"github.com/remora-hbase/remora/internal/pb"
)

func pageSize(bytes int) option { return func(cfg *remora.Config) { cfg.ScanPageSize = bytes } }

// awkward are the bytes around which HBase's orders and our bounds can go wrong.
var awkward = []string{"\x00", " ", ",", "a", "\xff"}

// awkwardKeys returns every key of one to three awkward bytes, in order.
func awkwardKeys() []string {
	keys := slices.Clone(awkward)
	for i := 0; len(keys[i]) < 3; i++ {
		for _, b := range awkward {
			keys = append(keys, keys[i]+b)
		}
	}
	slices.Sort(keys)
	return keys
}

var awkwardSplits = []string{"\x00", "\x00\x00", " ,", ",", ",,", ",,\x00", ",a", "a", "a\xff", "a\xff\xff\xff", "\xff", "\xff\xff"}

func TestScanMatchesAModel(t *testing.T) {
	name := createTable(t, awkwardSplits...)
	keys := awkwardKeys()
	var puts []*hbase.Mutation
	for _, key := range keys {
		puts = append(puts, hbase.NewPut(key).Set("d:1", valueOf(key)).Set("d:2", nil).Set("e:3", []byte("3")))
	}
	// The smallest page cuts every row into single cells.
	tables := []*remora.Table{connect(t).Table(name), connect(t, pageSize(1)).Table(name), connect(t, pageSize(700)).Table(name)}
	_, err := tables[0].Batch(t.Context(), puts...)
	must(t, err)

	bound := rapid.OneOf(rapid.Just(""), rapid.SampledFrom(keys), rapid.SampledFrom(awkwardSplits))
	rapid.Check(t, func(t *rapid.T) {
		for range 5 {
			low, high := bound.Draw(t, "low"), bound.Draw(t, "high")
			if high != "" && low > high {
				low, high = high, low
			}
			scan := hbase.Scan{
				Start: low, Stop: high, Reverse: rapid.Bool().Draw(t, "reverse"), KeysOnly: rapid.Bool().Draw(t, "keysOnly"),
				Prefix:       rapid.OneOf(rapid.Just(""), rapid.SampledFrom(awkward), bound).Draw(t, "prefix"),
				Limit:        rapid.IntRange(0, 30).Draw(t, "limit"),
				ExcludeStart: rapid.Bool().Draw(t, "excludeStart"), IncludeStop: rapid.Bool().Draw(t, "includeStop"),
			}
			want := slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
				withLow, withHigh := !scan.ExcludeStart, scan.IncludeStop
				if scan.Reverse {
					withLow, withHigh = withHigh, withLow
				}
				outside := key < low || key == low && !withLow || high != "" && (key > high || key == high && !withHigh)
				return outside || !strings.HasPrefix(key, scan.Prefix)
			})
			if scan.Reverse {
				scan.Start, scan.Stop = high, low
				slices.Reverse(want)
			}
			checkParallel(t, tables[0], scan, want)
			if scan.Limit > 0 {
				checkPages(t, tables[0], scan, want)
				want = want[:min(len(want), scan.Limit)]
			}

			table := tables[rapid.IntRange(0, 2).Draw(t, "table")]
			rows, err := scanRows(t.Context(), table, scan)
			must(t, err)
			if rapid.Bool().Draw(t, "borrowed") {
				equal(t, "borrowed rows", borrowRows(t, table, scan), rows)
			}
			equal(t, "keys", keysOf(rows), want)
			for _, row := range rows {
				if scan.KeysOnly {
					equal(t, "cells", cellsOf(row), "")
				} else {
					equal(t, "cells", cellsOf(row), "d:1="+string(valueOf(row.Key))+" d:2= e:3=3")
				}
			}
		}
	})
}

// borrowRows returns the clones of a scan's views, and checks each view against its clone.
func borrowRows(t *rapid.T, table *remora.Table, scan hbase.Scan) (rows []hbase.Row) {
	for view, err := range table.ScanBorrowed(t.Context(), scan) {
		must(t, err)
		row := view.Clone()
		equal(t, "key", string(view.Key()), row.Key)
		equal(t, "cells", view.Len(), len(row.Cells))
		for i, c := range row.Cells {
			value, _ := view.Value(c.Column())
			equal(t, "value", value, c.Value)
			equal(t, "cell", view.Cell(i), remora.CellView{Family: []byte(c.Family), Qualifier: []byte(c.Qualifier), Timestamp: c.Timestamp, Value: c.Value})
		}
		rows = append(rows, row)
	}
	return rows
}

// checkParallel and checkPages take all the keys of a scan, whatever its limit.
func checkParallel(t *rapid.T, table *remora.Table, scan hbase.Scan, keys []string) {
	scan.Parallel = 3
	rows, err := scanRows(t.Context(), table, scan)
	must(t, err)
	count, err := table.Count(t.Context(), scan)
	must(t, err)
	want := min(len(keys), cmp.Or(scan.Limit, len(keys)))
	equal(t, "borrowed parallel rows", len(borrowRows(t, table, scan)), want)
	got := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(keysOf(rows)))), func(key string) bool { return !slices.Contains(keys, key) })
	equal(t, "parallel rows, distinct ones in range, and count", []int{len(rows), len(got), int(count)}, []int{want, want, want})
}

func checkPages(t *rapid.T, table *remora.Table, scan hbase.Scan, keys []string) {
	var got []string
	for token, more := "", true; more; more = token != "" {
		rows, next, err := table.ScanPage(t.Context(), scan, token)
		must(t, err)
		equal(t, "rows in a page", len(rows), min(scan.Limit, len(keys)-len(got)))
		got, token = append(got, keysOf(rows)...), next
		equal(t, "a token for more", token != "", len(got) < len(keys))
	}
	equal(t, "keys by pages", got, keys)
}

func TestPageTokenServesOnlyItsOwnScan(t *testing.T) {
	table := newTable(t)
	fill(t, table, numbered(0, 10, 1))
	scan := hbase.Scan{Start: "0000003", Limit: 2}
	_, token, err := table.ScanPage(t.Context(), scan, "")
	must(t, err)
	rows, _, err := connect(t).Table(table.Name()).ScanPage(t.Context(), hbase.Scan{Start: scan.Start, Limit: 3}, token)
	must(t, err)
	equal(t, "another client's page", keysOf(rows), numbered(5, 8, 1))

	refused := func(scan hbase.Scan, token string) {
		_, _, err := table.ScanPage(t.Context(), scan, token)
		wantErr(t, err, hbase.ErrInvalid)
	}
	refused(hbase.Scan{Limit: 2}, token)
	refused(hbase.Scan{Start: scan.Start, Limit: 2, Reverse: true}, token)
	refused(hbase.Scan{Start: scan.Start}, "")
	for _, bad := range []string{token[:len(token)-2], token + "A", "x", "not base64!"} {
		refused(scan, bad)
	}
}

func TestParallelScanSurvivesRegionChanges(t *testing.T) {
	table := connect(t, pageSize(4096)).Table(createTable(t, numbered(250, 2000, 250)...))
	keys := numbered(0, 2000, 1)
	fill(t, table, keys)
	changes := map[int]func(){
		10:  func() { splitRegion(t, table.Name(), keys[450]) },
		20:  func() { mergeRegions(t, table.Name(), keys[700]) },
		100: func() { moveRegion(t, table.Name(), keys[0]) },
	}
	var got []string
	for row, err := range table.Scan(t.Context(), hbase.Scan{Parallel: 3}) {
		must(t, errors.Join(err, checkFilled(row, row.Key)))
		if change := changes[len(got)]; change != nil {
			change()
		}
		got = append(got, row.Key)
	}
	equal(t, "keys", slices.Sorted(slices.Values(got)), keys)
}

func TestShortScanIsOneRequest(t *testing.T) {
	client, tap := tapped(t)
	table := client.Table(createTable(t))
	keys := numbered(0, 1000, 1)
	fill(t, table, keys)
	requests := tap.count(isScan)
	equal(t, "keys", scanKeys(t, table, hbase.Scan{Start: keys[10], Limit: 50}), keys[10:60])
	client.Close()
	equal(t, "requests", requests.Load(), since("1.4", 1, 2)) // an older server must be told to close
}

func TestScanFetchesOnePageAhead(t *testing.T) {
	client, tap := tapped(t, pageSize(4096))
	table := client.Table(createTable(t))
	fill(t, table, numbered(0, 1000, 1))
	pages := tap.count(isScan)
	for _, err := range table.Scan(t.Context(), hbase.Scan{}) {
		must(t, err)
		eventually(t, func() error {
			if n := pages.Load(); n < 2 {
				return fmt.Errorf("%d pages were fetched while the first row was held", n)
			}
			return nil
		})
		time.Sleep(50 * time.Millisecond)
		equal(t, "pages fetched", pages.Load(), 2)
		break
	}
}

// S1, at every page in turn, so the last of each region too.
func TestScanSurvivesAnyLostPage(t *testing.T) {
	name := createTable(t, "0000100")
	keys := numbered(0, 200, 1)
	fill(t, connect(t).Table(name), keys)
	throw := func(class string) faultproxy.Hook {
		return func(e *faultproxy.Exchange) faultproxy.Verdict {
			e.Throw(class)
			return faultproxy.Forward
		}
	}
	for fault, hook := range map[string]faultproxy.Hook{
		"socket cut":      cut,
		"unknown scanner": throw("org.apache.hadoop.hbase.UnknownScannerException"),
		"server stopping": throw("org.apache.hadoop.hbase.regionserver.RegionServerStoppedException"),
		"short cell block": func(e *faultproxy.Exchange) faultproxy.Verdict {
			e.Cells = e.Cells[:len(e.Cells)/2]
			return faultproxy.Forward
		},
		"empty reply": func(e *faultproxy.Exchange) faultproxy.Verdict {
			e.Result, e.Cells = nil, nil
			return faultproxy.Forward
		},
	} {
		client, tap := tapped(t, pageSize(4096))
		for _, reverse := range []bool{false, true} {
			want := slices.Clone(keys)
			if reverse {
				slices.Reverse(want)
			}
			for page := 1; ; page++ {
				pages := tap.onNth(page, isScan, hook)
				equal(t, fmt.Sprintf("keys, with %s at page %d", fault, page), scanKeys(t, client.Table(name), hbase.Scan{Reverse: reverse}), want)
				if int(pages.Load()) < page {
					if page < 5 {
						t.Fatalf("the scan had only %d pages", page-1)
					}
					break
				}
			}
		}
	}
}

func TestScanSurvivesASwallowedPage(t *testing.T) {
	client, tap := tapped(t, pageSize(4096), func(cfg *remora.Config) { cfg.RPCTimeout = time.Second })
	table := client.Table(createTable(t))
	keys := numbered(0, 200, 1)
	fill(t, table, keys)
	tap.onNth(3, isScan, lose)
	equal(t, "keys", scanKeys(t, table, hbase.Scan{}), keys)
}

// S2.
func TestWideRowSurvivesAMove(t *testing.T) {
	client, tap := tapped(t, pageSize(4096))
	table := client.Table(createTable(t))
	wide := hbase.NewPut("m")
	for _, qualifier := range numbered(0, 10000, 1) {
		wide.Set("d:"+qualifier, valueOf(qualifier))
	}
	must(t, table.Apply(t.Context(), wide))
	fill(t, table, []string{"a", "z"})

	midRow, moved := make(chan struct{}), make(chan struct{})
	tap.onNth(20, isScan, func(*faultproxy.Exchange) faultproxy.Verdict {
		close(midRow)
		<-moved
		return faultproxy.Forward
	})
	var rows []hbase.Row
	done := make(chan error, 1)
	go func() {
		var err error
		rows, err = scanRows(t.Context(), table, hbase.Scan{})
		done <- err
	}()
	func() {
		defer close(moved)
		<-midRow
		moveRegion(t, table.Name(), "m")
	}()
	must(t, <-done)
	equal(t, "keys", keysOf(rows), []string{"a", "m", "z"})
	equal(t, "cells", len(rows[1].Cells), len(wide.Edits))
	for i, c := range rows[1].Cells {
		if c.Column() != wide.Edits[i].Column || !bytes.Equal(c.Value, wide.Edits[i].Value) {
			t.Fatalf("cell %d is %s=%s", i, c.Column(), c.Value)
		}
	}

	small := connect(t, pageSize(4096), func(cfg *remora.Config) { cfg.MaxReplySize = 64 << 10 }).Table(table.Name())
	rows, err := scanRows(t.Context(), small, hbase.Scan{})
	wantErr(t, err, hbase.ErrTooLarge)
	equal(t, "keys before a row that is too large", keysOf(rows), []string{"a"})
}

// Every row is overwritten, and then the old versions are flushed away, while
// the scan is stopped. The merge leaves out the split's daughters, which HBase will not
// merge while a scanner holds their parent's files.
func TestScanSurvivesRegionChanges(t *testing.T) {
	table := connect(t, pageSize(4096)).Table(createTable(t, "0000500", "0000750"))
	keys := numbered(0, 1000, 1)
	fill(t, table, keys)
	changes := map[int]func(){
		50: func() {
			for range 3 {
				fill(t, table, keys)
			}
			moveRegion(t, table.Name(), keys[50])
		},
		200: func() { splitRegion(t, table.Name(), keys[350]) },
		600: func() { mergeRegions(t, table.Name(), keys[600]) },
	}
	var got []string
	for row, err := range table.Scan(t.Context(), hbase.Scan{}) {
		must(t, err)
		if change := changes[len(got)]; change != nil {
			change()
		}
		got = append(got, row.Key)
	}
	equal(t, "keys", got, keys)
}

// S3. The consumer pauses inside a region, and where the next has been opened ahead.
func TestSlowConsumerKeepsItsScanner(t *testing.T) {
	name := createTable(t, "0000002")
	keys := numbered(0, 300, 1)
	fill(t, connect(t).Table(name), keys)
	together(t, 4, func(i int) error {
		pauseAt, renewable := []int{1, 3}[i%2], i < 2
		client, tap := tapped(t, pageSize(4096), func(cfg *remora.Config) { cfg.Timeout = scannerLease })
		var reopened atomic.Bool
		tap.SetHook(func(e *faultproxy.Exchange) faultproxy.Verdict {
			var request pb.ScanRequest
			if strings.HasSuffix(e.Exception.GetExceptionClassName(), "UnknownScannerException") {
				reopened.Store(true)
			} else if isScan(e) && proto.Unmarshal(e.Param, &request) == nil && request.GetRenew() && !renewable {
				e.Throw("org.apache.hadoop.hbase.regionserver.LeaseException") // which ends the renewals
			}
			return faultproxy.Forward
		})
		var got []string
		for row, err := range client.Table(name).Scan(t.Context(), hbase.Scan{}) {
			if err != nil {
				return err
			}
			if got = append(got, row.Key); len(got) == pauseAt {
				time.Sleep(2 * scannerLease)
			}
		}
		if !slices.Equal(got, keys) || reopened.Load() == renewable {
			return fmt.Errorf("renewable %t, pausing at row %d: %d rows, and the lease expired: %t", renewable, pauseAt, len(got), reopened.Load())
		}
		return nil
	})
}

// S4.
func TestScanGivesUpOnAServerThatForgetsEveryScanner(t *testing.T) {
	client, tap := tapped(t, pageSize(1), func(cfg *remora.Config) { cfg.Attempts = 5 })
	table := client.Table(createTable(t))
	must(t, table.Put(t.Context(), "r", values(sampleRow)))
	tap.SetHook(func(e *faultproxy.Exchange) faultproxy.Verdict {
		if isScan(e) && !bytes.Contains(e.Param, []byte(table.Name()+",")) {
			e.Throw("org.apache.hadoop.hbase.UnknownScannerException")
		}
		return faultproxy.Forward
	})
	rows, err := scanRows(t.Context(), table, hbase.Scan{})
	if len(rows) != 0 || details(t, err).Attempts != 5 || !strings.Contains(err.Error(), "UnknownScannerException") {
		t.Errorf("got %d rows and %v", len(rows), err)
	}
}

// H12.
func TestExpiredScanIsNeverACleanEnd(t *testing.T) {
	client, tap := tapped(t, pageSize(4096))
	table := client.Table(createTable(t))
	fill(t, table, numbered(0, 500, 1))

	tap.onNth(3, isScan, lose)
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	_, err := scanRows(ctx, table, hbase.Scan{})
	wantErr(t, err, context.DeadlineExceeded)

	ctx, cancel = context.WithCancel(t.Context())
	defer cancel()
	var errs []error
	for _, err := range table.Scan(ctx, hbase.Scan{}) {
		cancel()
		errs = append(errs, err)
	}
	equal(t, "yields", len(errs), 2)
	wantErr(t, errs[1], context.Canceled)
}
