// Package salted puts a salt before the row keys that pass through a transport, takes
// it off those that come back, and merges the buckets of a scan into order.
package salted

import (
	"context"
	"fmt"
	"slices"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/hbase"
)

// A Salt is a rowkey.Salt. A stored key is one byte, which is its bucket, and the key.
type Salt interface {
	Buckets() int
	Key(key string) string
	Strip(stored string) (string, error)
}

type transport struct {
	driver.Transport
	salt Salt
}

// Add wraps a transport's reads and writes. It replaces any salt that Add gave it.
func Add(t driver.Transport, salt Salt) driver.Transport {
	if already, ok := t.(*transport); ok {
		t = already.Transport
	}
	return &transport{t, salt}
}

// stored salts a key. An empty one stays invalid.
func (t *transport) stored(key string) string {
	if key == "" {
		return ""
	}
	return t.salt.Key(key)
}

func strip(row *hbase.Row) { row.Key = row.Key[min(1, len(row.Key)):] }

func checkFilter(op, table string, f filter.Filter) error {
	if !filter.TestsKeys(f) {
		return nil
	}
	return &hbase.OpError{Op: op, Table: table, Err: fmt.Errorf(
		"%w: a filter of row keys would see their salt; use a prefix, a start and a stop", hbase.ErrInvalid)}
}

func (t *transport) Get(ctx context.Context, table string, get hbase.Get) (hbase.Row, error) {
	if err := checkFilter("get", table, get.Filter); err != nil {
		return hbase.Row{}, err
	}
	get.Key = t.stored(get.Key)
	row, err := t.Transport.Get(ctx, table, get)
	strip(&row)
	return row, err
}

func (t *transport) Exists(ctx context.Context, table string, get hbase.Get) (bool, error) {
	get.Key = t.stored(get.Key)
	return t.Transport.Exists(ctx, table, get)
}

func (t *transport) GetMany(ctx context.Context, table string, gets []hbase.Get) ([]hbase.Row, []error) {
	gets = slices.Clone(gets)
	for i := range gets {
		if err := checkFilter("get", table, gets[i].Filter); err != nil {
			return make([]hbase.Row, len(gets)), slices.Repeat([]error{err}, len(gets))
		}
		gets[i].Key = t.stored(gets[i].Key)
	}
	rows, errs := t.Transport.GetMany(ctx, table, gets)
	for i := range rows {
		strip(&rows[i])
	}
	return rows, errs
}

// copies returns mutations of the stored keys. A nil one stays invalid.
func (t *transport) copies(ms ...*hbase.Mutation) []*hbase.Mutation {
	copied, pointers := make([]hbase.Mutation, len(ms)), make([]*hbase.Mutation, len(ms))
	for i, m := range ms {
		if m != nil {
			copied[i], pointers[i] = *m, &copied[i]
			copied[i].Key = t.stored(m.Key)
		}
	}
	return pointers
}

func (t *transport) Mutate(ctx context.Context, table string, m *hbase.Mutation) (hbase.Row, error) {
	row, err := t.Transport.Mutate(ctx, table, t.copies(m)[0])
	strip(&row)
	return row, err
}

func (t *transport) Atomic(ctx context.Context, table string, c *hbase.Condition, ms []*hbase.Mutation) (hbase.Row, bool, error) {
	if c != nil {
		if err := checkFilter("check and mutate", table, c.Filter); err != nil {
			return hbase.Row{}, false, err
		}
	}
	row, applied, err := t.Transport.Atomic(ctx, table, c, t.copies(ms...))
	strip(&row)
	return row, applied, err
}

func (t *transport) MutateMany(ctx context.Context, table string, ms []*hbase.Mutation) []hbase.Result {
	results := t.Transport.MutateMany(ctx, table, t.copies(ms...))
	for i := range results {
		strip(&results[i].Row)
	}
	return results
}
