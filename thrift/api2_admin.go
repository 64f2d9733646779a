package thrift

import (
	"context"
	"slices"
	"strings"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/thriftwire"
	"github.com/remora-hbase/remora/internal/thriftwire/thrift2"
	"github.com/remora-hbase/remora/internal/wire"
)

func byTable(method, name string) request {
	return request{method: method, args: &thrift2.TableCall{Table: thrift2.NewTableName(name)}}
}

func (a api2) describe(ctx context.Context, table, method string, result thriftwire.Result) error {
	return a.onTable(ctx, "describe", table, func(ctx context.Context, name string) error {
		return a.ask(ctx, name, request{method, byTable(method, name).args, result})
	})
}

func (a api2) sendSchema(ctx context.Context, op, method string, schema hbase.TableSchema, splitKeys []string) error {
	return a.onTable(ctx, op, schema.Name, func(ctx context.Context, name string) error {
		checked, err := wire.CreateTable(schema, splitKeys)
		if err != nil {
			return err
		}
		args := &thrift2.SchemaCall{Schema: thrift2.NewSchema(schema, false), SplitKeys: checked.GetSplitKeys()}
		if a.cfg.Thrift.Framed && (len(splitKeys)+len(args.Schema.Attributes) > 0 ||
			slices.ContainsFunc(args.Schema.Families, func(f *thrift2.Family) bool { return len(f.Attributes) > 0 })) {
			return unsupported("a framed Thrift 2 server corrupts split keys and uncommon attributes; use one without frames")
		}
		return a.change(ctx, name, request{method: method, args: args})
	})
}

func (a api2) CreateTable(ctx context.Context, schema hbase.TableSchema, splitKeys []string) error {
	return a.sendSchema(ctx, "create", "createTable", schema, splitKeys)
}

func (a api2) ModifyTable(ctx context.Context, schema hbase.TableSchema) error {
	return a.sendSchema(ctx, "alter", "modifyTable", schema, nil)
}

func (a api2) ListTables(ctx context.Context) (names []string, _ error) {
	var reply thrift2.TablesReply
	err := a.ask(ctx, "", request{"getTableNamesByPattern", new(thrift2.PatternCall), &reply})
	for _, name := range reply.Value {
		names = append(names, name.Convert())
	}
	slices.Sort(names)
	return names, retry.Named("list tables", "", err)
}

func (a api2) DescribeTable(ctx context.Context, table string) (hbase.TableSchema, error) {
	var reply thrift2.SchemaReply
	if err := a.describe(ctx, table, "getTableDescriptor", &reply); err != nil {
		return hbase.TableSchema{}, err
	}
	schema, err := reply.Value.Convert()
	if err != nil {
		return schema, retry.Named("describe", table, wire.Malformed(err.Error()))
	}
	return schema, nil
}

func (a api2) IsEnabled(ctx context.Context, table string) (bool, error) {
	var enabled thriftwire.FlagReply
	err := a.describe(ctx, table, "isTableEnabled", &enabled)
	return enabled.Value, err
}

func (a api2) SetEnabled(ctx context.Context, table string, enabled bool) error {
	return a.setEnabled(ctx, a, table, enabled, byTable)
}

// whenDisabled makes a change that needs a disabled table. It looks first, as the server
// has the same words for one that is enabled and one that is missing.
func (a api2) whenDisabled(ctx context.Context, op, table string, r func(name string) request) error {
	return a.onTable(ctx, op, table, func(ctx context.Context, name string) error {
		if _, err := a.IsEnabled(ctx, name); err != nil {
			return err
		}
		return a.change(ctx, name, r(name))
	})
}

func (a api2) TruncateTable(ctx context.Context, table string) error {
	return a.whenDisabled(ctx, "truncate", table, func(name string) request {
		return request{method: "truncateTable", args: &thrift2.TruncateCall{Table: thrift2.NewTableName(name), KeepSplits: true}}
	})
}

func (a api2) DeleteTable(ctx context.Context, table string) error {
	return a.whenDisabled(ctx, "drop", table, func(name string) request { return byTable("deleteTable", name) })
}

func (a api2) Regions(ctx context.Context, table string) (regions []hbase.Region, _ error) {
	var reply thrift2.LocationsReply
	if err := a.about(ctx, "regions", table, "getAllRegionLocations", &reply); err != nil {
		return nil, err
	}
	for _, l := range reply.Value {
		if l.Region.Replica == 0 && !l.Region.Split {
			regions = append(regions, l.Convert())
		}
	}
	return regions, retry.Named("regions", table, inKeyOrder(regions))
}

func (a api2) onNamespace(ctx context.Context, op, name string, r request) error {
	err := wire.CheckNamespace(name)
	if err == nil {
		err = a.change(ctx, name, r)
	}
	return retry.Named(op+" namespace", name, err)
}

func byNamespace(method string, n hbase.Namespace) request {
	return request{method: method, args: &thrift2.NamespaceCall{Space: thrift2.NewNamespace(n)}}
}

func (a api2) CreateNamespace(ctx context.Context, n hbase.Namespace) error {
	return a.onNamespace(ctx, "create", n.Name, byNamespace("createNamespace", n))
}

func (a api2) ModifyNamespace(ctx context.Context, n hbase.Namespace) error {
	return a.onNamespace(ctx, "alter", n.Name, byNamespace("modifyNamespace", n))
}

func (a api2) DeleteNamespace(ctx context.Context, name string) error {
	return a.onNamespace(ctx, "drop", name, byName("deleteNamespace", name))
}

func (a api2) ListNamespaces(ctx context.Context) (namespaces []hbase.Namespace, _ error) {
	var reply thrift2.NamespacesReply
	err := a.ask(ctx, "", request{"listNamespaceDescriptors", new(thriftwire.Empty), &reply})
	for _, n := range reply.Value {
		if n.Configuration == nil {
			n.Configuration = map[string]string{}
		}
		namespaces = append(namespaces, hbase.Namespace(*n))
	}
	slices.SortFunc(namespaces, func(a, b hbase.Namespace) int { return strings.Compare(a.Name, b.Name) })
	return namespaces, retry.Named("list namespaces", "", err)
}
