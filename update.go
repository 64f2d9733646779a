package remora

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/jbytes"
)

// Update replaces a column's value with what change makes of it, and returns the
// new value. A missing value is nil. If another writer gets in first, change is
// called again, until the deadline. An error from change is returned as it is,
// and nothing is written.
func (t *Table) Update(ctx context.Context, key, column string, change func(old []byte) ([]byte, error)) (value []byte, err error) {
	err = t.optimistically(ctx, key, []string{column}, func(row hbase.Row) (hbase.Condition, []*hbase.Mutation, error) {
		old, _ := row.Value(column)
		value, err = change(bytes.Clone(old))
		return hbase.IfEqual(column, old), []*hbase.Mutation{hbase.NewPut(key).Set(column, value)}, err
	})
	if err != nil {
		return nil, err
	}
	return value, nil
}

// UpdateRow is Update for a whole row, which has no cells if it is missing. It
// applies the mutations that change returns, atomically, unless there are none.
//
// The row's version is a Java long in versionColumn, which every writer must
// advance, as UpdateRow does. A new row's version starts from the clock, so that
// a row which was deleted and made again is not taken for the old one.
func (t *Table) UpdateRow(ctx context.Context, key, versionColumn string, change func(hbase.Row) ([]*hbase.Mutation, error)) error {
	return t.optimistically(ctx, key, nil, func(row hbase.Row) (_ hbase.Condition, _ []*hbase.Mutation, err error) {
		old, _ := row.Value(versionColumn)
		unchanged, version := hbase.IfEqual(versionColumn, bytes.Clone(old)), time.Now().UnixMicro()
		if len(old) > 0 {
			if version, err = jbytes.ToInt64(old); err != nil {
				return unchanged, nil, fmt.Errorf("row %.100q, version column %.100q: %w", key, versionColumn, err)
			}
		}
		mutations, err := change(row)
		if len(mutations) > 0 {
			mutations = slices.Concat([]*hbase.Mutation{hbase.NewPut(key).Set(versionColumn, jbytes.Int64(version+1))}, mutations)
		}
		return unchanged, mutations, err
	})
}

var errContended = errors.New("other writers kept changing the row")

// maxContendedPause bounds the random wait after losing a race, which doubles.
const maxContendedPause = 128 * time.Millisecond

func (t *Table) optimistically(ctx context.Context, key string, columns []string,
	plan func(hbase.Row) (hbase.Condition, []*hbase.Mutation, error),
) error {
	ctx, cancel := t.transport.WithDeadline(ctx)
	defer cancel()
	for attempts, pause := 1, time.Millisecond; ; attempts, pause = attempts+1, min(2*pause, maxContendedPause) {
		row, err := t.transport.Get(ctx, t.name, hbase.Get{Key: key, Columns: columns})
		if err != nil {
			return err
		}
		row.Key = key
		unchanged, mutations, err := plan(row)
		if err != nil || len(mutations) == 0 {
			return err
		}
		if applied, err := t.CheckAndMutate(ctx, unchanged, mutations...); applied || err != nil {
			return err
		}
		if retry.Within(ctx, rand.N(pause)).Wait(nil); ctx.Err() != nil {
			return &hbase.OpError{Op: "update", Table: t.name, Attempts: attempts, Err: errContended, Interrupt: ctx.Err()}
		}
	}
}
