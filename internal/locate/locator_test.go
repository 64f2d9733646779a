package locate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/rpc"
	_ "github.com/remora-hbase/remora/internal/seeded"
	"github.com/remora-hbase/remora/internal/wire"
)

type testRegion struct {
	start, end, server string
	id                 int
	parent             bool
}

func (r testRegion) name(table string) string {
	return fmt.Sprintf("%s,%s,%d.hash.", table, r.start, r.id)
}

func (r testRegion) row(table string) hbase.Row {
	info := wire.Marshal(&pb.RegionInfo{StartKey: []byte(r.start), EndKey: []byte(r.end), Split: &r.parent, Offline: &r.parent})
	return hbase.Row{Key: r.name(table), Cells: []hbase.Cell{
		{Family: "info", Qualifier: "regioninfo", Value: append([]byte("PBUF"), info...)},
		{Family: "info", Qualifier: "server", Value: []byte(r.server)},
	}}
}

// A testMeta holds the table t, between two tables with names like it.
type testMeta struct {
	mu      sync.Mutex
	live    []testRegion
	parents []testRegion
	lastID  int
	rows    []hbase.Row
	scans   int
}

func newMeta(splits []string) *testMeta {
	m := &testMeta{lastID: 1_700_000_000_000}
	bounds := slices.Concat([]string{""}, splits, []string{""})
	for i := range len(splits) + 1 {
		m.live = append(m.live, m.region(bounds[i], bounds[i+1]))
	}
	return m
}

func (m *testMeta) region(start, end string) testRegion {
	m.lastID, m.rows = m.lastID+1, nil
	return testRegion{start: start, end: end, id: m.lastID, server: fmt.Sprint("rs:", m.lastID%7+1)}
}

func (m *testMeta) holder(p Probe) int {
	return slices.IndexFunc(m.live, func(r testRegion) bool {
		if p.Before {
			return r.end == "" || p.Key != "" && p.Key <= r.end
		}
		return r.end == "" || p.Key < r.end
	})
}

func (m *testMeta) Server(retry.Limit) (string, error) { return "meta:1", nil }
func (m *testMeta) Forget(string)                      {}

func (m *testMeta) Disabled(retry.Limit, string) (bool, error) { return false, nil }

func (m *testMeta) Rows(_ retry.Limit, from, to string, reverse bool, n int) ([]hbase.Row, error) {
	time.Sleep(5 * time.Millisecond)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.scans++; len(from) > wire.MaxKeySize {
		return nil, errors.New("the start row is too long")
	}
	if m.rows == nil {
		m.rows = []hbase.Row{testRegion{server: "no:1"}.row("s"), testRegion{server: "no:1"}.row("t-")}
		for _, r := range slices.Concat(m.live, m.parents) {
			m.rows = append(m.rows, r.row("t"))
		}
		slices.SortFunc(m.rows, func(a, b hbase.Row) int { return CompareMeta(a.Key, b.Key) })
	}
	if reverse {
		from, to = to, from
	}
	first := sort.Search(len(m.rows), func(i int) bool { return CompareMeta(m.rows[i].Key, from) >= 0 })
	rows := m.rows[first:sort.Search(len(m.rows), func(i int) bool { return CompareMeta(m.rows[i].Key, to) > 0 })]
	if n = min(n, len(rows)); !reverse {
		return rows[:n], nil
	}
	rows = slices.Clone(rows[len(rows)-n:])
	slices.Reverse(rows)
	return rows, nil
}

// A cleaner is a *testing.T or a *rapid.T.
type cleaner interface {
	rapid.TB
	Cleanup(func())
}

func cacheOf(t cleaner, m *testMeta, name string) *Table {
	t.Helper()
	pool := rpc.NewPool(rpc.Config{})
	t.Cleanup(pool.Close)
	table, err := New(pool, m, time.Minute).Table(name)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func find(table *Table, p Probe) (*Location, error) {
	return table.Locate(retry.Within(context.Background(), time.Minute), p)
}

func numbered(n int) (keys []string) {
	for i := range n {
		keys = append(keys, fmt.Sprintf("%06d", i+1))
	}
	return keys
}

func TestCacheFollowsAnyHistory(t *testing.T) {
	key := rapid.Custom(func(t *rapid.T) string {
		head := rapid.SampledFrom([]string{"", "", "000100", "9"}).Draw(t, "head")
		return head + string(rapid.SliceOfN(rapid.SampledFrom([]byte("\x00 +,-9\xff")), 1, 3).Draw(t, "tail"))
	})
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			m := newMeta(numbered(rapid.SampledFrom([]int{0, 3, 400}).Draw(t, "splits")))
			table := cacheOf(t, m, "t")
			for range 40 {
				p := Probe{Key: key.Draw(t, "key")}
				i := m.holder(p)
				switch r := m.live[i]; rapid.SampledFrom([]string{"find", "find before", "find last", "split", "merge", "move"}).Draw(t, "step") {
				case "split":
					if r.parent = true; p.Key != r.start {
						m.parents = append(m.parents, r)
						m.live = slices.Replace(m.live, i, i+1, m.region(r.start, p.Key), m.region(p.Key, r.end))
					}
					continue
				case "merge":
					if i > 0 {
						m.live = slices.Replace(m.live, i-1, i+1, m.region(m.live[i-1].start, r.end))
					}
					continue
				case "move":
					m.live[i].server = m.region("", "").server
					continue
				case "find before":
					p.Before = true
				case "find last":
					p = Probe{Before: true}
				}

				// A server refuses a stale location, and then the next must be right.
				want := m.live[m.holder(p)]
				right := func(l *Location) bool { return l.Name == want.name("t") && l.Region.Server.Addr == want.server }
				l, err := find(table, p)
				if err == nil && !right(l) {
					l.Invalidate()
					l, err = find(table, p)
				}
				if err != nil || !right(l) || l.Start != want.start || l.End != want.end {
					t.Fatalf("%+v gave %+v, %v; want %+v", p, l, err, want)
				}
				for known := *table.regions.Load(); len(known) > 1; known = known[1:] {
					if known[0].End == "" || known[0].End > known[1].Start {
						t.Fatalf("%q overlaps %q", known[0].Name, known[1].Name)
					}
				}
			}
		})
	})
}

