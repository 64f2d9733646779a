package locate

import (
	"maps"
	"slices"

	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/rpc"
)

// Fill caches every region of the table, and returns their servers. One scan of
// meta is enough, unless its reply would pass metaPageSize.
func (t *Table) Fill(limit retry.Limit) ([]*rpc.Server, error) {
	if t.name == MetaTable {
		_, err := t.Locate(limit, Probe{})
		return nil, err
	}
	for from := tableStart(t.name); ; {
		l, page, err := t.read(limit, Probe{Before: true}, from, false, allRows)
		if err != nil {
			return nil, err
		}
		if l != nil || page.rows == 0 || page.last == from {
			break
		}
		from = page.last
	}
	servers := map[*rpc.Server]bool{}
	for _, l := range *t.regions.Load() {
		if l.Region != nil {
			servers[l.Region.Server] = true
		}
	}
	return slices.Collect(maps.Keys(servers)), nil
}
