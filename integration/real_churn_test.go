//go:build realhbase

package integration

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/realhbase"
)

// A churn moves, splits and merges a table's regions in turn, until it is stopped.
type churn struct {
	changes atomic.Int32
	stop    func() error
}

func startChurn(table string, keys []string) *churn {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	c := &churn{stop: func() error {
		cancel()
		return <-done
	}}
	go func() {
		random := rand.New(rand.NewPCG(1, 1))
		var err error
		for ; err == nil && ctx.Err() == nil; c.changes.Add(1) {
			err = changeRegions(table, int(c.changes.Load()), keys[1+random.IntN(len(keys)-1)])
		}
		c.changes.Add(1 << 20) // nobody is to wait for more
		done <- err
	}()
	return c
}

func changeRegions(table string, turn int, key string) error {
	regions, err := cluster.Regions(table)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(regions, func(r realhbase.Region) bool { return r.End == "" || key < r.End })
	switch turn % 3 {
	case 0:
		return cluster.Move(regions[i])
	case 1:
		return cluster.Split(table, key)
	}
	i = min(i, len(regions)-2)
	return cluster.Merge(regions[i], regions[i+1])
}

// during repeats work until a move, a split and a merge have each begun and ended
// while it ran.
func (c *churn) during(t *testing.T, phase string, work func()) {
	t.Helper()
	start, before, passes := time.Now(), c.changes.Load(), 0
	for ; passes == 0 || c.changes.Load() < min(before+4, 1<<20); passes++ {
		work()
	}
	t.Logf("%s: %d passes and %d region changes in %v", phase, passes, c.changes.Load()-before, time.Since(start).Round(time.Second))
}

func TestManyRowsWhileRegionsChange(t *testing.T) {
	const regions, callers = 32, 256
	rows := sized(32_000, 1_000_000)
	keys := numbered(0, rows, 1)
	name := createTable(t, numbered(rows/regions, rows, rows/regions)...)
	client, err := remora.Connect(t.Context(), clusterURL()) // the default settings
	must(t, err)
	defer client.Close()
	table := client.Table(name)

	c := startChurn(name, keys)
	defer func() { must(t, c.stop()) }()

	// Each caller takes keys from every region, half of them by single calls and
	// half in lists.
	eachShare := func(single func(key string) error, list func(keys []string) error) {
		together(t, callers, func(caller int) error {
			var listed []string
			for i := caller; i < rows; i += callers {
				if key := keys[i*7919%rows]; caller%2 == 1 {
					listed = append(listed, key)
				} else if err := single(key); err != nil {
					return err
				}
			}
			for chunk := range slices.Chunk(listed, 100) {
				if err := list(chunk); err != nil {
					return err
				}
			}
			return nil
		})
	}
	c.during(t, "put", func() {
		eachShare(func(key string) error {
			return table.Put(t.Context(), key, hbase.Values{"d:v": valueOf(key)})
		}, func(keys []string) error {
			_, err := table.Batch(t.Context(), fillers(keys)...)
			return err
		})
	})
	c.during(t, "get", func() {
		eachShare(func(key string) error { return getFilled(t.Context(), table, key) }, func(keys []string) error {
			found, err := table.GetMany(t.Context(), keys)
			for i := 0; i < len(keys) && err == nil; i++ {
				err = checkFilled(found[keys[i]], keys[i])
			}
			return err
		})
	})
	for _, reverse := range []bool{false, true} {
		c.during(t, fmt.Sprint("scan, reverse ", reverse), func() {
			seen := 0
			for row, err := range table.Scan(t.Context(), hbase.Scan{Reverse: reverse}) {
				i := seen % rows
				if reverse {
					i = rows - 1 - i
				}
				must(t, cmp.Or(err, checkFilled(row, keys[i])))
				seen++
			}
			equal(t, "rows scanned", seen, rows)
		})
	}
}
