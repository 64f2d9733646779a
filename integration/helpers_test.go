package integration

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/faultproxy"
	_ "github.com/remora-hbase/remora/internal/seeded"
)

// A failer is a testing.TB or a *rapid.T.
type failer interface {
	Helper()
	Fatalf(format string, args ...any) //nolint:forbidigo // the signature is testing's
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

var emptyIsNil = cmp.FilterPath(func(p cmp.Path) bool { return p.Last().Type() != reflect.TypeFor[[]byte]() }, cmpopts.EquateEmpty())

func equal[T any](t failer, what string, got, want T) { //nolint:forbidigo // a constraint
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.Transformer("text", func(b []byte) string { return string(b) }), emptyIsNil); diff != "" {
		t.Fatalf("%s differs (-want +got):\n%.4000s", what, diff)
	}
}

func wantErr(t failer, err error, targets ...error) {
	t.Helper()
	for _, target := range targets {
		if !errors.Is(err, target) {
			t.Fatalf("got error %v, want one that matches %q", err, target)
		}
	}
}

// details returns the OpError in err.
func details(t failer, err error) *hbase.OpError {
	t.Helper()
	e, ok := errors.AsType[*hbase.OpError](err)
	if !ok {
		t.Fatalf("got error %v, want an *hbase.OpError", err)
	}
	return e
}

// eventually waits until check passes.
func eventually(t testing.TB, check func() error) {
	t.Helper()
	err := check()
	for end := time.Now().Add(time.Minute); err != nil && time.Now().Before(end); err = check() {
		time.Sleep(50 * time.Millisecond)
	}
	must(t, err)
}

// needs skips a test of what an older release does not have. Its reason goes in the
// report of scripts/test-releases.
func needs(t testing.TB, release, what string) {
	t.Helper()
	if !atLeast(release) {
		t.Skipf("%s needs HBase %s", what, release)
	}
}

// since returns a count that changed with a release.
func since(release string, now, before int32) int32 {
	if atLeast(release) {
		return now
	}
	return before
}

type option = func(*remora.Config)

// viaRegistry lets a tap see the embedded master, which shares ZooKeeper's address.
// HBase 1 has no registry.
func viaRegistry(cfg *remora.Config) {
	if atLeast("2.4") {
		cfg.ZooKeeper, cfg.Registry = nil, []string{strings.TrimPrefix(registryURL(), "hbase+rpc://")}
	}
}

// connect returns a client that is closed with the test. Its timeout is long,
// since the cluster shares its cores with the tests.
func connect(t testing.TB, options ...option) *remora.Client {
	t.Helper()
	cfg, err := remora.ParseConfig(clusterURL() + "?timeout=2m&rpc_timeout=1m")
	must(t, err)
	for _, apply := range options {
		apply(&cfg)
	}
	client, err := connectTarget(t, cfg)
	must(t, err)
	t.Cleanup(client.Close)
	return client
}

func newAdmin(t testing.TB) *admin.Admin {
	t.Helper()
	return admin.New(connect(t))
}

var tables atomic.Int32

func tableName() string { return fmt.Sprint("t", tables.Add(1)) }

// createTable makes a table with the families d and e, which keep three
// versions, and drops it after the test.
func createTable(t testing.TB, splitKeys ...string) string {
	t.Helper()
	return createNamed(t, tableName(), splitKeys...)
}

func createNamed(t testing.TB, name string, splitKeys ...string) string {
	t.Helper()
	return createFrom(t, hbase.TableSchema{
		Name: name, Families: []hbase.Family{{Name: "d", MaxVersions: 3}, {Name: "e", MaxVersions: 3}},
	}, splitKeys...)
}

func createFrom(t testing.TB, schema hbase.TableSchema, splitKeys ...string) string {
	t.Helper()
	dropLater(t, schema.Name)
	must(t, newAdmin(t).CreateTable(t.Context(), schema, splitKeys...))
	return schema.Name
}

func dropLater(t testing.TB, table string) {
	t.Helper()
	a := newAdmin(t)
	t.Cleanup(func() {
		if err := a.DropTable(context.Background(), table); !errors.Is(err, hbase.ErrTableNotFound) {
			must(t, err)
		}
	})
}

func newTable(t testing.TB, splitKeys ...string) *remora.Table {
	t.Helper()
	return connect(t).Table(createTable(t, splitKeys...))
}

// numbered returns the keys from first up to end, every step.
func numbered(first, end, step int) (keys []string) {
	for i := first; i < end; i += step {
		keys = append(keys, fmt.Sprintf("%07d", i))
	}
	return keys
}

// valueOf is what fill stores in d:v.
func valueOf(key string) []byte { return []byte("value of " + key) }

