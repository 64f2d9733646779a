//go:build realhbase

package integration

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/internal/thriftwire"
	t1 "github.com/remora-hbase/remora/internal/thriftwire/thrift1"
	t2 "github.com/remora-hbase/remora/internal/thriftwire/thrift2"
	"github.com/remora-hbase/remora/internal/wire"
)

type calls = map[string]thriftwire.Writable

// oneOf makes one of the calls.
func (c *caller) oneOf(d dice, all calls) {
	method := d.pick(slices.Sorted(maps.Keys(all))...)
	switch c.asked, _ = json.Marshal(all[method]); {
	case strings.HasPrefix(method, "scannerOpen"):
		c.scan(method, all[method], "scannerGetList", "scannerClose", 1+d.Int32N(5))
	case method == "openScanner":
		c.scan(method, all[method], "getScannerRows", "closeScanner", 1+d.Int32N(5))
	default:
		c.call(method, all[method])
	}
}

// Stamped writes have the keys of reads. Those on the server's clock have their own, since
// their deletes would hide every stamped write to come.
func (d dice) clockKey() string { return d.pick("c", "n") }

func thrift1Call(c *caller, d dice, era int64) {
	table, key, at, columns := c.table, d.key(), era+d.Int64N(4), d.scopes()
	before := []int64{0, at, at + 2, 1 << 62}[d.IntN(4)]
	// A call has edits of one kind, as the stock server reorders a mix.
	deletes := d.IntN(5) == 0
	edit := func() *t1.Edit {
		if deletes {
			return &t1.Edit{Deletes: true, Column: d.pick(d.column(), "e"), Logged: true}
		}
		return &t1.Edit{Column: d.column(), Value: d.value(), Logged: d.flip()}
	}
	batch := func(keys ...string) (rows []*t1.RowEdits) {
		for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
			rows = append(rows, &t1.RowEdits{Key: key, Edits: some(d, 0, 4, edit)})
		}
		return rows
	}
	counter := func() *t1.Increment {
		return &t1.Increment{Table: table, Key: d.clockKey(), Column: d.pick("d:n", "e:n"), Amount: d.Int64N(5) - 2}
	}
	scan := &t1.Scan{Start: d.bound(), Stop: d.bound(), Before: maybe(d, before), Columns: columns, Sorted: d.flip(), Reverse: d.flip()}
	if scan.Start != "" && scan.Stop != "" { // a backwards range reaches no server, to miss a family
		columns = slices.DeleteFunc(columns, func(c string) bool { return c == "x" })
		scan.Columns = columns
	}
	if scan.Filter = maybe(d, d.filter()); scan.Filter == nil {
		scan.CellsPerRow = maybe(d, 1+d.Int32N(3))
	}
	switch keys := some(d, 0, 5, d.key); d.IntN(8) {
	case 0, 1:
		c.oneOf(d, calls{
			"mutateRowTs":  &t1.EditAtCall{Table: table, Key: key, Edits: some(d, 0, 4, edit), At: at},
			"mutateRowsTs": &t1.BatchAtCall{Table: table, Rows: batch(keys...), At: at},
		})
	case 2:
		c.oneOf(d, calls{
			"deleteAllTs":     &t1.ColumnAtCall{Table: table, Key: key, Column: d.scope(), At: at - at%3},
			"deleteAllRowTs":  &t1.RowAtCall{Table: table, Key: key, At: at - at%3},
			"deleteAll":       &t1.ColumnCall{Table: table, Key: d.clockKey(), Column: d.scope()},
			"deleteAllRow":    &t1.RowCall{Table: table, Key: d.clockKey()},
			"mutateRow":       &t1.EditCall{Table: table, Key: d.clockKey(), Edits: some(d, 1, 3, edit)},
			"mutateRows":      &t1.BatchCall{Table: table, Rows: batch(d.clockKey(), d.clockKey())},
			"atomicIncrement": &t1.Increment{Table: table, Key: d.clockKey(), Column: d.pick("d:n", "d", "d:a", "x:n"), Amount: d.Int64N(3)},
			"increment":       &t1.IncrementCall{Increment: counter()},
			"incrementRows":   &t1.IncrementsCall{Increments: some(d, 0, 1, counter)},
			"append":          &t1.AppendCall{Append: &t1.Append{Table: table, Key: d.clockKey(), Columns: []string{"e:a", "d:a"}, Values: some(d, 1, 3, d.value)}},
			"checkAndPut":     &t1.CheckCall{Table: table, Key: d.clockKey(), Column: d.column(), Value: d.value(), Put: &t1.Edit{Column: d.column(), Value: d.value()}},
		})
	case 3:
		c.oneOf(d, calls{"scannerOpenWithScan": &t1.ScanCall{Table: table, Scan: scan}})
	default:
		key = d.pick(key, key, d.clockKey())
		c.oneOf(d, calls{
			"get":                   &t1.ColumnCall{Table: table, Key: key, Column: d.scope()},
			"getVer":                &t1.VersionsCall{Table: table, Key: key, Column: d.scope(), Versions: d.Int32N(5)},
			"getVerTs":              &t1.VersionsBeforeCall{Table: table, Key: key, Column: d.scope(), Before: before, Versions: 2},
			"getRow":                &t1.RowCall{Table: table, Key: d.pick(key, key, key, "")},
			"getRowTs":              &t1.RowAtCall{Table: table, Key: key, At: before},
			"getRowWithColumns":     &t1.ColumnsCall{Table: table, Key: key, Columns: columns},
			"getRowWithColumnsTs":   &t1.ColumnsBeforeCall{Table: table, Key: key, Columns: columns, Before: before},
			"getRows":               &t1.RowsCall{Table: table, Keys: keys},
			"getRowsTs":             &t1.RowsBeforeCall{Table: table, Keys: keys, Before: before},
			"getRowsWithColumns":    &t1.RowsColumnsCall{Table: table, Keys: keys, Columns: columns},
			"getRowsWithColumnsTs":  &t1.RowsColumnsBeforeCall{Table: table, Keys: keys, Columns: columns, Before: before},
			"scannerOpen":           &t1.ColumnsCall{Table: table, Key: scan.Start, Columns: columns},
			"scannerOpenTs":         &t1.ColumnsBeforeCall{Table: table, Key: scan.Start, Columns: columns, Before: before},
			"scannerOpenWithPrefix": &t1.ColumnsCall{Table: table, Key: scan.Start, Columns: columns},
			"scannerOpenWithStop":   &t1.RangeCall{Table: table, Start: scan.Start, Stop: scan.Stop, Columns: columns},
			"scannerOpenWithStopTs": &t1.RangeBeforeCall{Table: table, Start: scan.Start, Stop: scan.Stop, Columns: columns, Before: before},
		})
	}
}

