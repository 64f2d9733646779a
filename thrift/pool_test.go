package thrift_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/thrift"
)

// opaque hides a socket from the pool's peek, as on Windows or through a tunnel.
type opaque struct{ net.Conn }

// T1.
func TestIdleSocketsCostNoCall(t *testing.T) {
	onBothAPIs(t, func(t *testing.T, r rig) {
		r.idle.Store(int64(400 * time.Millisecond))
		for round, hidden := range []bool{false, true} {
			for i, call := range []func(*remora.Table){
				func(table *remora.Table) { checkGet(t, table, 7) },
				func(table *remora.Table) { must(t, table.Put(t.Context(), "new", hbase.Values{"d:v": nil})) },
				func(table *remora.Table) { checkScan(t, table, func(int) {}) },
				func(table *remora.Table) {
					if n, err := table.Increment(t.Context(), "new", "d:n", 1); err != nil || n != int64(round+1) {
						t.Errorf("the counter is %d, %v", n, err)
					}
				},
			} {
				cfg := remora.Config{Thrift: remora.ThriftConfig{Servers: []string{r.addr}, API: r.api}, Attempts: 1}
				if hidden {
					cfg.Dial = func(ctx context.Context, network, addr string) (net.Conn, error) {
						conn, err := new(net.Dialer).DialContext(ctx, network, addr)
						return opaque{conn}, err
					}
				}
				client, err := thrift.ConnectConfig(t.Context(), cfg)
				must(t, err)
				eventually(t, "the server closes the socket", func() bool { return int(r.timedOut.Load()) > 4*round+i })
				call(client.Table("t"))
				client.Close()
			}
		}
	})
}

func TestPoolLearnsTheIdleLimit(t *testing.T) {
	onBothAPIs(t, func(t *testing.T, r rig) {
		r.idle.Store(int64(2 * time.Second))
		client := r.connect("")
		eventually(t, "the pool sees the socket close", func() bool { return client.State().Servers[0].Sockets == 0 })
		// The server now keeps sockets for ever, so only the pool can close the next.
		r.idle.Store(0)
		checkGet(t, client.Table("t"), 1)
		eventually(t, "the pool retires the socket", func() bool { return r.open.Load() == 0 })
	})
}

func TestIdleLimitAndLifetime(t *testing.T) {
	onBothAPIs(t, func(t *testing.T, r rig) {
		r.connect("?pool_idle=50ms")
		eventually(t, "the idle socket is closed", func() bool { return r.open.Load() == 0 })
		table := r.connect("?pool_lifetime=50ms").Table("t")
		eventually(t, "the busy socket is replaced", func() bool {
			checkGet(t, table, 1)
			return r.dials.Load() > 3
		})
	})
}

// T2.
func TestScanResumesInAPoolOfOne(t *testing.T) {
	onBothAPIs(t, func(t *testing.T, r rig) {
		client := r.connect("?pool_size=1&scan_page_size=1000")
		table := client.Table("t")
		checkScan(t, table, func(i int) {
			if checkGet(t, table, i); i%100 == 50 {
				r.onNext(fetches, hangUp)
			}
		})
		checkGet(t, table, 0)
		if r.dials.Load() < 3 {
			t.Errorf("only %d sockets were dialled", r.dials.Load())
		}
		eventually(t, "all is released", func() bool { return client.State().Servers[0].Scanners == 0 && r.open.Load() == 1 })
	})
}

func TestScansAndCallsShareFewSockets(t *testing.T) {
	onBothAPIs(t, func(t *testing.T, r rig) {
		table := r.connect("?pool_size=2&scan_page_size=1000").Table("t")
		var callers sync.WaitGroup
		for range 8 {
			callers.Go(func() { checkScan(t, table, func(i int) { checkGet(t, table, i) }) })
		}
		callers.Wait()
		eventually(t, "each scanner is closed", func() bool { return r.count("scannerClose closeScanner") == 8 })
		if opened := r.count("scannerOpenWithScan openScanner"); r.dials.Load() != 2 || opened != 8 {
			t.Errorf("8 scans took %d sockets and %d scanners", r.dials.Load(), opened)
		}
	})
}

// T3.
func TestLateReplyIsNeverTakenForTheNext(t *testing.T) {
	onBothAPIs(t, func(t *testing.T, r rig) {
		table := r.connect("?pool_size=1").Table("t")
		ctx, cancel := context.WithCancel(t.Context())
		gaveUp := make(chan struct{})
		r.onNext(gets, func(net.Conn) { cancel(); <-gaveUp })
		if _, err := table.Get(ctx, key(1)); !errors.Is(err, context.Canceled) {
			t.Errorf("the cancelled get gave %v", err)
		}
		close(gaveUp)
		checkGet(t, table, 2)

		late := make(chan struct{})
		r.onNext(gets, func(net.Conn) { <-late })
		ctx, cancel = context.WithTimeout(t.Context(), 300*time.Millisecond)
		defer cancel()
		if _, err := table.Get(ctx, key(3)); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the slow get gave %v", err)
		}
		close(late)
		checkGet(t, table, 4)
	})
}

