package thrift

import (
	"context"
	"slices"
	"strings"

	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/thriftwire"
	"github.com/remora-hbase/remora/internal/thriftwire/thrift2"
	"github.com/remora-hbase/remora/internal/wire"
)

// api2 speaks Thrift 2.
type api2 struct {
	*caller
	lacking
}

func (api2) together(a, b *hbase.Get) bool {
	return a.Filter == nil && b.Filter == nil && len(a.Attributes)+len(b.Attributes) == 0 // these have no bound on their size
}

func (a api2) getMany(ctx context.Context, table string, gets []hbase.Get) ([]hbase.Row, error) {
	var (
		one  thrift2.RowReply
		many thrift2.RowsReply
	)
	err := a.read(ctx, table, func(old bool) (_ request, err error) {
		queries := make([]*thrift2.Get, len(gets))
		for i := 0; i < len(gets) && err == nil; i++ {
			queries[i], err = thrift2.NewGet(&gets[i], false, old)
		}
		if len(gets) == 1 {
			return request{"get", &thrift2.GetCall{Table: table, Query: queries[0]}, &one}, err
		}
		return request{"getMultiple", &thrift2.GetsCall{Table: table, Queries: queries}, &many}, err
	})
	switch {
	case err != nil:
		return nil, err
	case len(gets) == 1:
		return []hbase.Row{one.Value.Convert()}, nil
	case len(many.Value) != len(gets):
		return nil, wire.Malformed("it does not answer each get")
	}
	return convertRows(many.Value), nil
}

func (a api2) exists(ctx context.Context, table string, get *hbase.Get) (bool, error) {
	var found thriftwire.FlagReply
	err := a.read(ctx, table, func(old bool) (request, error) {
		query, err := thrift2.NewGet(get, false, old)
		return request{"exists", &thrift2.GetCall{Table: table, Query: query}, &found}, err
	})
	return found.Value && err == nil, err
}

func (api2) openScanner(table string, g *hbase.Get, keys keyRange, rowsPerFetch int32, old bool) (request, error) {
	scan, err := thrift2.NewScan(g, keys.reverse, old)
	if err == nil {
		scan.Start, scan.Stop, scan.RowsPerFetch = keys.start, keys.stop, &rowsPerFetch
	}
	return request{method: "openScanner", args: &thrift2.ScanCall{Table: table, Scan: scan}}, err
}

func (api2) fetch(scanner, rows int32) (request, func() []hbase.Row) {
	reply := new(thrift2.RowsReply)
	return request{"getScannerRows", &thriftwire.ScannerCall{ID: scanner, Rows: &rows}, reply}, func() []hbase.Row { return convertRows(reply.Value) }
}

func (api2) batches(a, b *hbase.Mutation) bool {
	// A delete of both families and columns is two messages, which must not be parted.
	plain := func(m *hbase.Mutation) bool {
		return wire.ClassOf(m) == wire.Write && len(m.Attributes) == 0 && (m.Kind == hbase.KindPut || !slices.ContainsFunc(m.Edits, func(e hbase.Edit) bool {
			return e.OneVersion || strings.Contains(e.Column, ":") != strings.Contains(m.Edits[0].Column, ":")
		}))
	}
	return a.Kind == b.Kind && plain(a) && plain(b)
}

func (a api2) mutateMany(ctx context.Context, table string, ms []*hbase.Mutation) error {
	return a.write(ctx, wire.Write, table, func(old bool) (request, error) {
		changes, err := thrift2.NewChanges(ms, old)
		puts, removes := &thrift2.PutsCall{Table: table}, &thrift2.DeletesCall{Table: table}
		for _, c := range changes {
			puts.Puts, removes.Removes = append(puts.Puts, c.Put), append(removes.Removes, c.Remove)
		}
		if ms[0].Kind == hbase.KindPut {
			return request{method: "putMultiple", args: puts}, err
		}
		return request{method: "deleteMultiple", args: removes}, err
	})
}

func (a api2) mutate(ctx context.Context, table string, m *hbase.Mutation) (hbase.Row, error) {
	var (
		reply thrift2.RowReply
		r     request
	)
	switch m.Kind {
	case hbase.KindIncrement:
		r = request{"increment", &thrift2.IncrementCall{Table: table, Increment: thrift2.NewIncrement(m)}, &reply}
	case hbase.KindAppend:
		r = request{"append", &thrift2.AppendCall{Table: table, Append: thrift2.NewAppend(m)}, &reply}
	default:
		_, err := a.atomic(ctx, table, nil, []*hbase.Mutation{m}, wire.ClassOf(m))
		return hbase.Row{}, err
	}
	err := a.write(ctx, wire.Once, table, fixed(r))
	return reply.Value.Convert(), err
}

// atomic uses the plainest method that will do, since old servers lack checkAndMutate.
func (a api2) atomic(ctx context.Context, table string, c *hbase.Condition, ms []*hbase.Mutation, class wire.Class) (bool, error) {
	applied, key := thriftwire.FlagReply{Value: true}, ms[0].Key
	err := a.write(ctx, class, table, func(old bool) (request, error) {
		changes, err := thrift2.NewChanges(ms, old)
		if err != nil {
			return request{}, err
		}
		var only thrift2.Change
		if len(changes) == 1 {
			only = *changes[0]
		}
		all := &thrift2.Changes{Key: key, Changes: changes}
		switch {
		case c == nil && only.Put != nil:
			return request{method: "put", args: &thrift2.PutCall{Table: table, Put: only.Put}}, nil
		case c == nil && only.Remove != nil:
			return request{method: "deleteSingle", args: &thrift2.DeleteCall{Table: table, Remove: only.Remove}}, nil
		case c == nil:
			return request{method: "mutateRow", args: &thrift2.ChangesCall{Table: table, Changes: all}}, nil
		}
		family, qualifier, _ := strings.Cut(c.Column, ":")
		op, value := wire.Comparison(c)
		switch {
		case op == filter.Equal && only.Put != nil:
			return request{"checkAndPut", &thrift2.CheckPutCall{Table: table, Key: key, Family: family, Qualifier: qualifier, Value: value, Put: only.Put}, &applied}, nil
		case op == filter.Equal && only.Remove != nil:
			return request{"checkAndDelete", &thrift2.CheckDeleteCall{Table: table, Key: key, Family: family, Qualifier: qualifier, Value: value, Remove: only.Remove}, &applied}, nil
		}
		return request{"checkAndMutate", &thrift2.CheckChangesCall{
			Table: table, Key: key, Family: family, Qualifier: qualifier, Comparison: int32(slices.Index(thrift2.Comparisons, op)), Value: value, Changes: all,
		}, &applied}, nil
	})
	return applied.Value && err == nil, err
}