func thrift1Admin(c *caller) {
	name := &thriftwire.NameCall{Name: c.table}
	create := &t1.CreateCall{Table: c.table, Families: []*t1.Family{
		{Name: "d:", Versions: 4, Compression: "gz", Bloom: "ROWCOL", InMemory: true, TTL: 500}, {Name: "e", Versions: 1, Compression: "NONE", Bloom: "NONE", Cache: true, TTL: -1},
	}}
	c.call("getTableRegions", name)
	c.call("createTable", create)
	c.call("createTable", create)
	c.call("getThriftServerType", new(thriftwire.Empty))
	c.call("getClusterId", new(thriftwire.Empty))
	for method := range strings.FieldsSeq("getColumnDescriptors compact majorCompact enableTable deleteTable isTableEnabled disableTable disableTable " +
		"isTableEnabled enableTable disableTable deleteTable deleteTable isTableEnabled getColumnDescriptors") {
		c.call(method, name)
	}
	c.call("getTableNames", new(thriftwire.Empty))
	c.call("getTableNamesWithIsTableEnabled", new(thriftwire.Empty))
	c.call("getTableRegions", &thriftwire.NameCall{Name: "hbase:namespace"})
	c.call("getRegionInfo", &thriftwire.NameCall{Name: "hbase:namespace,row,99999999999999"})
}