func TestOnlySafeCallsAreResent(t *testing.T) {
	onBothAPIs(t, func(t *testing.T, r rig) {
		client, ctx := r.connect(""), t.Context()
		table := client.Table("t")
		r.onNext(gets, hangUp)
		checkGet(t, table, 1)
		r.onNext(puts, hangUp)
		must(t, table.Put(ctx, "r", hbase.Values{"d:v": nil}))
		if r.count(gets) != 2 || r.count(puts) != 2 {
			t.Errorf("the calls were %v", r.calls)
		}

		for methods, call := range map[string]func() error{
			increments: func() error { return table.Apply(ctx, hbase.NewIncrement("r").Add("d:n", 1)) },
			"append":   func() error { return table.Apply(ctx, hbase.NewAppend("r").Set("d:s", []byte("x"))) },
			"checkAndPut": func() error {
				_, err := table.CheckAndMutate(ctx, hbase.IfAbsent("d:c"), hbase.NewPut("r").Set("d:c", []byte("x")))
				return err
			},
			"createTable": func() error {
				return admin.New(client).CreateTable(ctx, hbase.TableSchema{Name: "u", Families: []hbase.Family{{Name: "d"}}})
			},
		} {
			r.onNext(methods, hangUp)
			if err := call(); !errors.Is(err, hbase.ErrOutcomeUnknown) || r.count(methods) != 1 {
				t.Errorf("%s was sent %d times, and gave %v", methods, r.count(methods), err)
			}
		}
	})
}

func TestWaitForASocketIsBounded(t *testing.T) {
	onBothAPIs(t, func(t *testing.T, r rig) {
		client := r.connect("?pool_size=1&pool_wait=20ms")
		table := client.Table("t")
		r.onNext(gets, func(net.Conn) {
			err := table.Put(t.Context(), "r", hbase.Values{"d:v": nil})
			if !errors.Is(err, hbase.ErrOverloaded) || errors.Is(err, hbase.ErrOutcomeUnknown) || !strings.Contains(err.Error(), "pool_size") {
				t.Errorf("the put gave %v", err)
			}
			client.Close()
		})
		for range 2 {
			if _, err := table.Get(t.Context(), key(1)); !errors.Is(err, hbase.ErrClosed) {
				t.Errorf("a get across Close gave %v", err)
			}
		}
	})
}

func TestCallsSpreadOverTheServersThatAnswer(t *testing.T) {
	onBothAPIs(t, func(t *testing.T, r rig) {
		second, silent := newServer(t, r.cluster, r.api), listen(t)
		table := r.connect("," + second.addr + "," + silent.Addr().String() + "?connect_timeout=1m").Table("t")
		both := func() bool {
			before := [2]int{r.count(gets), second.count(gets)}
			for i := range 10 {
				checkGet(t, table, i)
			}
			return r.count(gets) == before[0]+5 && second.count(gets) == before[1]+5
		}
		eventually(t, "both share the calls", both)
		checkScan(t, table, func(i int) {
			r.down.Store(i == 100)
			second.down.Store(i == 200)
			checkGet(t, table, i)
			checkGet(t, table, i)
		})
		eventually(t, "both share the calls again", both)
	})
}

func TestWrongServersAreExplained(t *testing.T) {
	onBothAPIs(t, func(t *testing.T, r rig) {
		web := httptest.NewServer(http.NotFoundHandler())
		defer web.Close()
		for url, want := range map[string]string{
			schemes[3-r.api] + r.addr:                     "its URL begins " + schemes[r.api],
			schemes[r.api] + web.Listener.Addr().String(): "check that this is a Thrift server's port",
			schemes[r.api] + r.cluster.Addr():             "check that this is a Thrift server's port",
			schemes[r.api] + r.addr + "?kerberos=true":    "has no login",
		} {
			if !strings.Contains(url, "?") {
				url += "?timeout=3s"
			}
			if _, err := thrift.Connect(t.Context(), url); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s gave %v, which does not say %q", url, err, want)
			}
		}
		if _, err := remora.Connect(t.Context(), schemes[r.api]+r.addr); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("without this package, got %v", err)
		}
	})
}

func TestRefusedTruncateLeavesTheTableInService(t *testing.T) {
	onBothAPIs(t, func(t *testing.T, r rig) {
		client := r.connect("")
		err := admin.New(client).TruncateTable(t.Context(), "t")
		found, failed := client.Table("t").Exists(t.Context(), key(1))
		if failed != nil || found != (r.api == 1) || errors.Is(err, errors.ErrUnsupported) != (r.api == 1) {
			t.Errorf("truncating gave %v, and then a get %t, %v", err, found, failed)
		}
	})
}
