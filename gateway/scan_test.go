package gateway_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/remora-hbase/remora/gateway"
	"github.com/remora-hbase/remora/internal/thriftwire"
	t1 "github.com/remora-hbase/remora/internal/thriftwire/thrift1"
	t2 "github.com/remora-hbase/remora/internal/thriftwire/thrift2"
	"github.com/remora-hbase/remora/remoratest"
)

func TestScanOutlivesLeasesMovesAndItsConnection(t *testing.T) {
	r := start(t, gateway.Config{})
	c := r.dial()
	id := c.open(t1.Scan{})
	for i, upset := range []func(){
		func() {},
		func() {},
		func() { time.Sleep(1500 * time.Millisecond) },
		r.cluster.ExpireScanners,
		func() { r.cluster.MoveRegion("t", key(40)) },
		func() { r.cluster.SplitRegion("t", key(70)) },
		func() { c.socket.Close(); c = r.dial() },
		func() {
			// A page that fails halfway loses no row.
			fault := r.cluster.Inject(remoratest.Fault{Calls: remoratest.Scans, Exception: remoratest.AccessDenied})
			_, failure := c.fetch(id, 30)
			says(t, failure, "AccessDeniedException")
			fault.Remove()
		},
		func() {}, func() {}, func() {},
	} {
		upset()
		c.checkPage(id, 10*i, 10)
	}
	c.call("scannerClose", &thriftwire.ScannerCall{ID: id}, nil)
	says(t, c.try("scannerClose", &thriftwire.ScannerCall{ID: id}, nil), "exception 2: scanner ID is invalid")
}

// With room for one cursor, each scan loses its own whenever another is read.
func TestInterleavedScansGiveEachCellOnce(t *testing.T) {
	r := start(t, gateway.Config{MaxBuffered: 2000})
	c := r.dial()
	rapid.Check(t, func(t *rapid.T) {
		type scan struct {
			id   int32
			want []string
		}
		scans := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) *scan {
			first, n := rapid.IntRange(40, 60).Draw(t, "first"), rapid.IntRange(1, 12).Draw(t, "rows")
			width, step := rapid.IntRange(1, 4).Draw(t, "cells"), rapid.SampledFrom([]int{-1, 1}).Draw(t, "step")
			s := &scan{id: c.open(t1.Scan{Start: key(first), Stop: key(first + n*step), Reverse: step < 0, CellsPerRow: new(int32(width)), Sorted: true})}
			for i := range n {
				for cells := range slices.Chunk([]string{"a", "b", "c"}, width) {
					s.want = append(s.want, key(first+i*step)+strings.Join(cells, ""))
				}
			}
			return s
		}), 1, 3).Draw(t, "scans")
		for i := 0; len(scans) > 0; i++ {
			s, n := scans[i%len(scans)], rapid.IntRange(1, 6).Draw(t, "page")
			rows, failure := c.fetch(s.id, int32(n))
			var got []string
			for _, row := range rows {
				for _, cell := range row.Cells {
					row.Key += cell.Qualifier
				}
				got = append(got, row.Key)
			}
			if want := s.want[:min(n, len(s.want))]; failure != "" || !slices.Equal(got, want) {
				t.Fatalf("got %q %s, want %q", got, failure, want)
			}
			if s.want = s.want[len(got):]; len(got) == 0 {
				c.call("scannerClose", &thriftwire.ScannerCall{ID: s.id}, nil)
				scans = slices.DeleteFunc(scans, func(other *scan) bool { return other == s })
			}
		}
	})
	eventually(t, "all is released", func() bool { return r.metric("buffered_bytes") == "0" && r.cluster.OpenScanners() == 0 })
}

// T4.
func TestAbandonedScannersAreCapped(t *testing.T) {
	r := start(t, gateway.Config{})
	open := &t1.ScanCall{Table: "t", Scan: &t1.Scan{}}
	var (
		leakers []client
		last    int32
	)
	for range 4 {
		c := r.dial()
		for range 2500 {
			last = c.open(t1.Scan{})
		}
		says(t, c.try("scannerOpenWithScan", open, nil), "this connection has 2500 open scanners")
		leakers = append(leakers, c)
	}
	c := r.dial()
	says(t, c.try("scannerOpenWithScan", open, nil), "the limit of 10000 open scanners")
	c.checkGet()

	// Those of a client that has gone make way.
	leakers[3].socket.Close()
	eventually(t, "the client has gone", func() bool { return r.metric("connections") == "4" })
	for range 2500 {
		c.open(t1.Scan{})
	}
	_, failure := c.fetch(last, 1)
	if says(t, failure, "exception 2: scanner ID is invalid"); r.metric("scanners") != "10000" {
		t.Errorf("%s scanners are open", r.metric("scanners"))
	}
}

func TestUnusedScannersExpire(t *testing.T) {
	r := start(t, gateway.Config{ScannerIdle: 2 * time.Second})
	c := r.dial()
	id := c.open(t1.Scan{Filter: new("KeyOnlyFilter()")})
	c.checkPage(id, 0, 1)
	eventually(t, "it expires", func() bool { return r.metric("scanners") == "0" && r.cluster.OpenScanners() == 0 })
	_, failure := c.fetch(id, 1)
	says(t, failure, "scanner ID is invalid")
}

func TestScanEndsWhenItsClientHangsUp(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a socket cannot be peeked at")
	}
	r := start(t, gateway.Config{})
	c := r.dial()
	id := c.open(t1.Scan{})
	defer r.cluster.FreezeServer(r.cluster.ServerOf("t", key(0)))()
	must(t, c.Send(thriftwire.Header{Method: "scannerGet", Kind: 1}, &thriftwire.ScannerCall{ID: id}))
	c.socket.Close()
	eventually(t, "the call is cancelled", func() bool { return r.metric(`call_errors_total{method="scannerGet",type="canceled"}`) == "1" })
}

func TestCutRowsAreMarkedPartial(t *testing.T) {
	var reply t2.RowsReply
	start(t, gateway.Config{API: 2}).dial().call("getScannerResults", &t2.ScanCall{Table: "t", Scan: &t2.Scan{CellsPerRow: new(int32(2))}, Rows: new(int32(3))}, &reply)
	var got string
	for _, row := range reply.Value {
		got += fmt.Sprintln(*row.Key, len(row.Cells), row.Partial)
	}
	if want := "000 2 true\n000 1 false\n001 2 true\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
