//go:build realhbase

package chaos

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/faultproxy"
	"github.com/remora-hbase/remora/jbytes"
)

const (
	// Every row has a fixed value in the family s, which the scans check.
	rows = 2000
	// Callers move to new cells this often, which keeps each cell's history short
	// enough to check. Old cells are read again at the end.
	epoch = 10 * time.Second

	// An attempt whose socket closed, or that took this long, may have been repeated.
	// The first copy can then land this long after the call has ended.
	slowAttempt, lateLanding = 10 * time.Second, 5 * time.Second
	// A failed write can land as late as the longest freeze.
	unknownLanding = 45 * time.Second
)

func keyOf(i int) string { return fmt.Sprintf("%05d", i) }

type cell struct{ key, column string }

// A load is a client with the default settings, and its callers.
type load struct {
	t      *testing.T
	fleet  *faultproxy.Fleet
	client *remora.Client
	table  *remora.Table
	history

	stopped atomic.Bool
	callers sync.WaitGroup

	closedSockets, calls, failures, unknown, scans atomic.Int64
	// latest is the most by which a call has passed its deadline.
	latest     atomic.Int64
	wrongScans []string
}

type countedSocket struct {
	net.Conn
	closed *atomic.Int64
}

func (s countedSocket) Close() error {
	s.closed.Add(1)
	return s.Conn.Close()
}

func startLoad(t *testing.T, edit faultproxy.Edit) *load {
	t.Helper()
	zooKeeper := []string{cluster.ZooKeeper.Addr()}
	l := &load{t: t, fleet: &faultproxy.Fleet{Direct: zooKeeper, Edit: edit}}
	l.start, l.cells = time.Now(), map[cell][]porcupine.Operation{}
	var err error
	l.client, err = remora.ConnectConfig(t.Context(), remora.Config{
		ZooKeeper: zooKeeper, ScanPageSize: 4096,
		Dial: func(ctx context.Context, network, addr string) (net.Conn, error) {
			conn, err := l.fleet.Dial(ctx, network, addr)
			if err != nil || addr == zooKeeper[0] {
				return conn, err
			}
			return countedSocket{conn, &l.closedSockets}, nil
		},
	})
	must(t, err)
	t.Cleanup(l.close)
	l.create()

	for slot := range 8 {
		l.repeat(slot, l.overwrite)
		l.repeat(slot, func(c cell, _ int) { l.read(c) })
	}
	for caller := range 6 {
		l.repeat(10+caller/2, func(c cell, _ int) { l.increment(c) })
		l.repeat(20+caller/2, func(c cell, n int) { l.swap(c, fmt.Sprint(caller, ".", n)) })
	}
	l.repeat(0, func(_ cell, n int) { l.scan(n%2 == 0) })
	l.repeat(0, func(_ cell, n int) { l.scan(n%2 == 1) })
	return l
}

func (l *load) create() {
	schema := hbase.TableSchema{Name: fmt.Sprint("chaos", time.Now().UnixNano()), Families: []hbase.Family{{Name: "d"}, {Name: "s"}}}
	var (
		splits []string
		puts   []*hbase.Mutation
	)
	for i := range rows {
		if puts = append(puts, hbase.NewPut(keyOf(i)).Set("s:a", []byte(keyOf(i))).Set("s:b", nil)); i > 0 && i%(rows/8) == 0 {
			splits = append(splits, keyOf(i))
		}
	}
	must(l.t, admin.New(l.client).CreateTable(l.t.Context(), schema, splits...))
	l.table = l.client.Table(schema.Name)
	_, err := l.table.Batch(l.t.Context(), puts...)
	must(l.t, err)
}

// repeat starts a caller, which works on the present cell of a slot.
func (l *load) repeat(slot int, work func(c cell, n int)) {
	l.callers.Go(func() {
		for n := 1; !l.stopped.Load(); n++ {
			era := int(time.Since(l.start) / epoch)
			work(cell{keyOf((slot*251 + era*97) % rows), fmt.Sprint("d:", slot, ".", era)}, n)
			time.Sleep(rand.N(80 * time.Millisecond))
		}
	})
}

// call makes a call, which one time in five has a short deadline.
func (l *load) call(f func(context.Context) error) error {
	deadline := time.Now().Add(30 * time.Second)
	if rand.N(5) == 0 {
		deadline = time.Now().Add(time.Second)
	}
	ctx, cancel := context.WithDeadline(context.Background(), deadline)
	defer cancel()
	err := f(ctx)
	late := int64(time.Since(deadline))
	for old := l.latest.Load(); late > old && !l.latest.CompareAndSwap(old, late); {
		old = l.latest.Load()
	}
	if l.calls.Add(1); err != nil {
		l.failures.Add(1)
	}
	return err
}

