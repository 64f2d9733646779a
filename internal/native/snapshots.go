package native

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
)

func (t *Transport) snapshotRequest(name string, table *pb.TableName) (*pb.RestoreSnapshotRequest, error) {
	req := &pb.RestoreSnapshotRequest{Snapshot: &pb.SnapshotDescription{Name: &name}}
	if table != nil {
		req.Snapshot.Table = new(wire.TableString(table))
		req.NonceGroup, req.Nonce = t.nonce()
	}
	return req, wire.CheckSnapshot(name)
}

// CreateSnapshot implements driver.Admin.
func (t *Transport) CreateSnapshot(ctx context.Context, name, table string) error {
	return t.onTable(ctx, "snapshot", table, func(ctx context.Context, table *pb.TableName) error {
		req, err := t.snapshotRequest(name, table)
		if err != nil {
			return err
		}
		var started pb.SnapshotResponse
		b := t.start(ctx)
		if err := t.tell(&b, "Snapshot", req, &started); err != nil {
			// The master has one class for every reason to refuse.
			if _, absent := t.DescribeTable(ctx, wire.TableString(table)); errors.Is(absent, hbase.ErrTableNotFound) {
				return absent
			}
			return err
		}
		if started.ProcId != nil {
			return t.await(&b, uint64(started.GetProcId()))
		}
		return poll(&b, "snapshot "+name, func() (bool, error) {
			var status pb.IsSnapshotDoneResponse
			err := t.ask(ctx, "IsSnapshotDone", &pb.RestoreSnapshotRequest{Snapshot: req.GetSnapshot()}, &status)
			_, failed := errors.AsType[*hbase.ServerError](err)
			return status.GetDone() || failed, err
		})
	})
}

// ListSnapshots implements driver.Admin.
func (t *Transport) ListSnapshots(ctx context.Context) (snapshots []hbase.Snapshot, _ error) {
	var reply pb.GetCompletedSnapshotsResponse
	if err := t.ask(ctx, "GetCompletedSnapshots", nil, &reply); err != nil {
		return nil, retry.Named("list snapshots", "", err)
	}
	for _, m := range reply.GetSnapshots() {
		snapshots = append(snapshots, hbase.Snapshot{Name: m.GetName(), Table: m.GetTable(), Created: time.UnixMilli(m.GetCreationTime())})
	}
	slices.SortFunc(snapshots, func(a, b hbase.Snapshot) int { return strings.Compare(a.Name, b.Name) })
	return snapshots, nil
}

// DeleteSnapshot implements driver.Admin.
func (t *Transport) DeleteSnapshot(ctx context.Context, name string) error {
	req, err := t.snapshotRequest(name, nil)
	if err == nil {
		b := t.start(ctx)
		err = t.tell(&b, "DeleteSnapshot", req, nil)
	}
	if errors.Is(err, hbase.ErrSnapshotNotFound) && errors.Is(err, hbase.ErrOutcomeUnknown) {
		return nil // an attempt whose reply was lost has deleted it
	}
	return retry.Named("drop snapshot", name, err)
}

// RestoreSnapshot implements driver.Admin.
func (t *Transport) RestoreSnapshot(ctx context.Context, name, table string) error {
	return t.reshape(ctx, "restore", table, func(ctx context.Context, table *pb.TableName) error {
		req, err := t.snapshotRequest(name, table)
		if err != nil {
			return err
		}
		return t.byRelease(ctx, func() error { return t.procedure(ctx, "RestoreSnapshot", req) }, func() error { return t.restoreSnapshot1(ctx, req, table) })
	})
}
