package gateway

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/thriftwire"
	t1 "github.com/remora-hbase/remora/internal/thriftwire/thrift1"
	"github.com/remora-hbase/remora/internal/wire"
)

// latest stands for no timestamp.
const latest = math.MaxInt64

func thrift1Methods() map[string]method {
	return withIdentity(thrift1Reads(), thrift1Scans(), thrift1Writes(), thrift1Tables())
}

func thrift1Reads() map[string]method {
	return map[string]method{
		"get": on(reads, func(s *session, c *t1.ColumnCall) (reply, error) {
			return s.versions(&t1.VersionsBeforeCall{Table: c.Table, Key: c.Key, Column: c.Column, Before: latest, Versions: 1, Attributes: c.Attributes})
		}),
		"getVer": on(reads, func(s *session, c *t1.VersionsCall) (reply, error) {
			return s.versions(&t1.VersionsBeforeCall{Table: c.Table, Key: c.Key, Column: c.Column, Before: latest, Versions: c.Versions, Attributes: c.Attributes})
		}),
		"getVerTs": on(reads, (*session).versions),
		"getRow": on(reads, func(s *session, c *t1.RowCall) (reply, error) {
			return s.rows(c.Table, []string{c.Key}, nil, latest, c.Attributes)
		}),
		"getRowTs": on(reads, func(s *session, c *t1.RowAtCall) (reply, error) {
			return s.rows(c.Table, []string{c.Key}, nil, c.At, c.Attributes)
		}),
		"getRowWithColumns": on(reads, func(s *session, c *t1.ColumnsCall) (reply, error) {
			return s.rows(c.Table, []string{c.Key}, c.Columns, latest, c.Attributes)
		}),
		"getRowWithColumnsTs": on(reads, func(s *session, c *t1.ColumnsBeforeCall) (reply, error) {
			return s.rows(c.Table, []string{c.Key}, c.Columns, c.Before, c.Attributes)
		}),
		"getRows": on(reads, func(s *session, c *t1.RowsCall) (reply, error) {
			return s.rows(c.Table, c.Keys, nil, latest, c.Attributes)
		}),
		"getRowsTs": on(reads, func(s *session, c *t1.RowsBeforeCall) (reply, error) {
			return s.rows(c.Table, c.Keys, nil, c.Before, c.Attributes)
		}),
		"getRowsWithColumns": on(reads, func(s *session, c *t1.RowsColumnsCall) (reply, error) {
			return s.rows(c.Table, c.Keys, c.Columns, latest, c.Attributes)
		}),
		"getRowsWithColumnsTs": on(reads, func(s *session, c *t1.RowsColumnsBeforeCall) (reply, error) {
			return s.rows(c.Table, c.Keys, c.Columns, c.Before, c.Attributes)
		}),
		"getRowOrBefore": on(reads, func(s *session, c *t1.ColumnCall) (reply, error) {
			scan := thriftwire.Scan{Start: c.Key, Reverse: true, Columns: []string{c.Column}}
			return s.firstPage(c.Table, scan, 1, func(rows []hbase.Row, _ *scanner) reply { return t1.Cells(append(rows, hbase.Row{})[0]) })
		}),
	}
}

func (s *session) versions(c *t1.VersionsBeforeCall) (reply, error) {
	period, badTime := thriftwire.Period(0, c.Before)
	versions, badCount := thriftwire.Versions(c.Versions)
	if err := cmp.Or(badTime, badCount); err != nil {
		return nil, err
	}
	row, err := s.get(c.Table, hbase.Get{Key: c.Key, Columns: []string{c.Column}, Versions: versions, TimeRange: period, Attributes: hbase.Attributes(c.Attributes)})
	return t1.Cells(row), err
}

func (s *session) rows(table string, keys, columns []string, before int64, attributes t1.Attributes) (reply, error) {
	period, err := thriftwire.Period(0, before)
	if err != nil {
		return nil, err
	}
	get := func(i int) (hbase.Get, error) {
		return hbase.Get{Key: keys[i], Columns: columns, TimeRange: period, Attributes: hbase.Attributes(attributes)}, nil
	}
	rows, err := s.getMany(table, len(keys), get)
	return t1.Rows(rows, false), err
}

