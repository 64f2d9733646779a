//go:build realhbase

package integration

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/realhbase"
)

// A blockedLoad is a table of 16 regions, the first of which can be blocked.
type blockedLoad struct {
	table           *remora.Table
	blocked         realhbase.Region
	inside, outside []string
}

func newBlockedLoad(t testing.TB) *blockedLoad {
	t.Helper()
	keys := numbered(0, 1600, 1)
	l := &blockedLoad{table: newTable(t, numbered(100, 1600, 100)...), inside: keys[:100], outside: keys[100:]}
	must(t, cluster.InstallGate(l.table.Name()))
	l.blocked = regionOf(t, l.table.Name(), keys[0])
	fill(t, connect(t).Table(l.table.Name()), keys)
	return l
}

// call is a get or a put, by turns.
func (l *blockedLoad) call(ctx context.Context, n int, inside bool) error {
	key := l.outside[n*101%len(l.outside)]
	if inside {
		key = l.inside[n%len(l.inside)]
	}
	if n%2 == 0 {
		return getFilled(ctx, l.table, key)
	}
	return l.table.Put(ctx, key, hbase.Values{"d:v": valueOf(key)})
}

// The blocked region never answers, so its neighbours must not depend on it.
// BenchmarkBlockedRegion measures their latency.
func TestBlockedRegionSparesItsNeighbours(t *testing.T) {
	needs(t, "2", "the coprocessor that blocks a region")
	l := newBlockedLoad(t)
	unblock, err := cluster.Block(l.blocked)
	must(t, err)
	defer unblock()
	stuck := make(chan error, 200)
	for i := range cap(stuck) {
		go func() { stuck <- l.call(t.Context(), i, true) }()
	}
	together(t, 64, func(caller int) error {
		for i := range 50 {
			if err := l.call(t.Context(), caller*50+i, false); err != nil {
				return err
			}
		}
		return nil
	})
	equal(t, "calls that got past the block", len(stuck), 0)
	unblock()
	for range cap(stuck) {
		must(t, <-stuck)
	}
}

// BenchmarkBlockedRegion offers 5,000 calls a second, in bursts of 50, and blocks
// one region of 16 for 4 s while they run. It reports the latency of the calls to
// the other regions that began during the block.
func BenchmarkBlockedRegion(b *testing.B) {
	l := newBlockedLoad(b)
	var (
		calls     sync.WaitGroup
		mu        sync.Mutex
		latencies []time.Duration
		n         int
	)
	offer := func(d time.Duration, measure bool) {
		ticks := time.NewTicker(10 * time.Millisecond)
		defer ticks.Stop()
		for end := time.Now().Add(d); time.Now().Before(end); <-ticks.C {
			for range 50 {
				n++
				i, inside, start := n, n%33 < 2, time.Now()
				calls.Go(func() {
					if err := l.call(b.Context(), i, inside); err != nil {
						b.Error(err)
					} else if measure && !inside {
						mu.Lock()
						defer mu.Unlock()
						latencies = append(latencies, time.Since(start))
					}
				})
			}
		}
	}
	offer(15*time.Second, false) // for the servers' JIT
	for b.Loop() {
		offer(time.Second, false)
		unblock, err := cluster.Block(l.blocked)
		must(b, err)
		offer(4*time.Second, true)
		unblock()
		calls.Wait()
	}
	slices.Sort(latencies)
	fast, _ := slices.BinarySearch(latencies, 100*time.Millisecond)
	b.ReportMetric(latencies[len(latencies)/2].Seconds()*1e3, "p50-ms")
	b.ReportMetric(latencies[len(latencies)*99/100].Seconds()*1e3, "p99-ms")
	b.ReportMetric(float64(len(latencies)-fast)/float64(b.N), "over-100ms/block")
	b.ReportMetric(float64(len(latencies))/float64(b.N), "calls/block")
}
