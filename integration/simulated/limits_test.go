//go:build !race

package simulated

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/remoratest"
)

func TestCapsRefuseAtOnce(t *testing.T) {
	for setting, call := range map[string]call{
		"max_calls=10": get, "max_server_calls=10": put, "max_scanners=10": scan, "max_server_scanners=10": scan,
		"max_bytes=370": put, "max_server_bytes=370": put,
	} {
		t.Run(setting, func(t *testing.T) {
			simulate(t, func(w *world) {
				table := w.connect(setting).Table("t")
				w.Inject(remoratest.Fault{Delay: 100 * time.Millisecond})
				for range 2 { // what was counted is given back
					var c tally
					for range 50 {
						c.start(func() error { return call(table, w.far) })
					}
					synctest.Wait()
					name, _, _ := strings.Cut(setting, "=")
					if err := call(table, w.far); !errors.Is(err, hbase.ErrOverloaded) || !strings.Contains(err.Error(), name) {
						w.Errorf("got %v, want an error that names %s", err, name)
					}
					if strings.Contains(name, "server") {
						w.want(call(table, w.near), nil)
					}
					if c.Wait(); c.ok.Load() != 10 || c.shed.Load() != 40 {
						w.Errorf("%v", &c)
					}
				}
			})
		})
	}
}

func TestRetriesShareABudget(t *testing.T) {
	simulate(t, func(w *world) {
		table := w.connect("timeout=10s&merge=false").Table("t")
		requests := w.Inject(remoratest.Fault{Exception: remoratest.CallQueueTooBig})
		var c tally
		for range 5000 {
			c.Go(func() {
				w.takes(10*time.Second, 10100*time.Millisecond, hbase.ErrServerBusy, func() error { return get(table, w.far) })
			})
		}
		// By themselves the calls would make 18 attempts each.
		if c.Wait(); requests.Matched() > 5000+1000+500*10 {
			w.Errorf("5000 calls made %d requests", requests.Matched())
		}
	})
}

func TestEachSettingBoundsItsOwnStep(t *testing.T) {
	const s = time.Second
	swallow := func(w *world) { w.Inject(remoratest.Fault{LoseReply: true}) }
	slowMeta := func(w *world) {
		w.MoveRegion("t", w.far)
		w.Inject(remoratest.Fault{Table: "hbase:meta", LoseReply: true})
	}
	hang := func(zooKeeper bool) func(*world) {
		return func(w *world) {
			w.unreachable.Store(new(func(addr string) bool { return (addr == w.Addr()) == zooKeeper }))
			if w.CloseConnections(); zooKeeper {
				w.MoveRegion("hbase:meta", "r")
				w.MoveRegion("t", w.far)
			}
			time.Sleep(s)
		}
	}
	busy := func(w *world) { w.Inject(remoratest.Fault{Exception: remoratest.RegionTooBusy}) }
	for _, c := range []struct {
		query       string
		fault       func(*world)
		call        call
		least, most time.Duration
	}{
		{"", swallow, get, 30 * s, 30 * s},
		{"hbase.client.operation.timeout=7000", swallow, scan, 7 * s, 7 * s},
		{"timeout=7s&read_timeout=1h", swallow, get, 7 * s, 7 * s},
		{"hbase.rpc.timeout=2000&hbase.client.retries.number=1", swallow, put, 4 * s, 4 * s},
		{"hbase.rpc.read.timeout=3000&write_timeout=5s&retries=0", swallow, get, 3 * s, 3 * s},
		{"read_timeout=3s&hbase.rpc.write.timeout=5000&attempts=1", swallow, put, 5 * s, 5 * s},
		{"hbase.regionserver.lease.period=4000&attempts=1", swallow, scan, 4 * s, 4 * s},
		{"hbase.regionserver.lease.period=4000&hbase.client.scanner.timeout.period=6000&attempts=1", swallow, scan, 6 * s, 6 * s},
		{"hbase.client.meta.operation.timeout=5000", slowMeta, get, 5 * s, 5 * s},
		{"meta_timeout=5s&meta_read_timeout=1s", slowMeta, scan, 5 * s, 5 * s},
		{"hbase.client.meta.read.rpc.timeout=2000&attempts=2", slowMeta, put, 2 * s, 2 * s},
		{"ipc.socket.timeout=2000&attempts=1", hang(false), get, 2 * s, 2 * s},
		{"connect_timeout=2s&hbase.ipc.client.connect.max.retries=2&pause=1s&attempts=1", hang(false), get, 8 * s, 8 * s},
		{"zookeeper.session.timeout=2000&zookeeper.recovery.retry=2&zookeeper.recovery.retry.intervalmill=1000", hang(true), get, 5 * s, 8 * s},
		{"hbase.client.pause=1000&attempts=3", busy, get, 1500 * time.Millisecond, 3 * s},
		{"hbase.client.pause.cqtbe=4000&attempts=2", busy, put, 2 * s, 4 * s},
	} {
		t.Run(c.query, func(t *testing.T) {
			simulate(t, func(w *world) {
				table := w.connect(c.query).Table("t")
				c.fault(w)
				start := time.Now()
				err := c.call(table, w.far)
				if d := time.Since(start); err == nil || d < c.least || d > c.most+100*time.Millisecond {
					w.Errorf("got %v after %v, want a failure after %v to %v", err, d, c.least, c.most)
				}
			})
		})
	}
}

