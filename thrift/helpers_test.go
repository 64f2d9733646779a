package thrift_test

import (
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/gateway"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/remoratest"
	"github.com/remora-hbase/remora/thrift"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func listen(t *testing.T) net.Listener {
	t.Helper()
	l, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { l.Close() })
	return l
}

// A server is a gateway to table t behind a proxy, which can misbehave.
type server struct {
	addr string
	// direct is the table, apart from Thrift.
	direct *remora.Table
	// idle, unless it is zero, is how long it keeps an idle socket.
	idle atomic.Int64
	// down makes it hang up on everyone.
	down atomic.Bool
	// open counts its sockets, dials all that there have been, and timedOut those that it
	// closed for being idle.
	open, dials, timedOut atomic.Int32

	mu    sync.Mutex
	calls []string
	// next is done, once, between running a call that has its method and answering it.
	method string
	next   func(client net.Conn)
}

func newServer(t *testing.T, cluster *remoratest.Cluster, api int) *server {
	t.Helper()
	g, err := gateway.New(cluster.Client(), gateway.Config{API: api})
	must(t, err)
	t.Cleanup(g.Close)
	back, front := listen(t), listen(t)
	go g.Serve(back) //nolint:errcheck // Close ends it
	s := &server{addr: front.Addr().String(), direct: cluster.Client().Table("t")}
	go func() {
		for client, err := front.Accept(); err == nil; client, err = front.Accept() {
			s.dials.Add(1)
			s.open.Add(1)
			go func() {
				defer s.open.Add(-1)
				defer client.Close()
				if behind, err := new(net.Dialer).DialContext(t.Context(), "tcp", back.Addr().String()); err == nil {
					defer behind.Close()
					s.relay(client, behind)
				}
			}()
		}
	}()
	return s
}

// relay takes each read for a whole message, as the tests' small ones are.
func (s *server) relay(client, behind net.Conn) {
	for buffer := make([]byte, 1<<20); ; {
		if idle := time.Duration(s.idle.Load()); idle > 0 {
			_ = client.SetReadDeadline(time.Now().Add(idle))
		}
		n, err := client.Read(buffer)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			s.timedOut.Add(1)
		}
		if err != nil || s.down.Load() {
			return
		}
		method := string(buffer[8 : 8+buffer[7]])
		if _, err = behind.Write(buffer[:n]); err == nil {
			n, err = behind.Read(buffer)
		}
		s.mu.Lock()
		var fault func(net.Conn)
		if s.calls = append(s.calls, method); strings.Contains(s.method, " "+method+" ") {
			fault, s.method = s.next, ""
		}
		s.mu.Unlock()
		if fault != nil {
			fault(client)
		}
		if _, failed := client.Write(buffer[:n]); err != nil || failed != nil {
			return
		}
	}
}

// onNext sets a fault for the next call of any of the methods.
func (s *server) onNext(methods string, fault func(client net.Conn)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.method, s.next = " "+methods+" ", fault
}

func (s *server) count(methods string) (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, call := range s.calls {
		if slices.Contains(strings.Fields(methods), call) {
			n++
		}
	}
	return n
}

func hangUp(client net.Conn) { client.Close() }

// Each API's names for a call.
const (
	gets       = "getRowWithColumnsTs get"
	puts       = "mutateRowTs put"
	increments = "atomicIncrement increment"
	fetches    = "scannerGetList getScannerRows"
)

var schemes = map[int]string{1: "hbase+thrift://", 2: "hbase+thrift2://"}

// A rig is a cluster with rows 000 to 299 in table t, and one server.
type rig struct {
	*server
	t       *testing.T
	cluster *remoratest.Cluster
	api     int
}

const rows = 300

func key(i int) string { return fmt.Sprintf("%03d", i) }

func onBothAPIs(t *testing.T, test func(*testing.T, rig)) {
	for api := 1; api <= 2; api++ {
		t.Run(fmt.Sprint("Thrift", api), func(t *testing.T) {
			t.Parallel()
			cluster := remoratest.Start(t, remoratest.Config{})
			table := cluster.CreateTable("t", "d")
			for i := range rows {
				must(t, table.Put(t.Context(), key(i), hbase.Values{"d:v": []byte(key(i))}))
			}
			test(t, rig{newServer(t, cluster, api), t, cluster, api})
		})
	}
}

// connect takes what follows the first address in a URL.
func (r rig) connect(rest string) *remora.Client {
	r.t.Helper()
	client, err := thrift.Connect(r.t.Context(), schemes[r.api]+r.addr+rest)
	must(r.t, err)
	r.t.Cleanup(client.Close)
	return client
}

func checkGet(t *testing.T, table *remora.Table, i int) {
	t.Helper()
	row, err := table.Get(t.Context(), key(i))
	if value, _ := row.Value("d:v"); err != nil || string(value) != key(i) {
		t.Errorf("get of %s gave %q, %v", key(i), value, err)
	}
}

// checkScan reads the whole table, and calls during after each row.
func checkScan(t *testing.T, table *remora.Table, during func(i int)) {
	t.Helper()
	i := 0
	for row, err := range table.Scan(t.Context(), hbase.Scan{Stop: key(rows)}) {
		if err != nil || row.Key != key(i) {
			t.Fatalf("row %d of the scan is %q, %v", i, row.Key, err)
		}
		during(i)
		i++
	}
	if i != rows {
		t.Errorf("the scan had %d rows", i)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("still waiting until %s", what)
		}
	}
}
