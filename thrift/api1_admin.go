package thrift

import (
	"context"
	"maps"
	"slices"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/thriftwire"
	"github.com/remora-hbase/remora/internal/thriftwire/thrift1"
	"github.com/remora-hbase/remora/internal/wire"
)

func byName(method, name string) request {
	return request{method: method, args: &thriftwire.NameCall{Name: name}}
}

// about makes a call whose one argument is a table's name.
func (c *caller) about(ctx context.Context, op, table, method string, result thriftwire.Result) error {
	return c.onTable(ctx, op, table, func(ctx context.Context, name string) error {
		return c.ask(ctx, name, request{method, &thriftwire.NameCall{Name: name}, result})
	})
}

func (a api1) CreateTable(ctx context.Context, schema hbase.TableSchema, splitKeys []string) error {
	return a.onTable(ctx, "create", schema.Name, func(ctx context.Context, name string) error {
		if _, err := wire.CreateTable(schema, splitKeys); err != nil {
			return err
		}
		if len(splitKeys)+len(schema.Attributes) > 0 {
			return unsupported("Thrift 1 has no split keys, and no attributes of a table")
		}
		args := &thrift1.CreateCall{Table: name}
		for _, family := range schema.Families {
			f, err := thrift1.NewFamily(family)
			if err != nil {
				return err
			}
			args.Families = append(args.Families, f)
		}
		return a.change(ctx, name, request{method: "createTable", args: args})
	})
}

func (a api1) ListTables(ctx context.Context) ([]string, error) {
	var names thriftwire.NamesReply
	err := a.ask(ctx, "", request{"getTableNames", new(thriftwire.Empty), &names})
	slices.Sort(names.Value)
	return names.Value, retry.Named("list tables", "", err)
}

func (a api1) DescribeTable(ctx context.Context, table string) (schema hbase.TableSchema, err error) {
	var reply thrift1.FamiliesReply
	if err := a.about(ctx, "describe", table, "getColumnDescriptors", &reply); err != nil {
		return schema, err
	}
	schema.Name, _ = wire.CanonicalTable(table) // checked
	for _, name := range slices.Sorted(maps.Keys(reply.Value)) {
		family, err := reply.Value[name].Convert()
		if err != nil {
			return schema, retry.Named("describe", table, wire.Malformed(err.Error()))
		}
		schema.Families = append(schema.Families, family)
	}
	return schema, nil
}

func (a api1) IsEnabled(ctx context.Context, table string) (bool, error) {
	var enabled thriftwire.FlagReply
	err := a.about(ctx, "describe", table, "isTableEnabled", &enabled)
	return enabled.Value, err
}

func (a api1) SetEnabled(ctx context.Context, table string, enabled bool) error {
	return a.setEnabled(ctx, a, table, enabled, byName)
}

func (a api1) DeleteTable(ctx context.Context, table string) error {
	return a.onTable(ctx, "drop", table, func(ctx context.Context, name string) error { return a.change(ctx, name, byName("deleteTable", name)) })
}

func (a api1) Regions(ctx context.Context, table string) (regions []hbase.Region, _ error) {
	var reply thrift1.RegionsReply
	if err := a.about(ctx, "regions", table, "getTableRegions", &reply); err != nil {
		return nil, err
	}
	name, _ := wire.CanonicalTable(table) // checked
	for _, r := range reply.Value {
		regions = append(regions, r.Convert(name))
	}
	return regions, retry.Named("regions", table, inKeyOrder(regions))
}

// Compact only asks for a compaction, as Thrift cannot see one end.
func (a api1) Compact(ctx context.Context, table string, major bool) error {
	if major {
		return a.about(ctx, "compact", table, "majorCompact", nil)
	}
	return a.about(ctx, "compact", table, "compact", nil)
}
