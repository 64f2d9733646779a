package thrift

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/thriftwire"
	"github.com/remora-hbase/remora/internal/thriftwire/thrift1"
	"github.com/remora-hbase/remora/internal/wire"
	"github.com/remora-hbase/remora/jbytes"
)

// stampOf returns the one timestamp of a put or a delete, or why Thrift 1 cannot say it.
func stampOf(m *hbase.Mutation) (int64, error) {
	stamp := m.Timestamp
	for i, e := range m.Edits {
		switch {
		case e.OneVersion:
			return 0, unsupported("Thrift 1 cannot delete one version")
		case i > 0 && m.TimestampOf(e) != stamp:
			return 0, unsupported("Thrift 1 has one timestamp for a whole mutation")
		}
		stamp = m.TimestampOf(e)
	}
	switch {
	case m.Durability == hbase.FsyncWAL || m.Durability == hbase.SyncWAL && len(m.Edits) == 0:
		return 0, unsupported("Thrift 1 has no FsyncWAL, and no Durability in the delete of a row")
	case stamp.Set:
		return stamp.Millis, nil
	}
	return math.MaxInt64, nil
}

func editsOf(m *hbase.Mutation) []*thrift1.Edit {
	edits, list := make([]thrift1.Edit, len(m.Edits)), make([]*thrift1.Edit, len(m.Edits))
	for i, e := range m.Edits {
		edits[i], list[i] = thrift1.Edit{Deletes: m.Kind == hbase.KindDelete, Column: e.Column, Value: e.Value, Logged: m.Durability != hbase.SkipWAL}, &edits[i]
	}
	return list
}

func (api1) batches(a, b *hbase.Mutation) bool {
	plain := func(m *hbase.Mutation) bool {
		return !m.Kind.Accumulates() && len(m.Edits) > 0 && len(m.Attributes) == 0
	}
	if !plain(a) || !plain(b) || a.TTL != b.TTL {
		return false
	}
	first, errFirst := stampOf(a)
	second, errSecond := stampOf(b)
	return errFirst == nil && errSecond == nil && first == second
}

func (a api1) mutateMany(ctx context.Context, table string, ms []*hbase.Mutation) error {
	at, _ := stampOf(ms[0]) // batches has checked
	args := &thrift1.BatchAtCall{Table: table, Rows: make([]*thrift1.RowEdits, len(ms)), At: at, Attributes: thrift1.Attributes(thriftwire.Attributes(ms[0]))}
	for i, m := range ms {
		args.Rows[i] = &thrift1.RowEdits{Key: m.Key, Edits: editsOf(m)}
	}
	return a.write(ctx, wire.Write, table, fixed(request{method: "mutateRowsTs", args: args}))
}

func (a api1) mutate(ctx context.Context, table string, m *hbase.Mutation) (hbase.Row, error) {
	if m.Kind.Accumulates() {
		return a.accumulate(ctx, table, m)
	}
	at, err := stampOf(m)
	if err != nil {
		return hbase.Row{}, err
	}
	attributes := thrift1.Attributes(thriftwire.Attributes(m))
	r := request{method: "mutateRowTs", args: &thrift1.EditAtCall{Table: table, Key: m.Key, Edits: editsOf(m), At: at, Attributes: attributes}}
	if len(m.Edits) == 0 {
		r = request{method: "deleteAllRowTs", args: &thrift1.RowAtCall{Table: table, Key: m.Key, At: at, Attributes: attributes}}
	}
	return hbase.Row{}, a.write(ctx, wire.Write, table, fixed(r))
}

func (a api1) accumulate(ctx context.Context, table string, m *hbase.Mutation) (hbase.Row, error) {
	row := hbase.Row{Key: m.Key}
	switch {
	case m.Durability >= hbase.SyncWAL || m.TTL != 0 || len(m.Attributes) > 0:
		return row, unsupported("Thrift 1 has no Durability, TTL or Attributes in an increment or an append")
	case m.Kind == hbase.KindIncrement && len(m.Edits) > 1:
		return row, unsupported("Thrift 1 increments one column at a time")
	case m.Kind == hbase.KindIncrement:
		var total thriftwire.LongReply
		amount, _ := jbytes.ToInt64(m.Edits[0].Value) // checked
		args := &thrift1.Increment{Table: table, Key: m.Key, Column: m.Edits[0].Column, Amount: amount}
		if err := a.write(ctx, wire.Once, table, fixed(request{"atomicIncrement", args, &total})); err != nil {
			return hbase.Row{}, err
		}
		row.Cells = []hbase.Cell{(&thrift1.Cell{Value: jbytes.Int64(total.Value)}).In(args.Column)}
		return row, nil
	}

	// The cells come back without names, and in order only within a family.
	var reply thrift1.CellsReply
	edits, parts := slices.Clone(m.Edits), &thrift1.Append{Table: table, Key: m.Key}
	slices.SortFunc(edits, func(a, b hbase.Edit) int {
		return new(thrift1.Cell).In(a.Column).Compare(new(thrift1.Cell).In(b.Column))
	})
	family, _, _ := strings.Cut(edits[0].Column, ":")
	if !strings.HasPrefix(edits[len(edits)-1].Column, family+":") {
		return row, unsupported("Thrift 1 appends to one family at a time")
	}
	for _, e := range edits {
		parts.Columns, parts.Values = append(parts.Columns, e.Column), append(parts.Values, e.Value)
	}
	if err := a.write(ctx, wire.Once, table, fixed(request{"append", &thrift1.AppendCall{Append: parts}, &reply})); err != nil {
		return hbase.Row{}, err
	}
	for i := 0; i < len(edits) && len(reply.Value) == len(edits); i++ {
		row.Cells = append(row.Cells, reply.Value[i].In(edits[i].Column))
	}
	return row, nil
}

func (a api1) atomic(ctx context.Context, table string, c *hbase.Condition, ms []*hbase.Mutation, class wire.Class) (bool, error) {
	m := ms[0]
	if c == nil {
		return false, unsupported("Thrift 1 cannot apply different mutations atomically")
	}
	at, err := stampOf(m)
	if err != nil || c.Op != filter.Equal || len(ms) > 1 || m.Kind != hbase.KindPut || len(m.Edits) > 1 || at != math.MaxInt64 {
		return false, cmp.Or(err, unsupported("Thrift 1's only conditional write tests equality, and puts one cell with no timestamp"))
	}
	var applied thriftwire.FlagReply
	err = a.write(ctx, class, table, fixed(request{"checkAndPut", &thrift1.CheckCall{
		Table: table, Key: m.Key, Column: c.Column, Value: c.Value, Put: editsOf(m)[0], Attributes: thrift1.Attributes(thriftwire.Attributes(m)),
	}, &applied}))
	return applied.Value && err == nil, err
}