// H9.
func TestOneCancellationFailsNobodyElse(t *testing.T) {
	simulate(t, func(w *world) {
		client, err := w.dial("")
		w.want(err, nil)
		lookups := w.Inject(remoratest.Fault{Table: "hbase:meta", Delay: 2 * time.Second})
		var c tally
		c.Go(func() {
			ctx, cancel := context.WithTimeout(background, time.Second)
			defer cancel()
			w.takes(time.Second, time.Second, context.DeadlineExceeded, func() error { return client.Table("t").Delete(ctx, w.far) })
		})
		synctest.Wait()
		w.takes(2*time.Second, 2*time.Second, nil, func() error { return get(client.Table("t"), w.far) })
		if c.Wait(); lookups.Matched() != 1 {
			w.Errorf("%d lookups", lookups.Matched())
		}
	})
}

// H8.
func TestSlowMetaIsLearnedFrom(t *testing.T) {
	simulate(t, func(w *world) {
		var keys []string
		for i := range 10_000 {
			keys = append(keys, fmt.Sprintf("%05d", i))
		}
		w.CreateTableFrom(hbase.TableSchema{Name: "wide", Families: []hbase.Family{{Name: "d"}}}, keys[1:]...)
		table := w.connect("timeout=1s").Table("wide")
		w.Inject(remoratest.Fault{Table: "hbase:meta", Delay: 50 * time.Millisecond})
		var outcomes []bool
		for range 4 {
			_, err := table.GetMany(background, keys)
			outcomes = append(outcomes, err == nil)
		}
		if outcomes[0] || !outcomes[3] {
			w.Errorf("the calls passed: %v", outcomes)
		}
	})
}

// H10.
func TestDroppedTablesLeaveNothingBehind(t *testing.T) {
	simulate(t, func(w *world) {
		client := w.connect("")
		a := admin.New(client)
		cycles := func(first, n int) (goroutines, open int) {
			for i := range n {
				name := fmt.Sprint("cycle", first+i)
				w.want(a.CreateTable(background, hbase.TableSchema{Name: name, Families: []hbase.Family{{Name: "d"}}}, "m"), nil)
				w.want(errors.Join(put(client.Table(name), "a"), scan(client.Table(name), "a"), a.DropTable(background, name)), nil)
			}
			time.Sleep(time.Minute + 100*time.Millisecond)
			for _, s := range w.sockets {
				if !s.closed.Load() {
					open++
				}
			}
			return runtime.NumGoroutine(), open
		}
		goroutines, open := cycles(0, 10)
		if g, o := cycles(10, 1000); g > goroutines || o > open {
			w.Errorf("%d goroutines and %d sockets became %d and %d", goroutines, open, g, o)
		}
		// A table that was still cached would be asked for at its old server.
		requests := w.Inject(remoratest.Fault{})
		err := get(client.Table("cycle500"), "a")
		if e, _ := errors.AsType[*hbase.OpError](err); !errors.Is(err, hbase.ErrTableNotFound) || e.Attempts != 1 || requests.Matched() != 0 {
			w.Errorf("a dropped table gave %v", err)
		}
	})
}
