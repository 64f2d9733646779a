package observe

import (
	"context"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/telemetry"
)

// admin begins an operation. Its caller defers end with the address of its error.
func (t *transport) admin(ctx *context.Context, name, table string) (end func(*error)) {
	var report func(telemetry.Outcome)
	*ctx, report = t.begin(*ctx, telemetry.Operation{Name: name, Table: table})
	return func(err *error) { report(outcome(false, *err)) }
}

func (t *transport) CreateTable(ctx context.Context, schema hbase.TableSchema, splitKeys []string) (err error) {
	defer t.admin(&ctx, "create_table", schema.Name)(&err)
	return t.Transport.CreateTable(ctx, schema, splitKeys)
}

func (t *transport) ListTables(ctx context.Context) (_ []string, err error) {
	defer t.admin(&ctx, "list_tables", "")(&err)
	return t.Transport.ListTables(ctx)
}

func (t *transport) DescribeTable(ctx context.Context, table string) (_ hbase.TableSchema, err error) {
	defer t.admin(&ctx, "describe_table", table)(&err)
	return t.Transport.DescribeTable(ctx, table)
}

func (t *transport) ModifyTable(ctx context.Context, schema hbase.TableSchema) (err error) {
	defer t.admin(&ctx, "alter_table", schema.Name)(&err)
	return t.Transport.ModifyTable(ctx, schema)
}

func (t *transport) IsEnabled(ctx context.Context, table string) (_ bool, err error) {
	defer t.admin(&ctx, "is_enabled", table)(&err)
	return t.Transport.IsEnabled(ctx, table)
}

func (t *transport) SetEnabled(ctx context.Context, table string, enabled bool) (err error) {
	defer t.admin(&ctx, "set_enabled", table)(&err)
	return t.Transport.SetEnabled(ctx, table, enabled)
}

func (t *transport) TruncateTable(ctx context.Context, table string) (err error) {
	defer t.admin(&ctx, "truncate_table", table)(&err)
	return t.Transport.TruncateTable(ctx, table)
}

func (t *transport) DeleteTable(ctx context.Context, table string) (err error) {
	defer t.admin(&ctx, "drop_table", table)(&err)
	return t.Transport.DeleteTable(ctx, table)
}

func (t *transport) CreateNamespace(ctx context.Context, namespace hbase.Namespace) (err error) {
	defer t.admin(&ctx, "create_namespace", "")(&err)
	return t.Transport.CreateNamespace(ctx, namespace)
}

func (t *transport) ModifyNamespace(ctx context.Context, namespace hbase.Namespace) (err error) {
	defer t.admin(&ctx, "alter_namespace", "")(&err)
	return t.Transport.ModifyNamespace(ctx, namespace)
}

func (t *transport) ListNamespaces(ctx context.Context) (_ []hbase.Namespace, err error) {
	defer t.admin(&ctx, "list_namespaces", "")(&err)
	return t.Transport.ListNamespaces(ctx)
}

func (t *transport) DeleteNamespace(ctx context.Context, name string) (err error) {
	defer t.admin(&ctx, "drop_namespace", "")(&err)
	return t.Transport.DeleteNamespace(ctx, name)
}

func (t *transport) CreateSnapshot(ctx context.Context, name, table string) (err error) {
	defer t.admin(&ctx, "create_snapshot", table)(&err)
	return t.Transport.CreateSnapshot(ctx, name, table)
}

func (t *transport) ListSnapshots(ctx context.Context) (_ []hbase.Snapshot, err error) {
	defer t.admin(&ctx, "list_snapshots", "")(&err)
	return t.Transport.ListSnapshots(ctx)
}

func (t *transport) DeleteSnapshot(ctx context.Context, name string) (err error) {
	defer t.admin(&ctx, "drop_snapshot", "")(&err)
	return t.Transport.DeleteSnapshot(ctx, name)
}

func (t *transport) RestoreSnapshot(ctx context.Context, name, table string) (err error) {
	defer t.admin(&ctx, "restore_snapshot", table)(&err)
	return t.Transport.RestoreSnapshot(ctx, name, table)
}

func (t *transport) Regions(ctx context.Context, table string) (_ []hbase.Region, err error) {
	defer t.admin(&ctx, "list_regions", table)(&err)
	return t.Transport.Regions(ctx, table)
}

func (t *transport) MoveRegion(ctx context.Context, region hbase.Region, server string) (err error) {
	defer t.admin(&ctx, "move_region", region.Table)(&err)
	return t.Transport.MoveRegion(ctx, region, server)
}

func (t *transport) SplitRegion(ctx context.Context, region hbase.Region, key string) (err error) {
	defer t.admin(&ctx, "split_region", region.Table)(&err)
	return t.Transport.SplitRegion(ctx, region, key)
}

func (t *transport) MergeRegions(ctx context.Context, regions []hbase.Region) (err error) {
	defer t.admin(&ctx, "merge_regions", "")(&err)
	return t.Transport.MergeRegions(ctx, regions)
}

func (t *transport) Flush(ctx context.Context, table string) (err error) {
	defer t.admin(&ctx, "flush", table)(&err)
	return t.Transport.Flush(ctx, table)
}

func (t *transport) Compact(ctx context.Context, table string, major bool) (err error) {
	defer t.admin(&ctx, "compact", table)(&err)
	return t.Transport.Compact(ctx, table, major)
}

func (t *transport) Status(ctx context.Context) (_ hbase.ClusterStatus, err error) {
	defer t.admin(&ctx, "status", "")(&err)
	return t.Transport.Status(ctx)
}