func thrift2Call(c *caller, d dice, era int64) {
	table, key := c.table, d.key()
	at := func() int64 { return era + d.Int64N(4) }
	period := func() *t2.Period {
		return maybe(d, t2.Period{First: d.Int64N(era + 1), Before: []int64{0, at(), 1 << 62}[d.IntN(3)]})
	}
	columns := func(names []string) (list []*t2.Column) {
		for _, name := range names {
			list = append(list, t2.NewColumn(name))
		}
		return list
	}
	cells := func(stamp func() *int64, names ...string) (list []*t2.Cell) {
		for _, column := range columns(slices.Compact(slices.Sorted(slices.Values(names)))) {
			list = append(list, &t2.Cell{Family: column.Family, Qualifier: *column.Qualifier, Value: d.value(), Timestamp: stamp()})
		}
		return list
	}
	unstamped := func() *int64 { return nil }
	put := func(key string) *t2.Put {
		return &t2.Put{Key: key, Timestamp: new(at()), Durability: maybe(d, d.Int32N(4)), Cells: cells(func() *int64 { return maybe(d, at()) }, some(d, 1, 4, d.column)...)}
	}
	remove := func(key string) *t2.Delete {
		r := &t2.Delete{Key: key, Scope: d.Int32N(4), Columns: columns(some(d, 0, 2, func() string { return d.pick(d.column(), "e") }))}
		for _, column := range r.Columns {
			column.Timestamp = new(at())
		}
		if r.Columns == nil {
			r.Timestamp = new(era)
		}
		return r
	}
	get := func() *t2.Get {
		g := &t2.Get{
			Key: d.pick(d.key(), d.key(), d.clockKey()), Columns: columns(d.scopes()), Timestamp: maybe(d, at()), Period: period(), Versions: maybe(d, 1+d.Int32N(4)),
			CellLimit: maybe(d, 1+d.Int32N(3)), CellOffset: maybe(d, d.Int32N(2)), Cache: maybe(d, false), FilterText: maybe(d, d.filter()),
		}
		if g.FilterText == nil && d.IntN(4) == 0 {
			g.FilterMessage = wire.FilterBytes(filter.ColumnRangeFilter{Min: "a", Max: "b"}, false)
		}
		return g
	}
	g := get()
	scan := &t2.Scan{
		Start: d.bound(), Stop: d.bound(), Reverse: d.flip(), Columns: g.Columns, Period: g.Period, Versions: g.Versions, FilterText: g.FilterText, FilterMessage: g.FilterMessage,
	}
	if scan.Start != "" && scan.Stop != "" { // as in Thrift 1
		scan.Columns = slices.DeleteFunc(slices.Clone(scan.Columns), func(c *t2.Column) bool { return c.Family == "x" })
	}
	if p := period(); p != nil {
		scan.FamilyPeriods = map[string]*t2.Period{"e": p}
	}
	if scan.Limit = maybe(d, 1+d.Int32N(4)); scan.FilterText == nil {
		scan.CellsPerRow = maybe(d, 1+d.Int32N(3))
	}
	changes := &t2.Changes{Key: key, Changes: []*t2.Change{{Put: put(key)}, {Remove: remove(key)}}[:1+d.IntN(2)]}
	family, qualifier, _ := strings.Cut(d.column(), ":")
	switch keys := slices.Compact(slices.Sorted(slices.Values(some(d, 0, 5, d.key)))); d.IntN(8) {
	case 0, 1:
		puts := &t2.PutsCall{Table: table}
		for _, key := range keys {
			puts.Puts = append(puts.Puts, put(key))
		}
		c.oneOf(d, calls{"put": &t2.PutCall{Table: table, Put: put(key)}, "putMultiple": puts})
	case 2:
		c.oneOf(d, calls{
			"deleteSingle":   &t2.DeleteCall{Table: table, Remove: remove(key)},
			"deleteMultiple": &t2.DeletesCall{Table: table, Removes: []*t2.Delete{remove(key), {Key: d.clockKey(), Scope: d.Int32N(3), Columns: columns([]string{d.pick("d:n", "d:a")})}}},
			"mutateRow":      &t2.ChangesCall{Table: table, Changes: changes},
			"checkAndPut":    &t2.CheckPutCall{Table: table, Key: key, Family: family, Qualifier: qualifier, Value: [][]byte{nil, d.value()}[d.IntN(2)], Put: put(key)},
			"checkAndDelete": &t2.CheckDeleteCall{Table: table, Key: key, Family: family, Qualifier: qualifier, Value: d.value(), Remove: remove(key)},
			"checkAndMutate": &t2.CheckChangesCall{Table: table, Key: key, Family: family, Qualifier: qualifier, Comparison: d.Int32N(6), Value: []byte(d.pick("1", "22")), Changes: changes},
			"increment": &t2.IncrementCall{Table: table, Increment: &t2.Increment{
				Key: d.clockKey(), Answer: maybe(d, d.flip()), Amounts: []*t2.Amount{{Family: "e", Qualifier: "n", Amount: 2}, {Family: "d", Qualifier: d.pick("n", "a"), Amount: -1}},
			}},
			"append": &t2.AppendCall{Table: table, Append: &t2.Append{Key: d.clockKey(), Answer: maybe(d, d.flip()), Cells: cells(unstamped, some(d, 1, 3, d.column)...)}},
		})
	default:
		gets := &t2.GetsCall{Table: table, Queries: some(d, 0, 3, get)}
		for _, g := range gets.Queries { // which of two failures comes first is not promised
			if g.FilterText != nil && *g.FilterText == "Broken(" {
				g.FilterText = nil
			}
			if g.Period != nil && g.Period.Before < g.Period.First {
				g.Period = nil
			}
		}
		c.oneOf(d, calls{
			"get": &t2.GetCall{Table: table, Query: g}, "exists": &t2.GetCall{Table: table, Query: g}, "getMultiple": gets, "existsAll": gets,
			"openScanner": &t2.ScanCall{Table: table, Scan: scan}, "getScannerResults": &t2.ScanCall{Table: table, Scan: scan, Rows: maybe(d, d.Int32N(6))},
		})
	}
}

