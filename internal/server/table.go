package server

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/locate"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/store"
	"github.com/remora-hbase/remora/internal/wire"
)

type table struct {
	name string
	// schema is replaced and never changed, so replies can share it.
	schema  *pb.TableSchema
	cells   *store.Table
	regions []*region
	enabled bool

	readOnly bool
	maxCell  int
}

func metaSchema() *pb.TableSchema {
	schema, _ := wire.TableSchema(hbase.TableSchema{ // it is valid
		Name: locate.MetaTable, Families: []hbase.Family{{Name: "info"}, {Name: "rep_barrier"}, {Name: "table"}},
		Attributes: map[string]string{"READONLY": "true"},
	})
	return schema
}

// choices are the settings that HBase checks, and that change no answer here.
var choices = map[string]string{
	"COMPRESSION":         " NONE GZ SNAPPY LZ4 LZO ZSTD BZIP2 LZMA BROTLI ",
	"DATA_BLOCK_ENCODING": " NONE PREFIX DIFF FAST_DIFF ROW_INDEX_V1 ",
	"BLOOMFILTER":         " NONE ROW ROWCOL ROWPREFIX_FIXED_LENGTH ",
	"DURABILITY":          " USE_DEFAULT SKIP_WAL ASYNC_WAL SYNC_WAL FSYNC_WAL ",
}

// defaultOnly are the settings for which any other value would change answers.
var defaultOnly = map[string]string{"NEW_VERSION_BEHAVIOR": "false", "KEEP_DELETED_CELLS": "false", "REGION_REPLICATION": "1"}

func checkSettings(settings map[string]string) error {
	for name, value := range settings {
		if only, ok := defaultOnly[name]; ok && !strings.EqualFold(value, only) || strings.HasPrefix(strings.ToLower(name), "coprocessor$") {
			return lacks("the setting " + name + "=" + value)
		}
		if all, ok := choices[name]; ok && !strings.Contains(all, " "+strings.ToUpper(value)+" ") {
			return refuse("%s cannot be %q", name, value)
		}
	}
	return nil
}

// familyDefaults are the settings that HBase writes into a family that lacks them.
var familyDefaults = map[string]string{
	"BLOCKCACHE": "true", "BLOCKSIZE": "65536", "BLOOMFILTER": "ROW", "COMPRESSION": "NONE", "DATA_BLOCK_ENCODING": "NONE",
	"INDEX_BLOCK_ENCODING": "NONE", "IN_MEMORY": "false", "KEEP_DELETED_CELLS": "FALSE", "REPLICATION_SCOPE": "0",
}

// setSchema changes nothing if it fails.
func (t *table) setSchema(m *pb.TableSchema) error {
	schema := wire.SchemaOf(m)
	for _, f := range schema.Families {
		for name, value := range familyDefaults {
			f.Attributes[name] = cmp.Or(f.Attributes[name], value)
		}
	}
	m, err := wire.TableSchema(schema)
	if err != nil {
		return err
	}
	err = checkSettings(schema.Attributes)
	families := map[string]store.Retention{}
	for _, f := range schema.Families {
		versions := max(f.MaxVersions, 1)
		if f.MinVersions > versions || f.Attributes["VERSIONS"]+f.Attributes["MIN_VERSIONS"]+f.Attributes["TTL"] != "" {
			return refuse("family %s has a bad VERSIONS, MIN_VERSIONS or TTL", f.Name)
		}
		err = cmp.Or(err, checkSettings(f.Attributes))
		families[f.Name] = store.Retention{MaxVersions: versions, MinVersions: f.MinVersions, TTL: f.TTL.Milliseconds()}
	}
	maxCell, sizeErr := strconv.Atoi(cmp.Or(schema.Attributes["hbase.server.keyvalue.maxsize"], "10485760"))
	if err := cmp.Or(err, sizeErr); err != nil {
		return err
	}
	if t.maxCell = maxCell; maxCell <= 0 {
		t.maxCell = math.MaxInt
	}
	t.schema, t.readOnly = m, strings.EqualFold(schema.Attributes["READONLY"], "true")
	t.cells.SetFamilies(families)
	return nil
}

func (t *table) starts() (keys []string) {
	for _, r := range t.regions {
		keys = append(keys, r.start)
	}
	return keys
}

// table returns a user's table.
func (c *Cluster) table(name string) (*table, error) {
	if t := c.tables[name]; t != nil {
		return t, nil
	}
	return nil, throw("TableNotFoundException", "%s", name)
}

// tableIn returns a user's table, if it is in the given state.
func (c *Cluster) tableIn(name *pb.TableName, enabled bool) (*table, error) {
	t, err := c.table(wire.TableString(name))
	switch {
	case err != nil || t.enabled == enabled:
		return t, err
	case enabled:
		return nil, throw("TableNotEnabledException", "%s", t.name)
	}
	return nil, throw("TableNotDisabledException", "%s", t.name)
}

// maxRegions is the most that one table can be created with.
const maxRegions = 1 << 20

func (c *Cluster) createTable(schema *pb.TableSchema, splitKeys []string, cells *store.Table) error {
	t := &table{name: wire.TableString(schema.GetTableName()), cells: cells}
	starts := append([]string{""}, slices.Sorted(slices.Values(splitKeys))...)
	switch namespace := schema.GetTableName().GetNamespace(); {
	case c.tables[t.name] != nil || t.name == c.meta.name:
		return throw("TableExistsException", "%s", t.name)
	case c.namespaces[namespace] == nil:
		return throw("NamespaceNotFoundException", "%s", namespace)
	case len(starts) > maxRegions || len(slices.Compact(slices.Clone(starts))) < len(starts):
		return refuse("split keys must be distinct, not empty, and fewer than %d", maxRegions)
	}
	if err := t.setSchema(schema); err != nil {
		return err
	}
	c.tables[t.name] = t
	c.replace(t, 0, 0, starts, "")
	c.recordState(t, true)
	return nil
}

func (c *Cluster) setEnabled(t *table, enabled bool) {
	for _, r := range t.regions {
		if enabled {
			c.register(r, c.pickServer(nil))
		} else {
			c.register(r, nil)
		}
	}
	c.recordState(t, enabled)
}

func (t *table) state() *pb.TableState {
	if t.enabled {
		return &pb.TableState{State: pb.TableState_ENABLED.Enum()}
	}
	return &pb.TableState{State: pb.TableState_DISABLED.Enum()}
}

func (c *Cluster) recordState(t *table, enabled bool) {
	t.enabled = enabled
	c.record(t.name, "table", map[string]string{"state": string(wire.Marshal(t.state()))})
}

func (c *Cluster) deleteTable(t *table) {
	c.replace(t, 0, len(t.regions), nil, "")
	c.meta.cells.Purge(t.name)
	delete(c.tables, t.name)
}
