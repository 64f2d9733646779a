package admin

import (
	"context"
	"fmt"
	"slices"

	"github.com/remora-hbase/remora/hbase"
)

// Regions returns a table's regions in key order, fresh from hbase:meta.
func (a *Admin) Regions(ctx context.Context, table string) ([]hbase.Region, error) {
	return a.driver.Regions(ctx, table)
}

// RegionOf returns the region that holds a key.
func (a *Admin) RegionOf(ctx context.Context, table, key string) (hbase.Region, error) {
	regions, err := a.Regions(ctx, table)
	if err != nil {
		return hbase.Region{}, err
	}
	if i := slices.IndexFunc(regions, func(r hbase.Region) bool { return r.Contains(key) }); i >= 0 {
		return regions[i], nil
	}
	return hbase.Region{}, fmt.Errorf("no region of %s holds key %.100q: the table is changing, or meta has a hole", table, key)
}

// MoveRegion moves a region to the server at a host and port or, if that is
// empty, to any other.
func (a *Admin) MoveRegion(ctx context.Context, region hbase.Region, server string) error {
	return a.driver.MoveRegion(ctx, region, server)
}

// SplitRegion splits a region so that a new one starts at key. With an empty key
// the server picks the middle of the region's flushed data.
//
// A region that came from a split or merge can do neither until it has been
// compacted and the master has removed its parents, which takes some minutes.
func (a *Admin) SplitRegion(ctx context.Context, region hbase.Region, key string) error {
	return a.driver.SplitRegion(ctx, region, key)
}

// MergeRegions merges adjacent regions of one table.
func (a *Admin) MergeRegions(ctx context.Context, regions ...hbase.Region) error {
	return a.driver.MergeRegions(ctx, regions)
}

// Flush writes what a table holds in the servers' memory to files.
func (a *Admin) Flush(ctx context.Context, table string) error { return a.driver.Flush(ctx, table) }

// Compact has the servers merge such of a table's files as their policy picks,
// eight regions at a time.
func (a *Admin) Compact(ctx context.Context, table string) error {
	return a.driver.Compact(ctx, table, false)
}

// MajorCompact rewrites each family of each region as one file, without deleted
// and expired cells. It does not flush first.
func (a *Admin) MajorCompact(ctx context.Context, table string) error {
	return a.driver.Compact(ctx, table, true)
}
