//go:build realhbase

package chaos

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
)

// H3. It also times how long after a region has reopened its waiting calls end.
func TestThousandsOfWritersRecover(t *testing.T) {
	const writers, name = 2000, "recovery"
	kills := 1
	if *long {
		kills = 2
	}
	// The pause is so long that only being woken can end it in time.
	client, err := remora.ConnectConfig(t.Context(), remora.Config{ZooKeeper: []string{cluster.ZooKeeper.Addr()}, Timeout: 5 * time.Minute, Pause: 10 * time.Minute})
	must(t, err)
	defer client.Close()
	must(t, admin.New(client).CreateTable(t.Context(), hbase.TableSchema{Name: name, Families: []hbase.Family{{Name: "d"}}}))
	table := client.Table(name)

	for range kills {
		must(t, table.Delete(t.Context(), "r"))
		region, err := cluster.RegionOf(name, "r")
		must(t, err)
		region.Server.Kill()
		var writing sync.WaitGroup
		ends := make([]time.Time, writers)
		for i := range writers {
			writing.Go(func() {
				if err := table.Put(context.Background(), fmt.Sprint(i), hbase.Values{"d:q": nil}); err != nil {
					t.Error(err)
				}
				ends[i] = time.Now()
			})
		}
		replace(t, region.Server)
		writing.Wait()

		meta, _, err := client.Table("hbase:meta").ScanPage(t.Context(), hbase.Scan{Start: name + ",,", Columns: []string{"info:server"}, Limit: 1}, "")
		must(t, err)
		reopened := time.UnixMilli(meta[0].Cells[0].Timestamp)
		slices.SortFunc(ends, time.Time.Compare)
		t.Logf("after the region reopened, the first call ended in %v and the last in %v", ends[0].Sub(reopened), ends[writers-1].Sub(reopened))
	}
}
