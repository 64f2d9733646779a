package native

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/locate"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
)

// Regions implements driver.Admin.
func (t *Transport) Regions(ctx context.Context, table string) (regions []hbase.Region, err error) {
	err = t.onTable(ctx, "list regions", table, func(ctx context.Context, name *pb.TableName) error {
		regions, err = t.regions(ctx, wire.TableString(name))
		return err
	})
	return regions, err
}

func (t *Transport) regions(ctx context.Context, table string) (regions []hbase.Region, _ error) {
	if table == locate.MetaTable {
		return nil, wire.Invalid("hbase:meta does not list its own region")
	}
	rows, err := t.Scan(locate.MetaTable, locate.RegionScan(table))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for {
		row, err := rows.Next(ctx)
		switch {
		case err == io.EOF && len(regions) == 0: //nolint:errorlint // only the bare value is the end
			return nil, hbase.ErrTableNotFound
		case err == io.EOF: //nolint:errorlint // as above
			return regions, nil
		case err != nil:
			return nil, err
		}
		if region, ok, err := locate.ParseRegion(table, row); err != nil {
			return nil, err
		} else if ok {
			regions = append(regions, region)
		}
	}
}

func encodedName(r hbase.Region) *pb.RegionSpecifier {
	return &pb.RegionSpecifier{Type: pb.RegionSpecifier_ENCODED_REGION_NAME.Enum(), Value: []byte(r.EncodedName)}
}

func fullName(name string) *pb.RegionSpecifier {
	return &pb.RegionSpecifier{Type: pb.RegionSpecifier_REGION_NAME.Enum(), Value: []byte(name)}
}

var errIgnored = errors.New("the master accepted the request but did not carry it out")

// confirm checks meta after a request that the master may drop without a word.
func (t *Transport) confirm(ctx context.Context, table *pb.TableName, done func(hbase.Region) bool) error {
	regions, err := t.regions(ctx, wire.TableString(table))
	if err != nil {
		return withOutcome(err, true)
	}
	if !slices.ContainsFunc(regions, done) {
		return errIgnored
	}
	return nil
}

// MoveRegion implements driver.Admin.
func (t *Transport) MoveRegion(ctx context.Context, region hbase.Region, server string) error {
	return t.onTable(ctx, "move a region of", region.Table, func(ctx context.Context, table *pb.TableName) error {
		req := &pb.MoveRegionRequest{Region: encodedName(region)}
		if server != "" {
			status, err := t.clusterStatus(ctx, pb.Option_LIVE_SERVERS)
			if err != nil {
				return err
			}
			i := slices.IndexFunc(status.GetLiveServers(), func(s *pb.LiveServerInfo) bool { return wire.ServerAddr(s.GetServer()) == server })
			if i < 0 {
				return wire.Invalid(fmt.Sprintf("%.100q is not the host and port of a live region server", server))
			}
			req.DestServerName = status.GetLiveServers()[i].GetServer()
		}
		move := func(b *retry.Budget, _ []hbase.Region) error {
			return t.tell(b, "MoveRegion", req, nil)
		}
		moved := func(now hbase.Region) bool {
			return now.Name == region.Name && now.Server != "" && (now.Server == server || server == "" && now.Server != region.Server)
		}
		return t.byRelease(ctx, func() error {
			if err := move(new(t.start(ctx)), nil); err != nil {
				return err
			}
			return t.confirm(ctx, table, moved)
		}, func() error { return t.insist(ctx, table, []hbase.Region{region}, move, moved) })
	})
}

// SplitRegion implements driver.Admin.
func (t *Transport) SplitRegion(ctx context.Context, region hbase.Region, key string) error {
	return t.onTable(ctx, "split a region of", region.Table, func(ctx context.Context, table *pb.TableName) error {
		req := &pb.SplitTableRegionRequest{RegionInfo: &pb.RegionInfo{
			RegionId: new(uint64(region.ID)), TableName: table, StartKey: []byte(region.Start), EndKey: []byte(region.End),
		}}
		req.NonceGroup, req.Nonce = t.nonce()
		if key != "" {
			if req.SplitRow = &key; !region.Contains(key) || key == region.Start {
				return wire.Invalid(fmt.Sprintf("key %.100q is not inside the region from %.100q to %.100q", key, region.Start, region.End))
			}
			if err := wire.CheckSplitKey(wire.TableString(table), key); err != nil {
				return err
			}
		}
		split := func(now hbase.Region) bool {
			return now.Start != region.Start && region.Contains(now.Start) && (key == "" || now.Start == key)
		}
		return t.byRelease(ctx, func() error {
			if err := t.procedure(ctx, "SplitRegion", req); err != nil {
				return err
			}
			return t.confirm(ctx, table, split)
		}, func() error { return t.splitRegion1(ctx, table, region, req.SplitRow, split) })
	})
}

// MergeRegions implements driver.Admin.
func (t *Transport) MergeRegions(ctx context.Context, regions []hbase.Region) error {
	if len(regions) < 2 {
		return retry.Named("merge", "", wire.Invalid("a merge needs at least two regions"))
	}
	return t.onTable(ctx, "merge regions of", regions[0].Table, func(ctx context.Context, table *pb.TableName) error {
		req := &pb.MergeTableRegionsRequest{}
		req.NonceGroup, req.Nonce = t.nonce()
		for _, region := range regions {
			req.Region = append(req.Region, encodedName(region))
		}
		return t.byRelease(ctx, func() error { return t.procedure(ctx, "MergeTableRegions", req) }, func() error { return t.mergeRegions1(ctx, table, regions) })
	})
}
