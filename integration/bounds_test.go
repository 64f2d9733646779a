package integration

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/faultproxy"
)

func TestWarmIsOneScanAndTouchesNoRegion(t *testing.T) {
	name := createTable(t, awkwardSplits...)
	keys := awkwardKeys()
	fill(t, connect(t).Table(name), keys)

	client, tap := tapped(t, func(cfg *remora.Config) { cfg.Attempts = 1 })
	var lookups, others atomic.Int32
	tap.SetHook(func(e *faultproxy.Exchange) faultproxy.Verdict {
		if isLookup(e) {
			lookups.Add(1)
		} else if len(e.Param) > 0 {
			others.Add(1)
		}
		return faultproxy.Forward
	})
	must(t, client.Warm(t.Context(), name))
	equal(t, "requests to regions", others.Load(), 0)
	equal(t, "servers dialled", tap.Len(), 2)
	for _, key := range keys {
		must(t, getFilled(t.Context(), client.Table(name), key))
	}
	equal(t, "meta scans", lookups.Load(), since("2", 1, 2)) // in HBase 1, meta does not show a disabled table

	_, err := remora.Connect(t.Context(), clusterURL()+"?warm="+name+",missing")
	wantErr(t, err, hbase.ErrTableNotFound)
	must(t, newAdmin(t).DisableTable(t.Context(), name))
	wantErr(t, client.Warm(t.Context(), name), hbase.ErrTableDisabled)
}

func TestOrdinaryBurstIsNeverShed(t *testing.T) {
	name := createTable(t)
	keys := numbered(0, 10_000, 1)
	table := connect(t).Table(name) // the default caps, and all on one server
	together(t, len(keys), func(i int) error { return table.Put(t.Context(), keys[i], hbase.Values{"d:v": valueOf(keys[i])}) })
	together(t, len(keys), func(i int) error { return getFilled(t.Context(), table, keys[i]) })
	together(t, len(keys), func(i int) error {
		rows, err := scanRows(t.Context(), table, hbase.Scan{Start: keys[i], Limit: 1})
		if err != nil {
			return err
		}
		return checkFilled(rows[0], keys[i])
	})
}

func TestServerIsToldTheTimeThatIsLeft(t *testing.T) {
	name := createTable(t)
	client, tap := tapped(t, func(cfg *remora.Config) { cfg.WriteTimeout = 40 * time.Second })
	var told atomic.Uint32
	tap.SetHook(func(e *faultproxy.Exchange) faultproxy.Verdict {
		if e.Method() == "Mutate" {
			told.Store(e.Header.GetTimeout())
		}
		return faultproxy.Forward
	})
	for deadline, most := range map[time.Duration]uint32{time.Hour: 40_001, 20 * time.Second: 20_001} {
		ctx, cancel := context.WithTimeout(t.Context(), deadline)
		must(t, client.Table(name).Delete(ctx, "r"))
		if cancel(); told.Load() > most || told.Load() < most-10_000 {
			t.Errorf("with %v left, the server was told %d ms", deadline, told.Load())
		}
	}
}

// S5.
func TestFruitlessScanShowsProgressAndCanBeCancelled(t *testing.T) {
	needs(t, "2", "a heartbeat at the limit of size")
	name := createTable(t)
	fill(t, connect(t).Table(name), numbered(0, 50_000, 1))
	must(t, newAdmin(t).Flush(t.Context(), name))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var seen []hbase.ScanProgress
	rows, err := scanRows(ctx, connect(t, pageSize(4096)).Table(name), hbase.Scan{
		Filter: filter.ValueFilter{Op: filter.Equal, Comparator: filter.Binary("no such value")},
		Progress: func(p hbase.ScanProgress) {
			if seen = append(seen, p); len(seen) == 1 {
				cancel()
			}
		},
	})
	if !errors.Is(err, context.Canceled) || len(rows) > 0 || len(seen) != 1 || seen[0].Key == "" || seen[0].Server == "" {
		t.Errorf("got %d rows and %v, after %+v", len(rows), err, seen)
	}
}
