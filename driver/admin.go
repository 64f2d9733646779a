package driver

import (
	"context"

	"github.com/remora-hbase/remora/hbase"
)

// Admin is the part of a Transport that administers a cluster. Each change
// returns once the cluster has finished it. Package admin says what each does.
type Admin interface {
	CreateTable(ctx context.Context, schema hbase.TableSchema, splitKeys []string) error
	ListTables(ctx context.Context) ([]string, error)
	DescribeTable(ctx context.Context, table string) (hbase.TableSchema, error)
	// ModifyTable replaces a table's whole schema.
	ModifyTable(ctx context.Context, schema hbase.TableSchema) error
	IsEnabled(ctx context.Context, table string) (bool, error)
	// SetEnabled succeeds if the table is already in that state.
	SetEnabled(ctx context.Context, table string, enabled bool) error
	// TruncateTable and DeleteTable need a disabled table.
	TruncateTable(ctx context.Context, table string) error
	DeleteTable(ctx context.Context, table string) error

	CreateNamespace(ctx context.Context, namespace hbase.Namespace) error
	ModifyNamespace(ctx context.Context, namespace hbase.Namespace) error
	ListNamespaces(ctx context.Context) ([]hbase.Namespace, error)
	DeleteNamespace(ctx context.Context, name string) error

	CreateSnapshot(ctx context.Context, name, table string) error
	ListSnapshots(ctx context.Context) ([]hbase.Snapshot, error)
	DeleteSnapshot(ctx context.Context, name string) error
	// RestoreSnapshot overwrites a disabled table, or creates a missing one.
	RestoreSnapshot(ctx context.Context, name, table string) error

	Regions(ctx context.Context, table string) ([]hbase.Region, error)
	MoveRegion(ctx context.Context, region hbase.Region, server string) error
	SplitRegion(ctx context.Context, region hbase.Region, key string) error
	MergeRegions(ctx context.Context, regions []hbase.Region) error
	Flush(ctx context.Context, table string) error
	Compact(ctx context.Context, table string, major bool) error

	Status(ctx context.Context) (hbase.ClusterStatus, error)
}
