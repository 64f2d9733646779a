package native

// The master of HBase 1 has procedures only to create, drop, enable and disable. It
// acknowledges any other change before making it, and may drop it without a word.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/rpc"
	"github.com/remora-hbase/remora/internal/wire"
)

// byRelease runs one of two ways to make a change.
func (t *Transport) byRelease(ctx context.Context, withProcedures, onHBase1 func() error) error {
	switch err := t.require(ctx, procedures); {
	case errors.Is(err, errors.ErrUnsupported):
		return onHBase1()
	case err != nil:
		return err
	}
	return withProcedures()
}

func (t *Transport) tableState1(ctx context.Context, name *pb.TableName) (state pb.TableState_State, _ error) {
	if _, err := t.DescribeTable(ctx, wire.TableString(name)); err != nil {
		return state, err
	}
	b := t.start(ctx)
	err := b.Do(func(limit retry.Limit) (err error) {
		state, err = t.finder.TableState(limit, wire.TableString(name))
		return err
	})
	return state, err
}

func (t *Transport) modifyTable1(ctx context.Context, req *pb.ModifyTableRequest) error {
	b := t.start(ctx)
	if err := t.tell(&b, "ModifyTable", req, nil); err != nil {
		return err
	}
	return poll(&b, "the reopening of the table's regions", func() (bool, error) {
		var status pb.GetSchemaAlterStatusResponse
		err := t.ask(ctx, "GetSchemaAlterStatus", &pb.GetTableStateRequest{TableName: req.GetTableName()}, &status)
		return err == nil && status.GetYetToUpdateRegions() == 0, err
	})
}

func (t *Transport) restoreSnapshot1(ctx context.Context, req *pb.RestoreSnapshotRequest, table *pb.TableName) error {
	b, req := t.start(ctx), &pb.RestoreSnapshotRequest{Snapshot: req.GetSnapshot()}
	if err := t.tell(&b, "RestoreSnapshot", req, nil); err != nil {
		return err
	}
	return poll(&b, "the restore", func() (bool, error) {
		var status pb.IsSnapshotDoneResponse
		err := t.ask(ctx, "IsRestoreSnapshotDone", req, &status)
		if _, failed := errors.AsType[*hbase.ServerError](err); err != nil || !status.GetDone() {
			return failed, err
		}
		// A clone's regions open afterwards.
		_, settled, err := t.settled(ctx, table)
		return settled, err
	})
}

// settled returns a table's regions, and whether all have a server and none is in transition.
func (t *Transport) settled(ctx context.Context, table *pb.TableName) ([]hbase.Region, bool, error) {
	regions, err := t.regions(ctx, wire.TableString(table))
	if err != nil {
		return nil, false, err
	}
	status, err := t.clusterStatus(ctx)
	moving := map[string]bool{}
	for _, region := range status.GetRegionsInTransition() {
		moving[string(region.GetSpec().GetValue())] = true
	}
	return regions, err == nil && !slices.ContainsFunc(regions, func(r hbase.Region) bool { return moving[r.EncodedName] }), err
}

// insist asks for a change to some regions until meta shows one that is done, with none in
// transition. ask is given the regions as they are by then.
func (t *Transport) insist(ctx context.Context, table *pb.TableName, subjects []hbase.Region,
	ask func(*retry.Budget, []hbase.Region) error, done func(hbase.Region) bool,
) error {
	const asks, gap = 5, time.Second
	var (
		asked int
		last  time.Time
		b     = t.start(ctx)
	)
	err := poll(&b, "the change", func() (bool, error) {
		regions, settled, err := t.settled(ctx, table)
		if err != nil || !settled {
			return false, err
		}
		now := slices.DeleteFunc(slices.Clone(regions), func(r hbase.Region) bool {
			return !slices.ContainsFunc(subjects, func(s hbase.Region) bool { return s.Name == r.Name })
		})
		switch gone := len(now) < len(subjects); {
		case gone && asked == 0:
			return true, errors.New("the region no longer exists")
		case slices.ContainsFunc(regions, done):
			return true, nil
		case gone || time.Since(last) < gap:
			return false, nil
		case asked == asks:
			return false, errIgnored
		}
		asked, last = asked+1, time.Now()
		if err := ask(&b, now); err != nil && asked == 1 { // a later one may have met the first at work
			return !errors.Is(err, hbase.ErrOutcomeUnknown), err
		}
		return false, nil
	})
	if err != nil && asked == 0 {
		return withOutcome(err, false)
	}
	return err
}

func (t *Transport) splitRegion1(ctx context.Context, table *pb.TableName, region hbase.Region, key *string, done func(hbase.Region) bool) error {
	req := &pb.SplitRegionRequest{Region: fullName(region.Name), SplitPoint: key}
	return t.insist(ctx, table, []hbase.Region{region}, func(b *retry.Budget, now []hbase.Region) error {
		limit, _ := b.Attempt()
		if now[0].Server == "" {
			return errors.New("the region is not open")
		}
		if err := t.pool.Server(now[0].Server).Invoke(limit, rpc.Admin, "SplitRegion", req, nil); err != nil {
			return withOutcome(err, !retry.Classify(err).Refused)
		}
		return nil
	}, done)
}

func (t *Transport) mergeRegions1(ctx context.Context, table *pb.TableName, regions []hbase.Region) error {
	if len(regions) > 2 {
		return t.require(ctx, wideMerges)
	}
	regions = slices.SortedFunc(slices.Values(regions), func(a, b hbase.Region) int { return strings.Compare(a.Start, b.Start) })
	low, high := regions[0], regions[1]
	if low.End != high.Start || low.End == "" || low.Table != high.Table {
		return wire.Invalid(fmt.Sprintf("regions %s and %s are not neighbours", low.EncodedName, high.EncodedName))
	}
	req := &pb.DispatchMergingRegionsRequest{RegionA: encodedName(low), RegionB: encodedName(high)}
	return t.insist(ctx, table, regions, func(b *retry.Budget, _ []hbase.Region) error {
		return t.tell(b, "DispatchMergingRegions", req, nil)
	}, func(now hbase.Region) bool { return now.Start == low.Start && now.End == high.End && now.Server != "" })
}
