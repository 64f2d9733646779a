// Package observe calls a client's hooks, for any transport.
package observe

import (
	"context"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/telemetry"
)

type transport struct {
	driver.Transport
	hooks telemetry.Hooks
}

// Operations returns a Transport that reports each call to the hook Operation or, if that
// is nil, t itself.
func Operations(t driver.Transport, hooks telemetry.Hooks) driver.Transport {
	if hooks.Operation == nil {
		return t
	}
	return &transport{t, hooks}
}

func (t *transport) begin(ctx context.Context, op telemetry.Operation) (context.Context, func(telemetry.Outcome)) {
	if !t.hooks.RowKeys {
		op.Key = ""
	}
	return t.hooks.Operation(ctx, op)
}

// with adds the result of one row to an outcome.
func with(o telemetry.Outcome, found bool, err error) telemetry.Outcome {
	if err != nil {
		if o.Failed++; o.Err == nil {
			o.Err = err
		}
	} else if found {
		o.Rows++
	}
	return o
}

func outcome(found bool, err error) telemetry.Outcome { return with(telemetry.Outcome{}, found, err) }

func (t *transport) Get(ctx context.Context, table string, get hbase.Get) (hbase.Row, error) {
	ctx, end := t.begin(ctx, telemetry.Operation{Name: "get", Table: table, Key: get.Key})
	row, err := t.Transport.Get(ctx, table, get)
	end(outcome(len(row.Cells) > 0, err))
	return row, err
}

func (t *transport) GetMany(ctx context.Context, table string, gets []hbase.Get) ([]hbase.Row, []error) {
	ctx, end := t.begin(ctx, telemetry.Operation{Name: "get_many", Table: table, Batch: len(gets)})
	rows, errs := t.Transport.GetMany(ctx, table, gets)
	var o telemetry.Outcome
	for i := range rows {
		o = with(o, len(rows[i].Cells) > 0, errs[i])
	}
	end(o)
	return rows, errs
}

func (t *transport) Exists(ctx context.Context, table string, get hbase.Get) (bool, error) {
	ctx, end := t.begin(ctx, telemetry.Operation{Name: "exists", Table: table, Key: get.Key})
	exists, err := t.Transport.Exists(ctx, table, get)
	end(outcome(false, err))
	return exists, err
}

func (t *transport) Mutate(ctx context.Context, table string, m *hbase.Mutation) (hbase.Row, error) {
	op := telemetry.Operation{Name: "write", Table: table}
	if m != nil && m.Kind >= hbase.KindPut && m.Kind <= hbase.KindAppend {
		op.Name, op.Key = m.Kind.String(), m.Key
	}
	ctx, end := t.begin(ctx, op)
	row, err := t.Transport.Mutate(ctx, table, m)
	end(outcome(false, err))
	return row, err
}

func (t *transport) Atomic(ctx context.Context, table string, c *hbase.Condition, ms []*hbase.Mutation) (hbase.Row, bool, error) {
	op := telemetry.Operation{Name: "atomic", Table: table}
	if c != nil {
		op.Name = "check_and_mutate"
	}
	if len(ms) > 0 && ms[0] != nil {
		op.Key = ms[0].Key
	}
	ctx, end := t.begin(ctx, op)
	row, applied, err := t.Transport.Atomic(ctx, table, c, ms)
	end(outcome(false, err))
	return row, applied, err
}

func (t *transport) MutateMany(ctx context.Context, table string, ms []*hbase.Mutation) []hbase.Result {
	ctx, end := t.begin(ctx, telemetry.Operation{Name: "batch", Table: table, Batch: len(ms)})
	results := t.Transport.MutateMany(ctx, table, ms)
	var o telemetry.Outcome
	for i := range results {
		o = with(o, false, results[i].Err)
	}
	end(o)
	return results
}