// H7.
func TestMissesShareLookups(t *testing.T) {
	for regions, most := range map[int]int{1: 1, 200: 1, 1000: 16} {
		synctest.Test(t, func(t *testing.T) {
			m := newMeta(numbered(regions - 1))
			table := cacheOf(t, m, "t")
			var callers sync.WaitGroup
			for i := range 500 {
				callers.Go(func() {
					want := m.live[i*997%regions]
					if l, err := find(table, Probe{Key: want.start + "\x00"}); err != nil || l.Name != want.name("t") {
						t.Errorf("got %+v, %v; want %+v", l, err, want)
					}
				})
			}
			if callers.Wait(); m.scans > most {
				t.Errorf("%d regions took %d scans, want at most %d", regions, m.scans, most)
			}
		})
	}
}

// H11.
func TestOddMeta(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMeta(numbered(300))
		last := m.live[300]
		for i := range 3 * neighbourRows {
			m.parents = append(m.parents, m.region(fmt.Sprint("1", i), "2"))
			m.parents[i].parent = true
		}
		m.live[5].server = ""
		m.live = slices.Delete(m.live, 7, 8)

		table := cacheOf(t, m, "t")
		if l, err := find(table, Probe{Key: strings.Repeat("\xff", wire.MaxKeySize)}); err != nil || l.Name != last.name("t") {
			t.Errorf("a longest key, behind many parents, gave %+v, %v", l, err)
		}
		for key, says := range map[string]string{"000005": "not assigned", "000007": "hole"} {
			if _, err := find(table, Probe{Key: key}); err == nil || !strings.Contains(err.Error(), says) || !retry.Classify(err).Retry {
				t.Errorf("%s gave %v", key, err)
			}
		}
		if _, err := find(cacheOf(t, m, "t_"), Probe{Key: "k"}); !errors.Is(err, hbase.ErrTableNotFound) || retry.Classify(err).Retry {
			t.Errorf("a missing table gave %v", err)
		}
	})
}

func TestAMovingRegionIsLookedUpAtABoundedRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMeta(nil)
		table := cacheOf(t, m, "t")
		var callers sync.WaitGroup
		for range 100 {
			callers.Go(func() {
				for end := time.Now().Add(time.Second); time.Now().Before(end); time.Sleep(time.Millisecond) {
					if l, err := find(table, Probe{Key: "k"}); err == nil {
						l.Invalidate()
					}
				}
			})
		}
		if callers.Wait(); m.scans < 2 || m.scans > int(time.Second/lookupGap) {
			t.Errorf("%d scans in a second", m.scans)
		}
	})
}

func FuzzParseEntry(f *testing.F) {
	f.Add(testRegion{start: "a", end: "b"}.row("t").Cells[0].Value, []byte("::1:16020"))
	f.Fuzz(func(t *testing.T, info, server []byte) {
		row := testRegion{}.row("t")
		row.Cells[0].Value, row.Cells[1].Value = info, server
		if e, ok, err := parseEntry(row); ok && (err != nil || cmp.Or(e.end, e.start+"x") <= e.start) {
			t.Fatalf("got %+v, %v", e, err)
		}
	})
}

func TestFillLearnsEveryRegionInOneScan(t *testing.T) {
	const regions = 100_000
	splits := make([]string, regions-1)
	for i := range splits {
		splits[i] = string([]byte{byte(i >> 16), byte(i >> 8), ',', byte(i)})
	}
	m := newMeta(splits)
	table := cacheOf(t, m, "t")
	servers, err := table.Fill(retry.Within(t.Context(), time.Minute))
	if err != nil || m.scans != 1 || len(servers) != 7 {
		t.Fatalf("%d scans found %d servers: %v", m.scans, len(servers), err)
	}
	for _, r := range m.live {
		if l := table.Cached(Probe{Key: r.start}); l == nil || l.Name != r.name("t") {
			t.Fatalf("key %q is cached as %+v", r.start, l)
		}
	}
}
