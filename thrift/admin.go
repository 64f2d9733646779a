package thrift

import (
	"context"
	"slices"
	"strings"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
)

// onTable runs the steps of an operation on a table under one deadline, and gives them
// its name as the server spells it.
func (c *caller) onTable(ctx context.Context, op, table string, steps func(ctx context.Context, name string) error) error {
	name, err := wire.CanonicalTable(table)
	if err == nil {
		ctx, cancel := c.WithDeadline(ctx)
		defer cancel()
		err = steps(ctx, name)
	}
	return retry.Named(op, table, err)
}

// setEnabled is SetEnabled for either API. Both fail if the table is already as wanted.
func (c *caller) setEnabled(ctx context.Context, a api, table string, enabled bool, r func(method, name string) request) error {
	op := "disable"
	if enabled {
		op = "enable"
	}
	return c.onTable(ctx, op, table, func(ctx context.Context, name string) error {
		if now, err := a.IsEnabled(ctx, name); err != nil || now == enabled {
			return err
		}
		err := c.change(ctx, name, r(op+"Table", name))
		if err != nil && !retry.AsOpError(err).OutcomeUnknown {
			if now, failed := a.IsEnabled(ctx, name); failed == nil && now == enabled {
				return nil // another client got there first
			}
		}
		return err
	})
}

// inKeyOrder finishes a table's list of regions. A server may give none for a missing table.
func inKeyOrder(regions []hbase.Region) error {
	if len(regions) == 0 {
		return hbase.ErrTableNotFound
	}
	slices.SortFunc(regions, func(a, b hbase.Region) int { return strings.Compare(a.Start, b.Start) })
	return nil
}

// lacking is the part of driver.Admin that one API lacks, or both.
type lacking struct{}

func lacks(op, table, who string) error {
	return retry.Named(op, table, unsupported(who+" has no such call"))
}

func (lacking) ModifyTable(_ context.Context, s hbase.TableSchema) error {
	return lacks("alter", s.Name, "Thrift 1")
}

func (lacking) TruncateTable(_ context.Context, table string) error {
	return lacks("truncate", table, "Thrift 1")
}

func (lacking) CreateNamespace(_ context.Context, n hbase.Namespace) error {
	return lacks("create namespace", n.Name, "Thrift 1")
}

func (lacking) ModifyNamespace(_ context.Context, n hbase.Namespace) error {
	return lacks("alter namespace", n.Name, "Thrift 1")
}

func (lacking) ListNamespaces(context.Context) ([]hbase.Namespace, error) {
	return nil, lacks("list namespaces", "", "Thrift 1")
}

func (lacking) DeleteNamespace(_ context.Context, name string) error {
	return lacks("drop namespace", name, "Thrift 1")
}

func (lacking) Compact(_ context.Context, table string, _ bool) error {
	return lacks("compact", table, "Thrift 2")
}

func (lacking) CreateSnapshot(_ context.Context, _, table string) error {
	return lacks("snapshot", table, "Thrift")
}

func (lacking) ListSnapshots(context.Context) ([]hbase.Snapshot, error) {
	return nil, lacks("list snapshots", "", "Thrift")
}

func (lacking) DeleteSnapshot(_ context.Context, name string) error {
	return lacks("delete snapshot", name, "Thrift")
}

func (lacking) RestoreSnapshot(_ context.Context, _, table string) error {
	return lacks("restore", table, "Thrift")
}

func (lacking) MoveRegion(_ context.Context, r hbase.Region, _ string) error {
	return lacks("move", r.Table, "Thrift")
}

func (lacking) SplitRegion(_ context.Context, r hbase.Region, _ string) error {
	return lacks("split", r.Table, "Thrift")
}

func (lacking) MergeRegions(context.Context, []hbase.Region) error {
	return lacks("merge", "", "Thrift")
}

func (lacking) Flush(_ context.Context, table string) error { return lacks("flush", table, "Thrift") }

func (lacking) Status(context.Context) (hbase.ClusterStatus, error) {
	return hbase.ClusterStatus{}, lacks("status", "", "Thrift")
}
