//go:build !race

package cost

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/remoratest"
)

func liveMB() float64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC() // which empties the pools
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc+m.StackInuse) / 1e6
}

// BenchmarkLargeCluster warms a client for a large table. Then it stops a server, and reads
// from all of that server's regions at once. The embedded cluster is in this process, so
// the times include its work, and the memory its ends of the sockets.
func BenchmarkLargeCluster(b *testing.B) {
	for _, size := range []struct{ servers, regions int }{{20, 10_000}, {200, 100_000}} {
		b.Run(fmt.Sprintf("%d servers, %d regions", size.servers, size.regions), func(b *testing.B) {
			cluster := remoratest.Start(b, remoratest.Config{Servers: size.servers})
			keys := make([]string, size.regions)
			for i := range keys {
				keys[i] = fmt.Sprintf("%08d", i)
			}
			cluster.CreateTableFrom(hbase.TableSchema{Name: "t", Families: []hbase.Family{{Name: "d"}}}, keys[1:]...)
			var warm, memory, before, after, scans float64
			for victim := 1; b.Loop(); victim++ { // server 0 has meta
				empty := liveMB()
				client, err := remora.ConnectConfig(b.Context(), cluster.ClientConfig())
				must(b, err)
				start := time.Now()
				must(b, client.Warm(b.Context(), "t"))
				warm, memory = warm+time.Since(start).Seconds()*1e3, memory+liveMB()-empty

				var lost []string
				for _, key := range keys {
					if cluster.ServerOf("t", key) == victim {
						lost = append(lost, key)
					}
				}
				before += readAll(b, client.Table("t"), lost)
				lookups := cluster.Inject(remoratest.Fault{Table: "hbase:meta"})
				cluster.StopServer(victim)
				after, scans = after+readAll(b, client.Table("t"), lost), scans+float64(lookups.Matched())
				lookups.Remove()
				client.Close()
			}
			for unit, sum := range map[string]float64{"warm-ms": warm, "MB": memory, "reads-ms": before, "reads-after-loss-ms": after, "meta-scans": scans, "ns/op": 0} {
				b.ReportMetric(sum/float64(b.N), unit)
			}
		})
	}
}

// readAll returns the milliseconds until every key has been read.
func readAll(b *testing.B, table *remora.Table, keys []string) float64 {
	var readers sync.WaitGroup
	start := time.Now()
	for _, key := range keys {
		readers.Go(func() {
			if _, err := table.Get(b.Context(), key); !errors.Is(err, hbase.ErrRowNotFound) {
				b.Error(key, err)
			}
		})
	}
	readers.Wait()
	return time.Since(start).Seconds() * 1e3
}
