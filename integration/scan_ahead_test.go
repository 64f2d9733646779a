package integration

import (
	"fmt"
	"slices"
	"testing"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
)

func wantScanners(t *testing.T, client *remora.Client, want int) {
	t.Helper()
	eventually(t, func() error {
		open := 0
		for _, server := range client.State().Servers {
			open += server.Scanners
		}
		if open != want {
			return fmt.Errorf("%d scanners are open, and not %d", open, want)
		}
		return nil
	})
}

// The regions have 5 rows each but for the fourth, which has 100. A page has one or two.
func TestScanReadsAheadOverSmallRegions(t *testing.T) {
	keys := numbered(0, 130, 1)
	name := createTable(t, keys[5], keys[10], keys[15], keys[115], keys[120], keys[125])
	client := connect(t, pageSize(150))
	table := client.Table(name)
	fill(t, table, keys)

	var got []string
	for row, err := range table.Scan(t.Context(), hbase.Scan{}) {
		must(t, err)
		switch got = append(got, row.Key); row.Key {
		case keys[0], keys[60], keys[115]:
			wantScanners(t, client, 1)
		case keys[5]:
			wantScanners(t, client, 2)
			moveRegion(t, name, keys[10]) // from under the scanner that is ahead
		case keys[10]:
			splitRegion(t, name, keys[20])
		}
	}
	equal(t, "keys", got, keys)

	slices.Reverse(keys)
	equal(t, "keys in reverse", scanKeys(t, table, hbase.Scan{Reverse: true}), keys)
	for row, err := range table.Scan(t.Context(), hbase.Scan{Reverse: true}) {
		if must(t, err); row.Key == keys[5] {
			wantScanners(t, client, 2)
			break
		}
	}
	wantScanners(t, client, 0)
}
