package admin

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/remora-hbase/remora/hbase"
)

// CreateSnapshot takes a snapshot of a table, with every write that was
// acknowledged before the call. If the name is taken it returns
// [hbase.ErrSnapshotExists].
func (a *Admin) CreateSnapshot(ctx context.Context, name, table string) error {
	return a.driver.CreateSnapshot(ctx, name, table)
}

// ListSnapshots returns the finished snapshots, in order of name.
func (a *Admin) ListSnapshots(ctx context.Context) ([]hbase.Snapshot, error) {
	return a.driver.ListSnapshots(ctx)
}

// DropSnapshot deletes a snapshot. Tables that were cloned from it keep their data.
func (a *Admin) DropSnapshot(ctx context.Context, name string) error {
	return a.driver.DeleteSnapshot(ctx, name)
}

// CloneSnapshot makes a new table from a snapshot. If the table's name is taken it
// returns [hbase.ErrTableExists].
func (a *Admin) CloneSnapshot(ctx context.Context, name, table string) error {
	return a.steps(ctx, func(ctx context.Context) error {
		// The same request would overwrite a disabled table.
		if exists, err := a.TableExists(ctx, table); err != nil {
			return err
		} else if exists {
			return fmt.Errorf("clone snapshot %s as %s: %w", name, table, hbase.ErrTableExists)
		}
		return a.driver.RestoreSnapshot(ctx, name, table)
	})
}

// RestoreSnapshot puts a table back as it was in a snapshot, and leaves it
// enabled. If the table has been dropped, it makes it again.
//
// It first saves the table in another snapshot, which it drops on success and
// names in the error otherwise.
func (a *Admin) RestoreSnapshot(ctx context.Context, name string) error {
	return a.steps(ctx, func(ctx context.Context) error {
		snapshots, err := a.ListSnapshots(ctx)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(snapshots, func(s hbase.Snapshot) bool { return s.Name == name })
		if i < 0 {
			return fmt.Errorf("restore snapshot %s: %w", name, hbase.ErrSnapshotNotFound)
		}
		table := snapshots[i].Table
		if exists, err := a.TableExists(ctx, table); err != nil {
			return err
		} else if !exists {
			return a.driver.RestoreSnapshot(ctx, name, table)
		}
		return a.whenDisabled(ctx, table, func(ctx context.Context, table string) error { return a.overwrite(ctx, name, table) })
	})
}

func (a *Admin) overwrite(ctx context.Context, name, table string) error {
	saved := fmt.Sprintf("before-%s-%d", name, time.Now().UnixMilli())
	if err := a.CreateSnapshot(ctx, saved, table); err != nil {
		return err
	}
	if err := a.steps(ctx,
		func(ctx context.Context) error { return a.driver.RestoreSnapshot(ctx, name, table) },
		func(ctx context.Context) error { return a.EnableTable(ctx, table) },
		func(ctx context.Context) error { return a.DropSnapshot(ctx, saved) },
	); err != nil {
		return fmt.Errorf("%w; snapshot %s holds the table as it was before", err, saved)
	}
	return nil
}
