package native

import (
	"context"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/wire"
)

// Get implements driver.Transport.
func (t *Transport) Get(ctx context.Context, table string, get hbase.Get) (row hbase.Row, err error) {
	t.run(ctx, table, 1,
		func(_ int, a *wire.Action) (string, error) { return get.Key, a.Get(&get, false) },
		func(_ int, o wire.Outcome) { row, err = o.Row, named("get", table, o.Err) })
	return row, err
}

// GetMany implements driver.Transport.
func (t *Transport) GetMany(ctx context.Context, table string, gets []hbase.Get) ([]hbase.Row, []error) {
	rows, errs := make([]hbase.Row, len(gets)), make([]error, len(gets))
	t.run(ctx, table, len(gets),
		func(i int, a *wire.Action) (string, error) { return gets[i].Key, a.Get(&gets[i], false) },
		func(i int, o wire.Outcome) { rows[i], errs[i] = o.Row, named("get", table, o.Err) })
	return rows, errs
}

// Exists implements driver.Transport.
func (t *Transport) Exists(ctx context.Context, table string, get hbase.Get) (exists bool, err error) {
	t.run(ctx, table, 1,
		func(_ int, a *wire.Action) (string, error) { return get.Key, a.Get(&get, true) },
		func(_ int, o wire.Outcome) { exists, err = o.Exists, named("exists", table, o.Err) })
	return exists, err
}

// Mutate implements driver.Transport.
func (t *Transport) Mutate(ctx context.Context, table string, m *hbase.Mutation) error {
	var result [1]hbase.Result
	t.mutate(ctx, table, []*hbase.Mutation{m}, result[:])
	return result[0].Err
}

// MutateMany implements driver.Transport.
func (t *Transport) MutateMany(ctx context.Context, table string, ms []*hbase.Mutation) []hbase.Result {
	results := make([]hbase.Result, len(ms))
	t.mutate(ctx, table, ms, results)
	return results
}

func (t *Transport) mutate(ctx context.Context, table string, ms []*hbase.Mutation, results []hbase.Result) {
	t.run(ctx, table, len(ms),
		func(i int, a *wire.Action) (string, error) {
			if err := a.Mutation(ms[i], t.cfg.MaxCellSize); err != nil {
				return "", err
			}
			return ms[i].Key, nil
		},
		func(i int, o wire.Outcome) {
			op := "put"
			if ms[i] != nil && ms[i].Kind == hbase.KindDelete {
				op = "delete"
			}
			results[i].Err = named(op, table, o.Err)
		})
}