func thrift2Admin(c *caller) {
	space, name := &thriftwire.NameCall{Name: c.table}, &t2.TableName{Space: c.table, Name: "t"}
	table, family := &t2.TableCall{Table: name}, &t2.FamilyCall{Table: name, Family: &t2.Family{Name: "f", Bloom: new(int32(2)), Encoding: new(int32(4))}}
	create := &t2.SchemaCall{SplitKeys: []string{"m", "c"}, Schema: &t2.Schema{
		Table: name, Attributes: map[string]string{"team": "ours"}, Durability: new(int32(2)),
		Families: []*t2.Family{{Name: "d", Versions: new(int32(4)), TTL: new(int32(500)), Compression: new(int32(1)), InMemory: new(true), Configuration: map[string]string{"a": "b"}}},
	}}
	c.call("createTable", create)
	c.call("createNamespace", &t2.NamespaceCall{Space: &t2.Namespace{Name: c.table}})
	c.call("getNamespaceDescriptor", space)
	c.call("modifyNamespace", &t2.NamespaceCall{Space: &t2.Namespace{Name: c.table, Configuration: map[string]string{"a": "b"}}})
	c.call("getNamespaceDescriptor", space)
	c.call("createTable", create)
	c.call("isTableAvailableWithSplit", &t2.SplitsCall{Table: name, SplitKeys: []string{"c", "m"}})
	c.call("isTableAvailableWithSplit", &t2.SplitsCall{Table: name, SplitKeys: []string{"c"}})
	c.call("modifyColumnFamily", family)
	c.call("addColumnFamily", family)
	c.call("addColumnFamily", family)
	c.call("getTableDescriptorsByNamespace", space)
	family.Family.MinVersions, family.Family.Versions = new(int32(1)), new(int32(2))
	c.call("modifyColumnFamily", family)
	c.call("deleteColumnFamily", &t2.FamilyNameCall{Table: name, Family: "d"})
	c.call("getTableDescriptors", &t2.TablesCall{Tables: []*t2.TableName{name, {Space: "default", Name: "none"}}})
	c.call("modifyTable", create)
	c.call("getTableDescriptorsByPattern", &t2.PatternCall{Pattern: new(c.table + ":.")})
	c.call("getTableNamesByPattern", &t2.PatternCall{Pattern: new("hbase:n.*|default:t1"), WithSystem: true})
	c.call("getTableNamesByNamespace", space)
	for method := range strings.FieldsSeq("tableExists isTableAvailable isTableDisabled getTableDescriptor disableTable isTableEnabled isTableDisabled") {
		c.call(method, table)
	}
	c.call("truncateTable", &t2.TruncateCall{Table: name, KeepSplits: true})
	for method := range strings.FieldsSeq("enableTable disableTable deleteTable tableExists isTableAvailable getTableDescriptor") {
		c.call(method, table)
	}
	c.call("deleteNamespace", space)
	c.call("getNamespaceDescriptor", space)
	c.call("listNamespaces", new(thriftwire.Empty))
	c.call("listNamespaceDescriptors", new(thriftwire.Empty))
}
