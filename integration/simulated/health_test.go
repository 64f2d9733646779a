//go:build !race

package simulated

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/remoratest"
)

type call = func(*remora.Table, string) error

func TestShortPauseFailsNothing(t *testing.T) {
	eachCall(t, func(w *world, call call) {
		table := w.connect("").Table("t")
		var c tally
		time.AfterFunc(time.Second, func() { time.AfterFunc(3*time.Second, w.FreezeServer(w.farServer)) })
		c.steadily(200, 4100*time.Millisecond, func() error { return call(table, w.far) })
		if synctest.Wait(); c.ok.Load() != 820 {
			w.Errorf("just after the pause: %v", &c)
		}
		c.Wait()
	})
}

func TestFrozenServerHoldsFewCalls(t *testing.T) {
	eachCall(t, func(w *world, call call) {
		table := w.connect("timeout=10s").Table("t")
		far := func() error { return call(table, w.far) }
		var c tally
		thaw := w.FreezeServer(w.farServer)
		c.steadily(1000, 5*time.Second, far)
		if synctest.Wait(); c.running.Load() != 1500 || c.shed.Load() != 3500 {
			w.Errorf("after 5 s: %v", &c)
		}
		c.steadily(200, 30*time.Second, far)
		if synctest.Wait(); c.running.Load() > 1000 {
			w.Errorf("after 35 s: %v", &c)
		}
		w.takes(0, 0, nil, func() error { return call(table, w.near) })

		thaw()
		w.takes(0, time.Second, nil, func() error { c.Wait(); return far() })
	})
}

// Those of the first second are out, and a thousand more wait.
func TestAThousandCallsCanWait(t *testing.T) {
	eachCall(t, func(w *world, call call) {
		table := w.connect("timeout=10s").Table("t")
		var c tally
		thaw := w.FreezeServer(w.farServer)
		c.steadily(200, 8*time.Second, func() error { return call(table, w.far) })
		if synctest.Wait(); c.running.Load() < 1200 || c.running.Load() > 1260 {
			w.Errorf("after 8 s: %v", &c)
		}
		thaw()
		c.Wait()
	})
}

// H5.
func TestHeldCallsFollowTheirRegion(t *testing.T) {
	eachCall(t, func(w *world, call call) {
		table := w.connect("").Table("t")
		defer w.FreezeServer(w.farServer)()
		var first tally
		first.start(func() error { return call(table, w.far) })
		time.Sleep(2 * time.Second)
		time.AfterFunc(5*time.Second, func() { w.MoveRegion("t", w.far) })
		w.takes(5*time.Second, 5500*time.Millisecond, nil, func() error { return call(table, w.far) })
		if first.Wait(); first.ok.Load() != 1 {
			w.Errorf("the call that was sent: %v", &first)
		}
	})
}

func TestBatchServesHealthyServersFirst(t *testing.T) {
	simulate(t, func(w *world) {
		table := w.connect("timeout=2s").Table("t")
		defer w.FreezeServer(w.farServer)()
		w.want(get(table, w.far), context.DeadlineExceeded)
		results, _ := table.Batch(background, hbase.NewDelete(w.far), hbase.NewDelete(w.near))
		w.want(results[0].Err, context.DeadlineExceeded)
		w.want(results[1].Err, nil)
		if results[0].Err.(*hbase.OpError).OutcomeUnknown { //nolint:errorlint // never wrapped
			w.Error("a write that was held back may not have been applied")
		}
	})
}

func TestWaitingCallsWakeWhenTheRegionReopens(t *testing.T) {
	eachCall(t, func(w *world, call call) {
		table := w.connect("pause=20s&timeout=5m").Table("t")
		w.StopServer(0)
		w.StopServer(1)
		time.AfterFunc(3*time.Second, func() { w.StartServer(w.nearServer) })
		w.takes(3*time.Second, 3500*time.Millisecond, nil, func() error { return call(table, w.far) })
	})
}