func thrift1Scans() map[string]method {
	open := func(s *session, table string, scan *t1.Scan, attributes t1.Attributes) (reply, error) {
		converted, err := scan.Convert(attributes)
		return s.open(table, converted, err)
	}
	fetch := on(picky, func(s *session, c *thriftwire.ScannerCall) (reply, error) {
		return s.fetch(c, func(rows []hbase.Row, sc *scanner) reply { return t1.Rows(rows, sc.Sorted) })
	})
	return map[string]method{
		"scannerOpenWithScan": on(reads, func(s *session, c *t1.ScanCall) (reply, error) { return open(s, c.Table, c.Scan, c.Attributes) }),
		"scannerOpen": on(reads, func(s *session, c *t1.ColumnsCall) (reply, error) {
			return open(s, c.Table, &t1.Scan{Start: c.Key, Columns: c.Columns}, c.Attributes)
		}),
		"scannerOpenTs": on(reads, func(s *session, c *t1.ColumnsBeforeCall) (reply, error) {
			return open(s, c.Table, &t1.Scan{Start: c.Key, Columns: c.Columns, Before: &c.Before}, c.Attributes)
		}),
		"scannerOpenWithStop": on(reads, func(s *session, c *t1.RangeCall) (reply, error) {
			return open(s, c.Table, &t1.Scan{Start: c.Start, Stop: c.Stop, Columns: c.Columns}, c.Attributes)
		}),
		"scannerOpenWithStopTs": on(reads, func(s *session, c *t1.RangeBeforeCall) (reply, error) {
			return open(s, c.Table, &t1.Scan{Start: c.Start, Stop: c.Stop, Columns: c.Columns, Before: &c.Before}, c.Attributes)
		}),
		"scannerOpenWithPrefix": on(reads, func(s *session, c *t1.ColumnsCall) (reply, error) {
			return open(s, c.Table, &t1.Scan{Start: c.Key, Stop: wire.PrefixEnd(c.Key), Columns: c.Columns}, c.Attributes)
		}),
		"scannerGet": fetch, "scannerGetList": fetch,
		"scannerClose": on(picky, func(s *session, c *thriftwire.ScannerCall) (reply, error) { return nil, s.scanners.close(c.ID) }),
	}
}

func thrift1Tables() map[string]method {
	type name = thriftwire.NameCall
	return map[string]method{
		"createTable": on(writes|picky|creates, func(s *session, c *t1.CreateCall) (_ reply, err error) {
			schema := hbase.TableSchema{Name: c.Table, Families: make([]hbase.Family, len(c.Families))}
			for i, f := range c.Families {
				if schema.Families[i], err = f.Convert(); err != nil {
					return nil, err
				}
			}
			return nil, s.admin.CreateTable(s.life, schema)
		}),
		"deleteTable": on(writes, func(s *session, c *name) (reply, error) {
			err := s.client.Transport().DeleteTable(s.life, c.Name)
			if errors.Is(err, hbase.ErrTableNotFound) {
				err = fmt.Errorf("table does not exist: %w", err) // programs look for these words
			}
			return nil, err
		}),
		"enableTable":    on(writes, func(s *session, c *name) (reply, error) { return nil, s.setEnabled(c.Name, true) }),
		"disableTable":   on(writes, func(s *session, c *name) (reply, error) { return nil, s.setEnabled(c.Name, false) }),
		"compact":        on(writes, func(s *session, c *name) (reply, error) { return nil, s.compact(c.Name, false) }),
		"majorCompact":   on(writes, func(s *session, c *name) (reply, error) { return nil, s.compact(c.Name, true) }),
		"isTableEnabled": on(reads, func(s *session, c *name) (reply, error) { return flag(s.admin.IsEnabled(s.life, c.Name)) }),
		"getTableNames": on(reads, func(s *session, _ *thriftwire.Empty) (reply, error) {
			names, err := s.admin.ListTables(s.life)
			return &thriftwire.NamesReply{Value: names}, err
		}),
		"getTableNamesWithIsTableEnabled": on(reads, func(s *session, _ *thriftwire.Empty) (reply, error) {
			ctx, cancel := s.client.Transport().WithDeadline(s.life)
			defer cancel()
			states := map[string]bool{}
			names, err := s.admin.ListTables(ctx)
			for _, name := range names {
				if enabled, err := s.admin.IsEnabled(ctx, name); err == nil {
					states[name] = enabled
				} else if !errors.Is(err, hbase.ErrTableNotFound) {
					return nil, err
				}
			}
			return &t1.StatesReply{Value: states}, err
		}),
		"getColumnDescriptors": on(reads, func(s *session, c *name) (reply, error) {
			schema, err := s.admin.DescribeTable(s.life, c.Name)
			return t1.Families(schema.Families), err
		}),
		"getTableRegions": on(reads, func(s *session, c *name) (reply, error) {
			regions, err := s.regions(c.Name)
			return &t1.RegionsReply{Value: each(regions, t1.NewRegion)}, err
		}),
		// The argument is a key of hbase:meta: a table, a row and anything.
		"getRegionInfo": on(reads, func(s *session, c *name) (reply, error) {
			table, key, _ := strings.Cut(c.Name, ",")
			if last := strings.LastIndexByte(key, ','); last >= 0 {
				key = key[:last]
			}
			region, err := s.admin.RegionOf(s.life, table, key)
			return &t1.RegionReply{Value: t1.NewRegion(region)}, err
		}),
	}
}
