package thrift

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/bulk"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
)

func checkGet(table string, get *hbase.Get) error {
	if _, err := wire.CanonicalTable(table); err != nil {
		return err
	}
	if len(get.FamilyTimeRanges) > 0 {
		return unsupported("Thrift has no FamilyTimeRanges in a get")
	}
	return new(wire.Action).Get(get, false)
}

// Get implements driver.Transport.
func (t *transport) Get(ctx context.Context, table string, get hbase.Get) (hbase.Row, error) {
	rows, errs := t.GetMany(ctx, table, []hbase.Get{get})
	return rows[0], errs[0]
}

// Exists implements driver.Transport.
func (t *transport) Exists(ctx context.Context, table string, get hbase.Get) (found bool, err error) {
	if err = checkGet(table, &get); err == nil {
		found, err = t.exists(ctx, table, &get)
	}
	return found, retry.Named("exists", table, err)
}

// GetMany implements driver.Transport.
func (t *transport) GetMany(ctx context.Context, table string, gets []hbase.Get) ([]hbase.Row, []error) {
	rows, errs := make([]hbase.Row, len(gets)), make([]error, len(gets))
	t.inCalls(ctx, rowList{
		table: table, errs: errs,
		check:    func(i int) (int, error) { return len(gets[i].Key) + 64*len(gets[i].Columns), checkGet(table, &gets[i]) },
		together: func(i, j int) bool { return t.together(&gets[i], &gets[j]) },
		send: func(ctx context.Context, part []int) error {
			found, err := t.getMany(ctx, table, pick(gets, part))
			for i, row := range found {
				rows[part[i]] = row
			}
			return err
		},
	})
	for i := range errs {
		errs[i] = retry.Named("get", table, errs[i])
	}
	return rows, errs
}

// Mutate implements driver.Transport.
func (t *transport) Mutate(ctx context.Context, table string, m *hbase.Mutation) (hbase.Row, error) {
	result := t.MutateMany(ctx, table, []*hbase.Mutation{m})[0]
	return result.Row, result.Err
}

// MutateMany implements driver.Transport.
func (t *transport) MutateMany(ctx context.Context, table string, ms []*hbase.Mutation) []hbase.Result {
	results, errs, tally := make([]hbase.Result, len(ms)), make([]error, len(ms)), bulk.Of(ctx)
	_, badName := wire.CanonicalTable(table)
	t.inCalls(ctx, rowList{
		table: table, errs: errs, writes: true,
		check: func(i int) (int, error) {
			size, err := wire.CheckMutation(ms[i], t.cfg.MaxCellSize)
			if err == nil && ms[i].TimeRange != (hbase.TimeRange{}) {
				err = unsupported("Thrift has no TimeRange in an increment or an append")
			}
			return size, cmp.Or(badName, err)
		},
		together: func(i, j int) bool { return t.batches(ms[i], ms[j]) },
		send: func(ctx context.Context, part []int) (err error) {
			if tally != nil {
				tally.Requests.Add(1)
			}
			if len(part) > 1 {
				return t.mutateMany(ctx, table, pick(ms, part))
			}
			i := part[0]
			if results[i].Row, err = t.mutate(ctx, table, ms[i]); err == nil && ms[i].Kind.Accumulates() {
				results[i].Row, err = wire.NewValues(results[i].Row, ms[i:i+1])
			}
			return err
		},
	})
	for i, m := range ms {
		results[i].Err = retry.Named(wire.OpOf(m), table, errs[i])
	}
	return results
}

// Atomic implements driver.Transport.
func (t *transport) Atomic(ctx context.Context, table string, c *hbase.Condition, ms []*hbase.Mutation) (row hbase.Row, applied bool, err error) {
	var checked wire.Action
	if _, err = wire.CanonicalTable(table); err == nil {
		err = checked.Atomic(c, ms, t.cfg.MaxCellSize, wire.Nonce{})
	}
	if err == nil {
		ms = merge(ms)
	}
	switch {
	case err != nil:
	case c == nil && len(ms) == 1:
		row, err = t.Mutate(ctx, table, ms[0])
		applied = err == nil
	case slices.ContainsFunc(ms, func(m *hbase.Mutation) bool { return m.Kind.Accumulates() }):
		err = unsupported("Thrift has no increment or append under a condition, or beside another mutation")
	case c != nil && (c.Filter != nil || c.TimeRange != hbase.TimeRange{}):
		err = unsupported("Thrift has no Filter or TimeRange in a condition")
	default:
		applied, err = t.atomic(ctx, table, c, ms, checked.Class)
	}
	return row, applied, retry.Named(wire.AtomicOp(c), table, err)
}

// merge makes one mutation of several of a row that differ only in their edits.
func merge(ms []*hbase.Mutation) []*hbase.Mutation {
	options := func(m *hbase.Mutation) hbase.Mutation {
		return hbase.Mutation{Kind: m.Kind, Key: m.Key, Durability: m.Durability, TTL: m.TTL, TimeRange: m.TimeRange, Attributes: m.Attributes}
	}
	all := options(ms[0])
	for _, m := range ms {
		if len(m.Edits) == 0 || !reflect.DeepEqual(options(m), options(ms[0])) {
			return ms
		}
		for _, e := range m.Edits {
			e.Timestamp = m.TimestampOf(e)
			all.Edits = append(all.Edits, e)
		}
	}
	return []*hbase.Mutation{&all}
}
