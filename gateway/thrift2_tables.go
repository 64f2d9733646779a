package gateway

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/thriftwire"
	t2 "github.com/remora-hbase/remora/internal/thriftwire/thrift2"
	"github.com/remora-hbase/remora/internal/wire"
)

func thrift2Tables() map[string]method {
	return map[string]method{
		"createTable": on(writes, func(s *session, c *t2.SchemaCall) (reply, error) {
			schema, err := c.Schema.Convert()
			if err != nil {
				return nil, err
			}
			return nil, s.admin.CreateTable(s.life, schema, c.SplitKeys...)
		}),
		"modifyTable": on(writes, func(s *session, c *t2.SchemaCall) (reply, error) {
			schema, err := c.Schema.Convert()
			if err != nil {
				return nil, err
			}
			return nil, s.client.Transport().ModifyTable(s.life, schema)
		}),
		"addColumnFamily": on(writes, func(s *session, c *t2.FamilyCall) (reply, error) {
			return nil, s.replaceFamily(c.Table, c.Family.Name, false, c.Family)
		}),
		"modifyColumnFamily": on(writes, func(s *session, c *t2.FamilyCall) (reply, error) {
			return nil, s.replaceFamily(c.Table, c.Family.Name, true, c.Family)
		}),
		"deleteColumnFamily": on(writes, func(s *session, c *t2.FamilyNameCall) (reply, error) {
			return nil, s.replaceFamily(c.Table, c.Family, true, nil)
		}),
		"deleteTable": on(writes, func(s *session, c *t2.TableCall) (reply, error) {
			return nil, s.client.Transport().DeleteTable(s.life, c.Table.Convert())
		}),
		"truncateTable": on(writes, func(s *session, c *t2.TruncateCall) (reply, error) {
			return nil, s.client.Transport().TruncateTable(s.life, c.Table.Convert())
		}),
		"enableTable":  on(writes, func(s *session, c *t2.TableCall) (reply, error) { return nil, s.setEnabled(c.Table.Convert(), true) }),
		"disableTable": on(writes, func(s *session, c *t2.TableCall) (reply, error) { return nil, s.setEnabled(c.Table.Convert(), false) }),

		"tableExists": on(reads, func(s *session, c *t2.TableCall) (reply, error) {
			return flag(s.admin.TableExists(s.life, c.Table.Convert()))
		}),
		"isTableEnabled": on(reads, func(s *session, c *t2.TableCall) (reply, error) {
			return flag(s.admin.IsEnabled(s.life, c.Table.Convert()))
		}),
		"isTableDisabled": on(reads, func(s *session, c *t2.TableCall) (reply, error) {
			enabled, err := s.admin.IsEnabled(s.life, c.Table.Convert())
			return flag(!enabled, err)
		}),
		"isTableAvailable": on(reads, func(s *session, c *t2.TableCall) (reply, error) { return flag(s.available(c.Table.Convert(), nil)) }),
		"isTableAvailableWithSplit": on(reads, func(s *session, c *t2.SplitsCall) (reply, error) {
			return flag(s.available(c.Table.Convert(), c.SplitKeys))
		}),

		"getTableDescriptor": on(reads, func(s *session, c *t2.TableCall) (reply, error) {
			schema, err := s.admin.DescribeTable(s.life, c.Table.Convert())
			return &t2.SchemaReply{Value: t2.NewSchema(schema, true)}, err
		}),
		"getTableDescriptors": on(reads, func(s *session, c *t2.TablesCall) (reply, error) {
			if len(c.Tables) == 0 {
				return s.schemas(s.admin.ListTables(s.life))
			}
			return s.schemas(each(c.Tables, (*t2.TableName).Convert), nil)
		}),
		"getTableDescriptorsByPattern":   on(reads, func(s *session, c *t2.PatternCall) (reply, error) { return s.schemas(s.matching(c)) }),
		"getTableDescriptorsByNamespace": on(reads, func(s *session, c *thriftwire.NameCall) (reply, error) { return s.schemas(s.within(c.Name)) }),
		"getTableNamesByPattern":         on(reads, func(s *session, c *t2.PatternCall) (reply, error) { return tableNames(s.matching(c)) }),
		"getTableNamesByNamespace":       on(reads, func(s *session, c *thriftwire.NameCall) (reply, error) { return tableNames(s.within(c.Name)) }),

		"getRegionLocation": on(reads, func(s *session, c *t2.KeyCall) (reply, error) {
			region, err := s.admin.RegionOf(s.life, c.Table, c.Key)
			return &t2.LocationReply{Value: t2.NewLocation(region)}, err
		}),
		"getAllRegionLocations": on(reads, func(s *session, c *thriftwire.NameCall) (reply, error) {
			regions, err := s.regions(c.Name)
			return &t2.LocationsReply{Value: each(regions, t2.NewLocation)}, err
		}),
	}
}

