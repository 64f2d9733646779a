package server

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/store"
	"github.com/remora-hbase/remora/internal/wire"
)

// list returns the tables that a request names or matches, in order.
func (c *call) list(m *pb.GetTableDescriptorsRequest) (tables []*table, _ error) {
	if _, err := c.namespace(m.GetNamespace()); m.GetNamespace() != "" && err != nil {
		return nil, err
	}
	pattern, err := regexp.Compile("^(?:" + m.GetRegex() + ")$")
	if err != nil {
		return nil, lacks("the regular expression " + m.GetRegex())
	}
	all := maps.Clone(c.tables)
	if m.GetIncludeSysTables() || len(m.GetTableNames()) > 0 || m.GetNamespace() != "" {
		all[c.meta.name] = c.meta
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		full := all[name].schema.GetTableName()
		named := len(m.GetTableNames()) == 0 || slices.ContainsFunc(m.GetTableNames(), func(n *pb.TableName) bool { return wire.TableString(n) == name })
		matches := m.GetRegex() == "" || pattern.MatchString(name) || pattern.MatchString(full.GetNamespace()+":"+full.GetQualifier())
		if named && matches && (m.GetNamespace() == "" || m.GetNamespace() == full.GetNamespace()) {
			tables = append(tables, all[name])
		}
	}
	return tables, nil
}

func (c *call) tableNames(m *pb.GetTableNamesRequest) (proto.Message, error) {
	tables, err := c.list(&pb.GetTableDescriptorsRequest{Regex: m.Regex, IncludeSysTables: m.IncludeSysTables, Namespace: m.Namespace})
	var reply pb.GetTableNamesResponse
	for _, t := range tables {
		reply.TableNames = append(reply.TableNames, t.schema.GetTableName())
	}
	return &reply, err
}

func (c *call) tableDescriptors(m *pb.GetTableDescriptorsRequest) (proto.Message, error) {
	tables, err := c.list(m)
	var reply pb.GetTableDescriptorsResponse
	for _, t := range tables {
		reply.TableSchema = append(reply.TableSchema, t.schema)
	}
	return &reply, err
}

func (c *call) tableState(m *pb.GetTableStateRequest) (proto.Message, error) {
	t, err := c.table(wire.TableString(m.GetTableName()))
	if wire.TableString(m.GetTableName()) == c.meta.name {
		t = c.meta
	} else if err != nil {
		return nil, err
	}
	return &pb.GetTableStateResponse{TableState: t.state()}, nil
}

func (c *call) create(m *pb.CreateTableRequest) error {
	return c.createTable(m.GetTableSchema(), m.GetSplitKeys(), store.New(strings.Compare))
}

func (c *call) modify(m *pb.ModifyTableRequest) error {
	t, err := c.table(wire.TableString(m.GetTableName()))
	if err != nil {
		return err
	}
	if wire.TableString(m.GetTableSchema().GetTableName()) != t.name {
		return refuse("the schema is not for table %s", t.name)
	}
	return t.setSchema(m.GetTableSchema())
}

// setFamily replaces a family that exists or does not, or removes it for nil.
func (c *call) setFamily(table *pb.TableName, name string, exists bool, family *pb.ColumnFamilySchema) error {
	t, err := c.table(wire.TableString(table))
	if err != nil {
		return err
	}
	if t.cells.Has(name) != exists {
		return throw("InvalidFamilyOperationException", "family %s of %s is already there, or is missing", name, t.name)
	}
	schema := proto.CloneOf(t.schema)
	schema.ColumnFamilies = slices.DeleteFunc(schema.ColumnFamilies, func(f *pb.ColumnFamilySchema) bool { return f.GetName() == name })
	if family != nil {
		schema.ColumnFamilies = append(schema.ColumnFamilies, family)
	}
	return t.setSchema(schema)
}

func (c *call) addFamily(m *pb.AddColumnRequest) error {
	return c.setFamily(m.GetTableName(), m.GetColumnFamilies().GetName(), false, m.GetColumnFamilies())
}

func (c *call) modifyFamily(m *pb.AddColumnRequest) error {
	return c.setFamily(m.GetTableName(), m.GetColumnFamilies().GetName(), true, m.GetColumnFamilies())
}

func (c *call) deleteFamily(m *pb.DeleteColumnRequest) error {
	return c.setFamily(m.GetTableName(), m.GetColumnName(), true, nil)
}

// change changes a table that is in the given state.
func (c *call) change(name *pb.TableName, enabled bool, change func(*table)) error {
	t, err := c.tableIn(name, enabled)
	if err == nil {
		change(t)
	}
	return err
}

func (c *call) enable(m *pb.DisableTableRequest) error {
	return c.change(m.GetTableName(), false, func(t *table) { c.setEnabled(t, true) })
}

func (c *call) disable(m *pb.DisableTableRequest) error {
	return c.change(m.GetTableName(), true, func(t *table) { c.setEnabled(t, false) })
}

func (c *call) drop(m *pb.DisableTableRequest) error {
	return c.change(m.GetTableName(), false, c.deleteTable)
}

func (c *call) flushTable(m *pb.FlushTableRequest) error {
	_, err := c.tableIn(m.GetTableName(), true)
	return err
}

func (c *call) truncate(m *pb.TruncateTableRequest) error {
	t, err := c.tableIn(m.GetTableName(), false)
	if err != nil {
		return err
	}
	var splitKeys []string
	if m.GetPreserveSplits() {
		splitKeys = t.starts()[1:]
	}
	c.deleteTable(t)
	return c.createTable(t.schema, splitKeys, store.New(strings.Compare))
}
