//go:build !race

package simulated

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/remoratest"
)

// A world is a cluster of two servers, and a table t with a region on each. The
// row far is on the server that does not hold meta, and near on the one that does.
type world struct {
	*testing.T
	*remoratest.Cluster
	near, far             string
	nearServer, farServer int

	mu      sync.Mutex
	sockets []*socket
	// unreachable, if set, says which dials hang.
	unreachable atomic.Pointer[func(addr string) bool]
}

func simulate(t *testing.T, test func(w *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t, Cluster: remoratest.Start(t, remoratest.Config{InMemory: true}), near: "a", far: "z"}
		table := w.CreateTableFrom(hbase.TableSchema{Name: "t", Families: []hbase.Family{{Name: "d"}}}, "m")
		if w.nearServer = w.ServerOf("hbase:meta", "r"); w.ServerOf("t", w.near) != w.nearServer {
			w.near, w.far = w.far, w.near
		}
		w.farServer = 1 - w.nearServer
		w.want(errors.Join(put(table, w.near), put(table, w.far)), nil)
		test(w)
	})
}

// connect returns a client with the settings of a URL's query, whose cache is warm.
func (w *world) connect(query string) *remora.Client {
	w.Helper()
	client, err := w.dial("warm=t&" + query)
	w.want(err, nil)
	return client
}

func (w *world) dial(query string) (*remora.Client, error) {
	w.Helper()
	cfg, err := remora.ParseConfig(w.URL() + "?" + query)
	w.want(err, nil)
	cfg.Dial = func(ctx context.Context, network, addr string) (net.Conn, error) {
		if hangs := w.unreachable.Load(); hangs != nil && (*hangs)(addr) {
			<-ctx.Done()
			return nil, ctx.Err()
		}
		conn, err := w.ClientConfig().Dial(ctx, network, addr)
		if err != nil {
			return nil, err
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		w.sockets = append(w.sockets, &socket{Conn: conn})
		return w.sockets[len(w.sockets)-1], nil
	}
	client, err := remora.ConnectConfig(w.Context(), cfg)
	if err == nil {
		w.Cleanup(client.Close)
	}
	return client, err
}

// A socket can be made to swallow what is written, as when a firewall forgets it.
type socket struct {
	net.Conn
	forgotten, closed atomic.Bool
}

func (s *socket) Write(b []byte) (int, error) {
	if s.forgotten.Load() {
		return len(b), nil
	}
	return s.Conn.Write(b)
}

func (s *socket) Close() error {
	s.closed.Store(true)
	return s.Conn.Close()
}

func (w *world) forgetSockets() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, s := range w.sockets {
		s.forgotten.Store(true)
	}
}

func (w *world) want(err, target error) {
	w.Helper()
	if !errors.Is(err, target) {
		w.Fatalf("got error %v, want %v", err, target)
	}
}

// takes fails unless f ends with the given error, between two times from now.
func (w *world) takes(least, most time.Duration, target error, f func() error) {
	w.Helper()
	start := time.Now()
	err := f()
	if d := time.Since(start); d < least || d > most || !errors.Is(err, target) {
		w.Errorf("got %v after %v, want %v after %v to %v", err, d, target, least, most)
	}
}

var background = context.Background()

func get(table *remora.Table, key string) error {
	_, err := table.Get(background, key)
	return err
}

func put(table *remora.Table, key string) error {
	return table.Put(background, key, hbase.Values{"d:q": []byte("v")})
}

func scan(table *remora.Table, key string) error {
	for _, err := range table.Scan(background, hbase.Scan{Start: key, Limit: 1}) {
		return err
	}
	return fmt.Errorf("the scan found no row %q", key)
}

var calls = map[string]func(*remora.Table, string) error{"get": get, "put": put, "scan": scan}

// eachCall runs a test for a get, a put and a scan.
func eachCall(t *testing.T, test func(w *world, call func(*remora.Table, string) error)) {
	t.Helper()
	for name, call := range calls {
		t.Run(name, func(t *testing.T) { simulate(t, func(w *world) { test(w, call) }) })
	}
}

// A tally counts how calls that run at once have ended.
type tally struct {
	sync.WaitGroup
	running, ok, shed, failed atomic.Int32
}

func (c *tally) start(call func() error) {
	c.running.Add(1)
	c.Go(func() {
		defer c.running.Add(-1)
		start := time.Now()
		switch err := call(); {
		case err == nil:
			c.ok.Add(1)
		case errors.Is(err, hbase.ErrOverloaded) && !errors.Is(err, hbase.ErrOutcomeUnknown) && time.Since(start) == 0:
			c.shed.Add(1)
		default:
			c.failed.Add(1)
		}
	})
}

// steadily starts calls at a rate, for a time.
func (c *tally) steadily(perSecond int, d time.Duration, call func() error) {
	for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(time.Second / time.Duration(perSecond)) {
		c.start(call)
	}
}

func (c *tally) String() string {
	return fmt.Sprintf("%d running, %d ok, %d shed at once and %d failed", c.running.Load(), c.ok.Load(), c.shed.Load(), c.failed.Load())
}