// replaceFamily removes a family, if it is to exist, and adds another, unless that is nil.
func (s *session) replaceFamily(table *t2.TableName, name string, exists bool, with *t2.Family) error {
	return s.admin.AlterTable(s.life, table.Convert(), func(schema *hbase.TableSchema) error {
		if (schema.Family(name) != nil) != exists {
			return exception("InvalidFamilyOperationException", "table %s %s family %.200q", schema.Name, map[bool]string{false: "already has", true: "has no"}[exists], name)
		}
		if schema.Families = slices.DeleteFunc(schema.Families, func(f hbase.Family) bool { return f.Name == name }); with == nil {
			return nil
		}
		family, err := with.Convert()
		schema.Families = append(schema.Families, family)
		return err
	})
}

// available reports whether all of a table's regions are open, and one begins at each
// split key.
func (s *session) available(table string, splitKeys []string) (bool, error) {
	regions, err := s.regions(table)
	starts := each(regions, func(r hbase.Region) string { return r.Start })
	return len(regions) > 0 && !slices.ContainsFunc(regions, func(r hbase.Region) bool { return r.Server == "" }) &&
		!slices.ContainsFunc(splitKeys, func(key string) bool {
			_, found := slices.BinarySearch(starts, key)
			return !found
		}), err
}

func tableNames(names []string, err error) (reply, error) {
	return &t2.TablesReply{Value: each(names, t2.NewTableName)}, err
}

// schemas describes those of the tables that exist.
func (s *session) schemas(names []string, err error) (reply, error) {
	ctx, cancel := s.client.Transport().WithDeadline(s.life)
	defer cancel()
	var found t2.SchemasReply
	for _, name := range names {
		if schema, err := s.admin.DescribeTable(ctx, name); err == nil {
			found.Value = append(found.Value, t2.NewSchema(schema, true))
		} else if !errors.Is(err, hbase.ErrTableNotFound) {
			return nil, err
		}
	}
	return &found, err
}

// systemTables are those that HBase may have of its own, which a client does not list.
var systemTables = []string{"acl", "labels", "meta", "namespace", "quota", "replication", "rsgroup", "slowlog"}

func (s *session) tables(withSystem bool) ([]string, error) {
	ctx, cancel := s.client.Transport().WithDeadline(s.life)
	defer cancel()
	names, err := s.admin.ListTables(ctx)
	for i := 0; i < len(systemTables) && withSystem && err == nil; i++ {
		var exists bool
		if exists, err = s.admin.TableExists(ctx, "hbase:"+systemTables[i]); exists {
			names = append(names, "hbase:"+systemTables[i])
		}
	}
	slices.Sort(names)
	return names, err
}

// matching lists the tables whose whole name matches, with or without its default namespace.
func (s *session) matching(c *t2.PatternCall) ([]string, error) {
	names, err := s.tables(c.WithSystem)
	if err != nil || c.Pattern == nil {
		return names, err
	}
	pattern, err := regexp.Compile("^(?:" + *c.Pattern + ")$")
	if err != nil {
		return nil, wire.Invalid(fmt.Sprintf("%.300v", err))
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return !pattern.MatchString(name) && (strings.Contains(name, ":") || !pattern.MatchString("default:"+name))
	}), nil
}

func (s *session) within(namespace string) ([]string, error) {
	if _, err := s.namespace(namespace); err != nil {
		return nil, err
	}
	names, err := s.tables(namespace == "hbase")
	return slices.DeleteFunc(names, func(name string) bool { return t2.NewTableName(name).Space != namespace }), err
}

func (s *session) namespace(name string) (*t2.Namespace, error) {
	all, err := s.admin.ListNamespaces(s.life)
	if i := slices.IndexFunc(all, func(n hbase.Namespace) bool { return n.Name == name }); i >= 0 {
		return t2.NewNamespace(all[i]), nil
	}
	return nil, cmp.Or(err, fmt.Errorf("%w: %.200q", hbase.ErrNamespaceNotFound, name))
}

func thrift2Namespaces() map[string]method {
	return map[string]method{
		"createNamespace": on(writes, func(s *session, c *t2.NamespaceCall) (reply, error) {
			return nil, s.client.Transport().CreateNamespace(s.life, hbase.Namespace(*c.Space))
		}),
		"modifyNamespace": on(writes, func(s *session, c *t2.NamespaceCall) (reply, error) {
			return nil, s.client.Transport().ModifyNamespace(s.life, hbase.Namespace(*c.Space))
		}),
		"deleteNamespace": on(writes, func(s *session, c *thriftwire.NameCall) (reply, error) {
			return nil, s.client.Transport().DeleteNamespace(s.life, c.Name)
		}),
		"getNamespaceDescriptor": on(reads, func(s *session, c *thriftwire.NameCall) (reply, error) {
			found, err := s.namespace(c.Name)
			return &t2.NamespaceReply{Value: found}, err
		}),
		"listNamespaceDescriptors": on(reads, func(s *session, _ *thriftwire.Empty) (reply, error) {
			all, err := s.admin.ListNamespaces(s.life)
			return &t2.NamespacesReply{Value: each(all, t2.NewNamespace)}, err
		}),
		"listNamespaces": on(reads, func(s *session, _ *thriftwire.Empty) (reply, error) {
			all, err := s.admin.ListNamespaces(s.life)
			return &thriftwire.NamesReply{Value: each(all, func(n hbase.Namespace) string { return n.Name })}, err
		}),
	}
}