func TestWaitingCallsDoNotFloodMeta(t *testing.T) {
	simulate(t, func(w *world) {
		table := w.connect("timeout=10s").Table("t")
		w.Inject(remoratest.Fault{Table: "t", Exception: remoratest.NotServingRegion})
		lookups := w.Inject(remoratest.Fault{Table: "hbase:meta"})
		var c tally
		for range 2000 {
			c.start(func() error { return get(table, w.far) })
		}
		if c.Wait(); lookups.Matched() > 60 {
			w.Errorf("10 s of waiting made %d meta scans", lookups.Matched())
		}
	})
}

func TestFrozenMetaSparesOtherServers(t *testing.T) {
	eachCall(t, func(w *world, call call) {
		table := w.connect("").Table("t")
		defer w.FreezeServer(w.nearServer)()
		w.Inject(remoratest.Fault{Times: 1, CutConnection: true})
		w.takes(0, 500*time.Millisecond, nil, func() error { return call(table, w.far) })
	})
}

func TestLookupsFollowMetaFromAFrozenServer(t *testing.T) {
	simulate(t, func(w *world) {
		client, err := w.dial("")
		w.want(err, nil)
		defer w.FreezeServer(w.nearServer)()
		time.AfterFunc(3*time.Second, func() { w.MoveRegion("hbase:meta", "r") })
		w.takes(3*time.Second, 3500*time.Millisecond, nil, func() error { return get(client.Table("t"), w.far) })
	})
}

func TestHalfOpenSocketsAreReplaced(t *testing.T) {
	eachCall(t, func(w *world, call call) {
		table := w.connect("").Table("t")
		far := func() error { return call(table, w.far) }
		w.want(far(), nil)
		w.forgetSockets()
		time.Sleep(12 * time.Second)
		w.takes(0, 0, nil, far)

		// One that dies in use costs far less than the RPC timeout.
		w.forgetSockets()
		w.takes(0, 5*time.Second, nil, far)
	})
}

func TestHealthyIdleSocketsStayOpen(t *testing.T) {
	eachCall(t, func(w *world, call call) {
		table := w.connect("").Table("t")
		dials := len(w.sockets)
		time.Sleep(10 * time.Minute)
		if w.want(call(table, w.far), nil); len(w.sockets) != dials {
			w.Errorf("%d dials became %d", dials, len(w.sockets))
		}
	})
}

// H6.
func TestSlowPageDelaysOnlyItsScan(t *testing.T) {
	simulate(t, func(w *world) {
		table := w.connect("").Table("t")
		w.Inject(remoratest.Fault{Calls: remoratest.Scans, Times: 1, Delay: 14 * time.Second})
		var slow tally
		slow.Go(func() { w.takes(14*time.Second, 14*time.Second, nil, func() error { return scan(table, w.far) }) })
		for range 4 {
			time.Sleep(3 * time.Second)
			w.takes(0, 0, nil, func() error { return get(table, w.far) })
			w.takes(0, 0, nil, func() error { return scan(table, w.far) })
		}
		slow.Wait()
	})
}

// H4.
func TestCallsFollowWholesaleRegionChanges(t *testing.T) {
	simulate(t, func(w *world) {
		var keys []string
		for i := range 256 {
			keys = append(keys, fmt.Sprintf("%03d", i))
		}
		w.CreateTableFrom(hbase.TableSchema{Name: "many", Families: []hbase.Family{{Name: "d"}}}, keys[1:]...)
		table := w.connect("").Table("many")
		var c tally
		change := func(do func(table, key string), key string) {
			do("many", key)
			for range 4 {
				key := keys[rand.N(len(keys))]
				c.Go(func() {
					w.takes(0, time.Second, nil, func() error { return errors.Join(put(table, key), get(table, key), scan(table, key)) })
				})
			}
			time.Sleep(time.Millisecond)
		}
		for _, phase := range []func(i int){
			func(i int) { change(w.MergeRegions, keys[i/8*8]) },
			func(i int) { change(w.SplitRegion, keys[i]) },
			func(i int) { change(w.MoveRegion, keys[i*37%256]) },
		} {
			for i := range keys {
				if i%8 != 0 {
					phase(i)
				}
			}
		}
		c.Wait()
	})
}