// record makes a call that fills in its event. A failure that is not marked as
// unknown is left out, so the check fails if it was applied.
func (l *load) record(e *event, f func(context.Context) error) bool {
	start, closed := time.Now(), l.closedSockets.Load()
	err := l.call(f)
	end, ghost := time.Now(), *e
	ghost.maybe = true
	switch {
	case errors.Is(err, hbase.ErrOutcomeUnknown):
		l.unknown.Add(1)
		l.add(ghost, start, end.Add(unknownLanding))
	case err == nil && e.verb == write && (l.closedSockets.Load() != closed || end.Sub(start) > slowAttempt):
		l.add(ghost, start, end.Add(lateLanding))
	}
	if err == nil {
		l.add(*e, start, end)
	}
	return err == nil
}

func (l *load) read(c cell) (string, bool) {
	e := event{cell: c, verb: read}
	ok := l.record(&e, func(ctx context.Context) error {
		row, err := l.table.Get(ctx, c.key, c.column)
		if errors.Is(err, hbase.ErrRowNotFound) {
			return nil
		}
		value, _ := row.Value(c.column)
		if e.value = string(value); len(value) == 8 && value[0] == 0 {
			n, _ := jbytes.ToInt64(value) // the width is checked
			e.value = strconv.FormatInt(n, 10)
		}
		return err
	})
	return e.value, ok
}

// overwrite sometimes deletes just before it puts, which HBase by itself gets wrong.
func (l *load) overwrite(c cell, n int) {
	if n%4 == 0 {
		l.record(&event{cell: c, verb: write}, func(ctx context.Context) error { return l.table.Delete(ctx, c.key, c.column) })
	}
	e := event{cell: c, verb: write, value: fmt.Sprint("v", n)}
	l.record(&e, func(ctx context.Context) error {
		return l.table.Put(ctx, c.key, hbase.Values{c.column: []byte(e.value)})
	})
}

func (l *load) increment(c cell) {
	e := event{cell: c, verb: increment}
	l.record(&e, func(ctx context.Context) error {
		n, err := l.table.Increment(ctx, c.key, c.column, 1)
		e.value = strconv.FormatInt(n, 10)
		return err
	})
}

func (l *load) swap(c cell, value string) {
	old, ok := l.read(c)
	if e := (event{cell: c, verb: swap, old: old, value: value}); ok {
		l.record(&e, func(ctx context.Context) (err error) {
			e.applied, err = l.table.CheckAndMutate(ctx, hbase.IfEqual(c.column, []byte(old)), hbase.NewPut(c.key).Set(c.column, []byte(value)))
			return err
		})
	}
}

// scan reads a quarter of the rows. Even one that fails must be right as far as it went.
func (l *load) scan(reverse bool) {
	const length = rows / 4
	next, step := rand.N(rows-length), 1
	if reverse {
		next, step = next+length, -1
	}
	end, wrong := next+step*length, ""
	err := l.call(func(ctx context.Context) error {
		for row, err := range l.table.Scan(ctx, hbase.Scan{Start: keyOf(next), Stop: keyOf(end), Reverse: reverse, Columns: []string{"s"}}) {
			if err != nil {
				return err
			}
			if row.Key != keyOf(next) || len(row.Cells) != 2 || string(row.Cells[0].Value) != row.Key {
				wrong = fmt.Sprintf("a scan gave %+v in place of row %s", row, keyOf(next))
				break
			}
			next += step
		}
		return nil
	})
	if l.scans.Add(1); err == nil && wrong == "" && next != end {
		wrong = fmt.Sprintf("a scan to %s ended at %s", keyOf(end), keyOf(next))
	}
	if wrong != "" {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.wrongScans = append(l.wrongScans, wrong)
	}
}

// finish stops the callers, and reads every cell once more.
func (l *load) finish() {
	l.stopped.Store(true)
	l.callers.Wait()
	for _, c := range slices.Collect(maps.Keys(l.cells)) {
		eventually(l.t, func() error {
			if _, ok := l.read(c); !ok {
				return fmt.Errorf("cell %v cannot be read", c)
			}
			return nil
		})
	}
	l.close()
}

func (l *load) close() {
	l.stopped.Store(true)
	l.client.Close()
	l.callers.Wait()
	l.fleet.Close()
}
