package remora

import (
	"context"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/jbytes"
)

// Increment adds to a counter, which is a Java long, and returns its new value. A
// missing counter starts at zero.
//
// An increment is never applied twice. If its reply is lost, the error matches
// [hbase.ErrOutcomeUnknown], and also [hbase.ErrValueLost] if sending it again has
// made sure that it was applied. [Table.Apply] counts that as success.
func (t *Table) Increment(ctx context.Context, key, column string, amount int64) (int64, error) {
	row, err := t.Mutate(ctx, hbase.NewIncrement(key).Add(column, amount))
	if err != nil {
		return 0, err
	}
	return jbytes.ToInt64(row.Cells[0].Value)
}

// IncrementMany is Increment for several columns of a row at once, atomically.
func (t *Table) IncrementMany(ctx context.Context, key string, amounts map[string]int64) (map[string]int64, error) {
	m := hbase.NewIncrement(key)
	for column, amount := range amounts {
		m.Add(column, amount)
	}
	row, err := t.Mutate(ctx, m)
	if err != nil {
		return nil, err
	}
	totals := make(map[string]int64, len(row.Cells))
	for _, c := range row.Cells {
		totals[c.Column()], _ = jbytes.ToInt64(c.Value) // the transport has checked the width
	}
	return totals, nil
}

// Append adds bytes to the end of a value, and returns the whole. Like an
// increment, it is never applied twice.
func (t *Table) Append(ctx context.Context, key, column string, suffix []byte) ([]byte, error) {
	row, err := t.Mutate(ctx, hbase.NewAppend(key).Set(column, suffix))
	if err != nil {
		return nil, err
	}
	return row.Cells[0].Value, nil
}

// Atomic applies mutations of one row, all or none, and returns the new values of
// any increments and appends.
//
// HBase gives the parts one timestamp. So Atomic refuses a delete that would hide
// a later part's write, and a column that is incremented or appended to and also
// changed by another part.
func (t *Table) Atomic(ctx context.Context, mutations ...*hbase.Mutation) (hbase.Row, error) {
	row, _, err := t.transport.Atomic(ctx, t.name, nil, mutations)
	return row, err
}

// CheckAndMutate is Atomic if a condition holds for the row, and reports whether
// it did. It is never sent twice: if its reply is lost, the error matches
// [hbase.ErrOutcomeUnknown].
func (t *Table) CheckAndMutate(ctx context.Context, condition hbase.Condition, mutations ...*hbase.Mutation) (applied bool, err error) {
	_, applied, err = t.AtomicIf(ctx, condition, mutations...)
	return applied, err
}

// AtomicIf is CheckAndMutate, and returns the new values of any increments and
// appends. Those need HBase 2.4.
func (t *Table) AtomicIf(ctx context.Context, condition hbase.Condition, mutations ...*hbase.Mutation) (row hbase.Row, applied bool, err error) {
	return t.transport.Atomic(ctx, t.name, &condition, mutations)
}
