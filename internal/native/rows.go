package native

import (
	"context"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/bulk"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
)

// Get implements driver.Transport.
func (t *Transport) Get(ctx context.Context, table string, get hbase.Get) (row hbase.Row, err error) {
	t.run(ctx, t.cfg.Attempt.Read, nil, table, 1,
		func(_ int, a *wire.Action) (string, error) { return get.Key, a.Get(&get, false) },
		func(_ int, o *wire.Outcome) { row, err = o.Row, retry.Named("get", table, o.Err) })
	return row, err
}

// GetMany implements driver.Transport.
func (t *Transport) GetMany(ctx context.Context, table string, gets []hbase.Get) ([]hbase.Row, []error) {
	rows, errs := make([]hbase.Row, len(gets)), make([]error, len(gets))
	t.run(ctx, t.cfg.Attempt.Read, nil, table, len(gets),
		func(i int, a *wire.Action) (string, error) { return gets[i].Key, a.Get(&gets[i], false) },
		func(i int, o *wire.Outcome) { rows[i], errs[i] = o.Row, retry.Named("get", table, o.Err) })
	return rows, errs
}

// Exists implements driver.Transport.
func (t *Transport) Exists(ctx context.Context, table string, get hbase.Get) (exists bool, err error) {
	t.run(ctx, t.cfg.Attempt.Read, nil, table, 1,
		func(_ int, a *wire.Action) (string, error) { return get.Key, a.Get(&get, true) },
		func(_ int, o *wire.Outcome) { exists, err = o.Exists, retry.Named("exists", table, o.Err) })
	return exists, err
}

// Mutate implements driver.Transport.
func (t *Transport) Mutate(ctx context.Context, table string, m *hbase.Mutation) (hbase.Row, error) {
	var result [1]hbase.Result
	t.mutate(ctx, nil, table, []*hbase.Mutation{m}, result[:])
	return result[0].Row, result[0].Err
}

// MutateMany implements driver.Transport.
func (t *Transport) MutateMany(ctx context.Context, table string, ms []*hbase.Mutation) []hbase.Result {
	results := make([]hbase.Result, len(ms))
	t.mutate(ctx, bulk.Of(ctx), table, ms, results)
	return results
}

func (t *Transport) mutate(ctx context.Context, tally *bulk.Tally, table string, ms []*hbase.Mutation, results []hbase.Result) {
	var lacking error
	if need, ok := needs(nil, ms); ok {
		var cancel context.CancelFunc
		ctx, cancel = t.WithDeadline(ctx)
		defer cancel()
		lacking = t.require(ctx, need)
	}
	first := t.newNonces(len(ms))
	t.run(ctx, t.cfg.Attempt.Write, tally, table, len(ms),
		func(i int, a *wire.Action) (string, error) {
			if _, ok := needs(nil, ms[i:i+1]); ok && lacking != nil {
				return "", lacking
			}
			if err := a.Mutation(ms[i], t.cfg.MaxCellSize, wire.Nonce{Group: first.Group, Number: first.Number + uint64(i)}); err != nil {
				return "", err
			}
			return ms[i].Key, nil
		},
		func(i int, o *wire.Outcome) {
			if o.Err == nil && ms[i].Kind.Accumulates() {
				results[i].Row, o.Err = wire.NewValues(o.Row, ms[i:i+1])
			}
			results[i].Err = retry.Named(wire.OpOf(ms[i]), table, o.Err)
		})
}

// Atomic implements driver.Transport.
func (t *Transport) Atomic(ctx context.Context, table string, c *hbase.Condition, ms []*hbase.Mutation) (row hbase.Row, applied bool, err error) {
	op := wire.AtomicOp(c)
	if need, ok := atomicNeeds(c, ms); ok {
		var cancel context.CancelFunc
		ctx, cancel = t.WithDeadline(ctx)
		defer cancel()
		if err := t.require(ctx, need); err != nil {
			return row, false, retry.Named(op, table, err)
		}
	}
	nonce := t.newNonces(1)
	t.run(ctx, t.cfg.Attempt.Write, nil, table, 1,
		func(_ int, a *wire.Action) (string, error) {
			if err := a.Atomic(c, ms, t.cfg.MaxCellSize, nonce); err != nil {
				return "", err
			}
			return ms[0].Key, nil
		},
		func(_ int, o *wire.Outcome) {
			if err = o.Err; err == nil && !o.Skipped {
				row, err = wire.NewValues(o.Row, ms)
				applied = err == nil
			}
		})
	return row, applied, retry.Named(op, table, err)
}
