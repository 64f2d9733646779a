package prefix

import (
	"context"

	"github.com/remora-hbase/remora/hbase"
)

func (t *transport) CreateTable(ctx context.Context, schema hbase.TableSchema, splitKeys []string) error {
	schema.Name = t.full(schema.Name)
	return t.Transport.CreateTable(ctx, schema, splitKeys)
}

func (t *transport) ListTables(ctx context.Context) (ours []string, _ error) {
	names, err := t.Transport.ListTables(ctx)
	for _, name := range names {
		if name, ok := t.short(name); ok {
			ours = append(ours, name)
		}
	}
	return ours, err
}

func (t *transport) DescribeTable(ctx context.Context, table string) (hbase.TableSchema, error) {
	schema, err := t.Transport.DescribeTable(ctx, t.full(table))
	schema.Name, _ = t.short(schema.Name)
	return schema, err
}

func (t *transport) ModifyTable(ctx context.Context, schema hbase.TableSchema) error {
	schema.Name = t.full(schema.Name)
	return t.Transport.ModifyTable(ctx, schema)
}

func (t *transport) IsEnabled(ctx context.Context, table string) (bool, error) {
	return t.Transport.IsEnabled(ctx, t.full(table))
}

func (t *transport) SetEnabled(ctx context.Context, table string, enabled bool) error {
	return t.Transport.SetEnabled(ctx, t.full(table), enabled)
}

func (t *transport) TruncateTable(ctx context.Context, table string) error {
	return t.Transport.TruncateTable(ctx, t.full(table))
}

func (t *transport) DeleteTable(ctx context.Context, table string) error {
	return t.Transport.DeleteTable(ctx, t.full(table))
}

func (t *transport) CreateSnapshot(ctx context.Context, name, table string) error {
	return t.Transport.CreateSnapshot(ctx, name, t.full(table))
}

func (t *transport) ListSnapshots(ctx context.Context) (ours []hbase.Snapshot, _ error) {
	snapshots, err := t.Transport.ListSnapshots(ctx)
	for _, s := range snapshots {
		var ok bool
		if s.Table, ok = t.short(s.Table); ok {
			ours = append(ours, s)
		}
	}
	return ours, err
}

func (t *transport) RestoreSnapshot(ctx context.Context, name, table string) error {
	return t.Transport.RestoreSnapshot(ctx, name, t.full(table))
}

// Regions keep the cluster's name for their table, which is how they are passed back.
func (t *transport) Regions(ctx context.Context, table string) ([]hbase.Region, error) {
	return t.Transport.Regions(ctx, t.full(table))
}

func (t *transport) Flush(ctx context.Context, table string) error {
	return t.Transport.Flush(ctx, t.full(table))
}

func (t *transport) Compact(ctx context.Context, table string, major bool) error {
	return t.Transport.Compact(ctx, t.full(table), major)
}