func fillers(keys []string) []*hbase.Mutation {
	puts := make([]*hbase.Mutation, len(keys))
	for i, key := range keys {
		puts[i] = hbase.NewPut(key).Set("d:v", valueOf(key))
	}
	return puts
}

func fill(t testing.TB, table *remora.Table, keys []string) {
	t.Helper()
	_, err := table.Batch(t.Context(), fillers(keys)...)
	must(t, err)
}

// checkFilled fails unless a row is exactly as fill wrote it.
func checkFilled(row hbase.Row, key string) error {
	if value, _ := row.Value("d:v"); row.Key != key || len(row.Cells) != 1 || string(value) != string(valueOf(key)) {
		return fmt.Errorf("row %q came back as %+v", key, row)
	}
	return nil
}

func getFilled(ctx context.Context, table *remora.Table, key string) error {
	row, err := table.Get(ctx, key)
	if err != nil {
		return err
	}
	return checkFilled(row, key)
}

func scanRows(ctx context.Context, table *remora.Table, scan hbase.Scan) (rows []hbase.Row, _ error) {
	for row, err := range table.Scan(ctx, scan) {
		if err != nil {
			return rows, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func keysOf(rows []hbase.Row) (keys []string) {
	for _, row := range rows {
		keys = append(keys, row.Key)
	}
	return keys
}

func scanKeys(t testing.TB, table *remora.Table, scan hbase.Scan) []string {
	t.Helper()
	rows, err := scanRows(t.Context(), table, scan)
	must(t, err)
	return keysOf(rows)
}

// cellsOf writes a row as "f:q=v f:q=v".
func cellsOf(row hbase.Row) string {
	var cells []string
	for _, c := range row.Cells {
		cells = append(cells, c.Column()+"="+string(c.Value))
	}
	return strings.Join(cells, " ")
}

// readCells is cellsOf for a get, and "" for a row that is not found.
func readCells(t testing.TB, table *remora.Table, get hbase.Get) string {
	t.Helper()
	row, err := table.Read(t.Context(), get)
	if !errors.Is(err, hbase.ErrRowNotFound) {
		must(t, err)
	}
	return cellsOf(row)
}

// together runs f(0) to f(n-1) at once.
func together(t testing.TB, n int, f func(i int) error) {
	t.Helper()
	errs := make([]error, n)
	var wg sync.WaitGroup
	start := make(chan struct{})
	for i := range n {
		wg.Go(func() {
			<-start
			errs[i] = f(i)
		})
	}
	close(start)
	wg.Wait()
	errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil })
	if len(errs) > 0 {
		t.Fatalf("%d of %d failed, the first with: %v", len(errs), n, errs[0])
	}
}

// A tap is a fault proxy in front of each HBase server that one client dials.
type tap struct{ faultproxy.Fleet }

// tapped returns a client whose replies pass through a tap.
func tapped(t testing.TB, options ...option) (*remora.Client, *tap) {
	t.Helper()
	p := new(tap)
	t.Cleanup(p.Close)
	return connect(t, append(options, func(cfg *remora.Config) { p.Direct, cfg.Dial = cfg.ZooKeeper, p.Dial })...), p
}

// count returns a counter of the exchanges that match, from now on.
func (p *tap) count(match func(*faultproxy.Exchange) bool) *atomic.Int32 {
	n := new(atomic.Int32)
	p.SetHook(func(e *faultproxy.Exchange) faultproxy.Verdict {
		if match(e) {
			n.Add(1)
		}
		return faultproxy.Forward
	})
	return n
}

// onNth gives the nth matching exchange to hook, and returns their counter.
func (p *tap) onNth(nth int, match func(*faultproxy.Exchange) bool, hook faultproxy.Hook) *atomic.Int32 {
	n := new(atomic.Int32)
	p.SetHook(func(e *faultproxy.Exchange) faultproxy.Verdict {
		if match(e) && int(n.Add(1)) == nth {
			return hook(e)
		}
		return faultproxy.Forward
	})
	return n
}

func isLookup(e *faultproxy.Exchange) bool { return e.Method() == "Scan" && e.Header.GetPriority() > 0 }

func isScan(e *faultproxy.Exchange) bool { return e.Method() == "Scan" && !isLookup(e) }

// isMulti leaves out pings.
func isMulti(e *faultproxy.Exchange) bool { return e.Method() == "Multi" && len(e.Param) > 0 }

func isMethod(name string) func(*faultproxy.Exchange) bool {
	return func(e *faultproxy.Exchange) bool { return e.Method() == name }
}

func cut(*faultproxy.Exchange) faultproxy.Verdict  { return faultproxy.Cut }
func lose(*faultproxy.Exchange) faultproxy.Verdict { return faultproxy.Lose }
