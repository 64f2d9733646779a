package native

import (
	"context"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/locate"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/rpc"
	"github.com/remora-hbase/remora/internal/wire"
)

// upkeepWidth is how many regions are flushed or compacted at once.
const upkeepWidth = 8

// A regionCall asks a region's server about that region.
type regionCall func(method string, param func(*pb.RegionSpecifier) proto.Message, result proto.Message) error

// Flush implements driver.Admin.
func (t *Transport) Flush(ctx context.Context, table string) error {
	return t.eachRegion(ctx, "flush", table, func(_ context.Context, call regionCall) error {
		return call("FlushRegion", func(r *pb.RegionSpecifier) proto.Message { return &pb.FlushRegionRequest{Region: r} }, new(pb.FlushRegionResponse))
	})
}

// Compact implements driver.Admin.
func (t *Transport) Compact(ctx context.Context, table string, major bool) error {
	return t.eachRegion(ctx, "compact", table, func(ctx context.Context, call regionCall) error {
		if err := call("CompactRegion", func(r *pb.RegionSpecifier) proto.Message {
			return &pb.CompactRegionRequest{Region: r, Major: &major}
		}, nil); err != nil {
			return err
		}
		b := t.start(ctx)
		return poll(&b, "a compaction", func() (bool, error) {
			var info pb.GetRegionInfoResponse
			err := call("GetRegionInfo", func(r *pb.RegionSpecifier) proto.Message {
				return &pb.GetRegionInfoRequest{Region: r, CompactionState: new(true)}
			}, &info)
			return err == nil && info.GetCompactionState() == pb.GetRegionInfoResponse_NONE, err
		})
	})
}

// eachRegion does work on every region of a table, and stops at the first failure.
func (t *Transport) eachRegion(ctx context.Context, op, table string, work func(context.Context, regionCall) error) error {
	return t.onTable(ctx, op, table, func(ctx context.Context, name *pb.TableName) error {
		regions, err := t.regions(ctx, wire.TableString(name))
		if err != nil {
			return err
		}
		cache, err := t.locator.Table(table)
		if err != nil {
			return err
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		var (
			workers sync.WaitGroup
			failed  sync.Once
		)
		turns := make(chan struct{}, upkeepWidth)
		for _, region := range regions {
			turns <- struct{}{}
			workers.Go(func() {
				defer func() { <-turns }()
				if failure := t.coverRange(ctx, cache, region, work); failure != nil {
					failed.Do(func() { err = failure; cancel() })
				}
			})
		}
		workers.Wait()
		return err
	})
}

// coverRange does work on whatever regions hold a region's keys by now.
func (t *Transport) coverRange(ctx context.Context, table *locate.Table, region hbase.Region, work func(context.Context, regionCall) error) error {
	for key := region.Start; ; {
		var at *locate.Location
		if err := work(ctx, func(method string, param func(*pb.RegionSpecifier) proto.Message, result proto.Message) error {
			b := t.start(ctx)
			return b.Do(func(limit retry.Limit) (err error) {
				if at, err = table.Locate(limit, locate.Probe{Key: key}); err != nil {
					return err
				}
				if err = at.Region.Server.Invoke(limit, rpc.Admin, method, param(fullName(at.Name)), result); err != nil && retry.Classify(err).Relocate {
					at.Invalidate()
				}
				return err
			})
		}); err != nil {
			return err
		}
		if key = at.End; key == "" || !region.Contains(key) {
			return nil
		}
	}
}
